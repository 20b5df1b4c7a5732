package report

import (
	"strings"

	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// Code is Go source, which a notebook colours.
type Code string

func (Code) fileName() string       { return "" }
func (Code) check() error           { return nil }
func (Code) files() ([]file, error) { return nil, nil }

func (c Code) text(int, []string) (string, error) { return Printable(string(c)) + "\n", nil }

func (c Code) rich() (bundle, error) {
	c = Code(Printable(string(c)))
	fence := "```"
	for strings.Contains(string(c), fence) {
		fence += "`"
	}
	return bundle{protocol.MIMETextMarkdown: fence + "go\n" + string(c) + "\n" + fence, protocol.MIMETextPlain: string(c)}, nil
}
