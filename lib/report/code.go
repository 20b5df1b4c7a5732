package report

import (
	"fmt"
	"go/scanner"
	"go/token"
	"html"
	"strings"
)

// Code is Go source, which a notebook colours.
type Code string

func (Code) fileName() string       { return "" }
func (Code) check() error           { return nil }
func (Code) files() ([]file, error) { return nil, nil }

func (c Code) text(int, []string) (string, error) { return Printable(string(c)) + "\n", nil }

// rich is not Markdown, whose code JupyterLab breaks inside words when it is a cell's output.
func (c Code) rich() (bundle, error) {
	source := Printable(string(c))
	const style = "white-space: pre-wrap; word-break: normal; font-family: monospace"
	return htmlBundle(fmt.Sprintf("<pre style=%q>%s</pre>\n", style, highlight(strings.ReplaceAll(source, "\t", "    "))), source), nil
}

// highlight escapes source, and marks its keywords and comments in colours that suit a light and a dark page.
func highlight(source string) string {
	var b strings.Builder
	var s scanner.Scanner
	file, done := token.NewFileSet().AddFile("", -1, len(source)), 0
	s.Init(file, []byte(source), nil, scanner.ScanComments)
	for at, kind, text := s.Scan(); kind != token.EOF; at, kind, text = s.Scan() {
		format := `<b style="color: #2e9b4f">%s</b>`
		if kind == token.COMMENT {
			format = `<i style="color: #548c9c">%s</i>`
		} else if !kind.IsKeyword() {
			continue
		}
		b.WriteString(html.EscapeString(source[done:file.Offset(at)]))
		fmt.Fprintf(&b, format, html.EscapeString(text))
		done = file.Offset(at) + len(text)
	}
	return b.String() + html.EscapeString(source[done:])
}
