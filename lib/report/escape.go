package report

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// printable makes s one line that cannot steer a terminal or reorder what follows it:
// line breaks and tabs become spaces, and other controls are spelt out, as \x1b.
func printable(s string) string {
	var b strings.Builder
	for _, r := range strings.TrimSpace(s) {
		switch {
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
