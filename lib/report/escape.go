package report

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable makes a message, such as an error that names a file, unable to steer a terminal or reorder what
// follows it. Line feeds and tabs stay, other line breaks become spaces, and other controls are spelt out, as \x1b.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '\n' || r == '\t':
			b.WriteRune(r)
		case unicode.IsSpace(r) && !unicode.Is(unicode.Zs, r):
			b.WriteByte(' ')
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

var flatten = strings.NewReplacer("\n", " ", "\t", " ")

// printable is Printable on one line.
func printable(s string) string { return Printable(flatten.Replace(strings.TrimSpace(s))) }

var plainWord = regexp.MustCompile(`^[\w./:,+@-]+$`)

// ShellQuote returns text that a POSIX shell reads as exactly word. It is printable as it stands, so a command
// that is shown can be pasted.
func ShellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	var b strings.Builder
	for word != "" {
		_, size := utf8.DecodeRuneInString(word)
		switch char := word[:size]; {
		case char == "'":
			b.WriteString(`'\''`)
		case char == "\n":
			b.WriteString(`'$'\n''`) // older shells lack this form, but $(…) would drop a line feed
		case char == "\t" || Printable(char) != char:
			b.WriteString(`'"$(printf '`)
			for _, octet := range []byte(char) {
				fmt.Fprintf(&b, `\%03o`, octet)
			}
			b.WriteString(`')"'`)
		default:
			b.WriteString(char)
		}
		word = word[size:]
	}
	return "'" + b.String() + "'"
}

var (
	markdownInline = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$#]")
	markdownBlock  = regexp.MustCompile(`^([-+=])|^(\d+)([.)])( |$)`)
)

// markdown escapes a printable line for use inside a heading or a table cell.
func markdown(s string) string {
	return markdownInline.ReplaceAllString(s, `\$0`)
}

// markdownLine also keeps the start of a line from opening a list or underlining a heading.
func markdownLine(s string) string {
	return markdownBlock.ReplaceAllString(markdown(s), `$2\$1$3$4`)
}

var number = regexp.MustCompile(`^[-+]?(\d+(,\d{3})*\.?\d*|\.\d+)([eE][-+]?\d+)?%?$`)

// spreadsheet puts an apostrophe before a printable cell that would be read as a formula.
func spreadsheet(s string) string {
	if len(s) > 1 && strings.ContainsAny(s[:1], "=+-@") && !number.MatchString(s) {
		return "'" + s
	}
	return s
}
