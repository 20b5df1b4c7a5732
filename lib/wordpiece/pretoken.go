package wordpiece

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

func wordLike(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// pretokens cuts text into runs of word-like and of other characters. A single
// space between two words is left out, since joinPretokens can put it back.
func pretokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, inWord := 0, false
		for i, r := range text {
			isWord := wordLike(r)
			if i > 0 && isWord != inWord {
				if pretoken := text[start:i]; (pretoken != " " || start == 0) && !yield(pretoken) {
					return
				}
				start = i
			}
			inWord = isWord
		}
		if text != "" {
			yield(text[start:])
		}
	}
}

// joinPretokens is the inverse of pretokens.
func joinPretokens(parts []string) string {
	var text strings.Builder
	afterWord := false
	for _, pretoken := range parts {
		first, _ := utf8.DecodeRuneInString(pretoken)
		isWord := wordLike(first)
		if isWord && afterWord {
			text.WriteByte(' ')
		}
		text.WriteString(pretoken)
		afterWord = isWord
	}
	return text.String()
}
