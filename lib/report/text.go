package report

import (
	"html"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

// Text is a paragraph of plain text. Its line breaks are kept.
type Text string

func (Text) fileName() string       { return "" }
func (Text) check() error           { return nil }
func (Text) files() ([]file, error) { return nil, nil }

func (t Text) text(width int, _ []string) (string, error) {
	return paragraphText(string(t), width), nil
}

func (t Text) rich() (bundle, error) {
	return htmlBundle(paragraphHTML(string(t)), paragraphText(string(t), maxWidth)), nil
}

// printableLines splits s into lines that are safe to print.
func printableLines(s string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(s)) {
		lines = append(lines, printable(line))
	}
	return lines
}

func paragraphText(s string, width int) string {
	var b strings.Builder
	for _, line := range printableLines(s) {
		b.WriteString(wrap(line, width) + "\n")
	}
	return b.String()
}

func paragraphHTML(s string) string {
	if s == "" {
		return ""
	}
	escaped := html.EscapeString(strings.Join(printableLines(s), "\n"))
	return "<p>" + strings.ReplaceAll(escaped, "\n", "<br>\n") + "</p>\n"
}

// wrap breaks a line at spaces. Unlike tablewriter's wrapping, it lets a word that is too wide,
// such as a path or a signature, overflow alone without widening the other lines.
func wrap(line string, width int) string {
	var b strings.Builder
	column := 0
	for i, word := range strings.Split(line, " ") {
		w := twwidth.Width(word)
		switch {
		case i == 0:
		case column+1+w > width:
			b.WriteByte('\n')
			column = 0
		default:
			b.WriteByte(' ')
			column++
		}
		b.WriteString(word)
		column += w
	}
	return b.String()
}
