package wordpiece

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// escapeCharacters are in every alphabet, so that any character can be spelt.
const escapeCharacters = `\_u;0123456789`

// impossible stands for an escape whose number is no character, as in Tensor2Tensor.
const impossible = '\u3013'

// An alphabet is the set of characters that need no escape. It never holds LF,
// which could not be stored in a vocabulary file.
type alphabet map[rune]bool

// appendEscaped appends pretoken and the underscore that marks its end.
func (a alphabet) appendEscaped(out []byte, pretoken string) []byte {
	for _, r := range pretoken {
		switch {
		case r == '\\':
			out = append(out, `\\`...)
		case r == '_':
			out = append(out, `\u`...)
		case a[r]:
			out = utf8.AppendRune(out, r)
		default:
			out = append(strconv.AppendInt(append(out, '\\'), int64(r), 10), ';')
		}
	}
	return append(out, '_')
}

// unescape undoes the escapes in a pretoken. An incomplete one stays as it is.
func unescape(pretoken string) string {
	var out strings.Builder
	for {
		plain, rest, found := strings.Cut(pretoken, `\`)
		out.WriteString(plain)
		if !found {
			return out.String()
		}
		r, size := readEscape(rest)
		out.WriteRune(r)
		pretoken = rest[size:]
	}
}

// readEscape reads what follows a backslash, and says how many bytes it took.
func readEscape(text string) (r rune, size int) {
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	switch {
	case strings.HasPrefix(text, "u"):
		return '_', 1
	case strings.HasPrefix(text, `\`):
		return '\\', 1
	case digits == 0 || !strings.HasPrefix(text[digits:], ";"):
		return '\\', 0
	}
	number, err := strconv.ParseInt(text[:digits], 10, 32)
	if err != nil || !utf8.ValidRune(rune(number)) {
		return impossible, digits + 1
	}
	return rune(number), digits + 1
}
