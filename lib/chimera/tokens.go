package chimera

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// glue marks the side of a punctuation mark on which there was no space, so that tokenising can be undone.
const glue = "￭"

// Tokenise cuts a line into words and single marks. It lowers a capital that only starts the sentence.
func Tokenise(line string) (tokens []string) {
	for _, word := range corpus.Words(strings.ReplaceAll(line, glue, "■")) {
		for start := 0; start < len(word); {
			first, size := utf8.DecodeRuneInString(word[start:])
			if corpus.InWord(first) {
				size = len(word) - start - len(strings.TrimLeftFunc(word[start:], corpus.InWord))
			}
			token := word[start : start+size]
			if start > 0 && corpus.InWord(first) {
				tokens[len(tokens)-1] += glue
			} else if start > 0 {
				token = glue + token
			}
			tokens, start = append(tokens, token), start+size
		}
	}
	if len(tokens) > 0 && tokens[0] == capitalise(strings.ToLower(tokens[0])) {
		tokens[0] = strings.ToLower(tokens[0])
	}
	return tokens
}

// Detokenise joins the tokens of a translation, which starts with a capital if its source does.
func Detokenise(tokens []string, source string) string {
	line := unglue.Replace(strings.Join(tokens, " "))
	if first, _ := utf8.DecodeRuneInString(strings.TrimSpace(source)); unicode.IsUpper(first) {
		return capitalise(line)
	}
	return line
}

var unglue = strings.NewReplacer(glue+" "+glue, "", glue+" ", "", " "+glue, "", glue, "")

func capitalise(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

func tokeniseAll(lines []string) [][]string {
	sentences := make([][]string, len(lines))
	for i, line := range lines {
		sentences[i] = Tokenise(line)
	}
	return sentences
}
