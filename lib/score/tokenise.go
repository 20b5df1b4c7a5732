package score

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A Tokeniser is one of sacreBLEU's ways to cut a line into the tokens that BLEU counts.
type Tokeniser uint8

// The tokenisers. [TokeniserFor] picks one.
const (
	Tokeniser13a  Tokeniser = iota // words and ASCII punctuation
	TokeniserZh                    // each Chinese character, and the rest much as 13a
	TokeniserChar                  // each character but white space
)

var tokeniserNames = [...]string{Tokeniser13a: "13a", TokeniserZh: "zh", TokeniserChar: "char"}

// String returns sacreBLEU's name for the tokeniser.
func (t Tokeniser) String() string { return tokeniserNames[t] }

// ParseTokeniser is the inverse of String.
func ParseTokeniser(name string) (Tokeniser, error) {
	for t, known := range tokeniserNames {
		if name == known {
			return Tokeniser(t), nil
		}
	}
	return 0, fmt.Errorf("there is no tokeniser %q; choose 13a, zh or char", name)
}

func (t Tokeniser) split(line string) []string {
	switch t {
	case TokeniserZh:
		return tokeniseZh(line)
	case TokeniserChar:
		return strings.Split(strings.Join(corpus.Words(line), ""), "")
	}
	return tokenise13a(line)
}

// chinese holds what sacreBLEU takes for Chinese characters. Its range for CJK Extension B has escapes that Python
// reads as four digits, so it covers U+2001 to U+2A6D instead: quotation marks, dashes and symbols.
var chinese = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x2001, Hi: 0x2a6d, Stride: 1},
	{Lo: 0x2e80, Hi: 0x2fdf, Stride: 1},
	{Lo: 0x2ff0, Hi: 0x303f, Stride: 1},
	{Lo: 0x3100, Hi: 0x312f, Stride: 1},
	{Lo: 0x31a0, Hi: 0x31ef, Stride: 1},
	{Lo: 0x3200, Hi: 0x4db5, Stride: 1},
	{Lo: 0x4e00, Hi: 0x9fbb, Stride: 1},
	{Lo: 0xf900, Hi: 0xfa2d, Stride: 1},
	{Lo: 0xfa30, Hi: 0xfa6a, Stride: 1},
	{Lo: 0xfa70, Hi: 0xfad9, Stride: 1},
	{Lo: 0xfe10, Hi: 0xfe1f, Stride: 1},
	{Lo: 0xfe30, Hi: 0xfe4f, Stride: 1},
	{Lo: 0xff00, Hi: 0xffef, Stride: 1},
}}

// tokeniseZh, unlike 13a, leaves entities alone and adds no space at the ends, so a final "5." stays whole.
func tokeniseZh(line string) []string {
	var spaced strings.Builder
	for _, r := range strings.TrimFunc(line, corpus.IsSpace) {
		if unicode.Is(chinese, r) {
			spaced.WriteString(" " + string(r) + " ")
		} else {
			spaced.WriteRune(r)
		}
	}
	return splitPunctuation(spaced.String())
}

// tokenise13a splits a line as WMT's mteval-v13a does.
func tokenise13a(line string) []string {
	for _, rule := range [...]struct{ old, new string }{
		{"<skipped>", ""}, {"-\n", ""}, {"&quot;", `"`}, {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"},
	} {
		line = strings.ReplaceAll(line, rule.old, rule.new)
	}
	return splitPunctuation(" " + line + " ")
}

// splitPunctuation applies the rules that 13a and zh share. Each is one pass over the output of the
// one before, quirks included. They single out only ASCII characters, so they can work on bytes.
func splitPunctuation(line string) []string {
	text := make([]byte, 0, 2*len(line))
	for _, c := range []byte(line) {
		if isPunctuation(c) && !isStop(c) && c != '\'' && c != '-' {
			text = append(text, ' ', c, ' ')
		} else {
			text = append(text, c)
		}
	}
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
