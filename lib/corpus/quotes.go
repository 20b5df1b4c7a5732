package corpus

import (
	"slices"
	"strings"
)

func isQuote(r rune) bool { return strings.ContainsRune(`"“”„«»`, r) }

// MatchQuotes gives a translation the double quotation marks of its source, as Kocmi (2020, §3) did for the
// submitted system. With equally many on both sides they are copied in order. Otherwise a mark that opens a word
// becomes the source's first, and any other its last. No mark is added or removed.
func MatchQuotes(source, translation string) string {
	marks := slices.DeleteFunc([]rune(source), func(r rune) bool { return !isQuote(r) })
	text := []rune(translation)
	var positions []int
	for i, r := range text {
		if isQuote(r) {
			positions = append(positions, i)
		}
	}
	for n, i := range positions {
		switch {
		case len(marks) == len(positions):
			text[i] = marks[n]
		case len(marks) == 0:
		case i == 0 || IsSpace(text[i-1]) || text[i-1] == '(':
			text[i] = marks[0]
		default:
			text[i] = marks[len(marks)-1]
		}
	}
	return string(text)
}
