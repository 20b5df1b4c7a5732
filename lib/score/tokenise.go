package score

import (
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// tokenise13a splits a line as WMT's mteval-v13a does. Each rule is one pass
// over the output of the rule before, quirks included. The rules single out
// only ASCII characters, so they can work on bytes.
func tokenise13a(line string) []string {
	for _, rule := range [...]struct{ old, new string }{
		{"<skipped>", ""}, {"-\n", ""}, {"&quot;", `"`}, {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"},
	} {
		line = strings.ReplaceAll(line, rule.old, rule.new)
	}
	text := append(make([]byte, 0, 2*len(line)), ' ')
	for _, c := range []byte(line) {
		if isPunctuation(c) && !isStop(c) && c != '\'' && c != '-' {
			text = append(text, ' ', c, ' ')
		} else {
			text = append(text, c)
		}
	}
	text = append(text, ' ')
	text = splitPairs(text, "", " ", func(a, b byte) bool { return isStop(b) && !isDigit(a) })
	text = splitPairs(text, " ", "", func(a, b byte) bool { return isStop(a) && !isDigit(b) })
	text = splitPairs(text, "", " ", func(a, b byte) bool { return b == '-' && isDigit(a) })
	return corpus.Words(string(text))
}

// splitPairs puts a space between two neighbours that match, and the given text
// before and after them. Matches do not overlap.
func splitPairs(text []byte, before, after string, match func(a, b byte) bool) []byte {
	out := make([]byte, 0, len(text)+16)
	done := 0
	for i := 0; i+1 < len(text); i++ {
		if match(text[i], text[i+1]) {
			out = append(append(out, text[done:i]...), before...)
			out = append(append(out, text[i], ' ', text[i+1]), after...)
			i++
			done = i + 1
		}
	}
	return append(out, text[done:]...)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isStop(c byte) bool { return c == '.' || c == ',' }

// isPunctuation reports whether c is one of ASCII's 32 marks and symbols.
func isPunctuation(c byte) bool {
	return '!' <= c && c <= '/' || ':' <= c && c <= '@' || '[' <= c && c <= '`' || '{' <= c && c <= '~'
}
