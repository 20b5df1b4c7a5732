package wordpiece

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

func wordLike(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// tokens cuts text into runs of word-like and of other characters. A single
// space between two words is left out, since joinTokens can put it back.
func tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, inWord := 0, false
		for i, r := range text {
			isWord := wordLike(r)
			if i > 0 && isWord != inWord {
				if token := text[start:i]; (token != " " || start == 0) && !yield(token) {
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

// joinTokens is the inverse of tokens.
func joinTokens(parts []string) string {
	var text strings.Builder
	afterWord := false
	for _, token := range parts {
		first, _ := utf8.DecodeRuneInString(token)
		isWord := wordLike(first)
		if isWord && afterWord {
			text.WriteByte(' ')
		}
		text.WriteString(token)
		afterWord = isWord
	}
	return text.String()
}
