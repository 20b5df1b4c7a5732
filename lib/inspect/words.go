package inspect

import (
	"slices"
	"strings"
	"unicode"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// logographic reports whether r says about as much as a short word of an alphabet does.
func logographic(r rune) bool {
	return r >= 0x1100 && unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana)
}

// stems returns the distinct words of line, in lower case and cut short so that inflected forms count as one.
// In a script without spaces, every two or three characters in a row stand in for words.
func stems(line string) []string {
	var found []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(line), func(r rune) bool { return !corpus.InWord(r) }) {
		letters := []rune(word)
		last, size, starts := letters[len(letters)-1], 5, 1
		switch {
		case logographic(last):
			size, starts = 2, len(letters)-1
		case unicode.In(last, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
			size, starts = 3, len(letters)-2
		case unicode.In(last, unicode.Canadian_Aboriginal, unicode.Ethiopic, unicode.Cherokee): // syllabaries
			size = 3
		}
		for i := range max(1, starts) {
			found = append(found, string(letters[i:min(len(letters), i+size)]))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// stemShares returns the share of lines in which each stem occurs.
func stemShares(lines []string) map[string]float64 {
	shares := map[string]float64{}
	for _, line := range lines {
		for _, stem := range stems(line) {
			shares[stem] += 1 / float64(len(lines))
		}
	}
	return shares
}
