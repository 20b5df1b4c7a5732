package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/input"
)

// A Member is a system whose translations of the dev and test sources become one of a Chimera's tables.
type Member struct {
	Name      string
	System    Translator
	Dev, Test string // files, if System is nil
}

// Neural makes a member of a model, or of any other Translator.
func Neural(name string, system Translator) Member { return Member{Name: name, System: system} }

// Outputs makes a member of any system, from files with its translations of the dev and test sources, line by line.
func Outputs(name, devFile, testFile string) Member {
	return Member{Name: name, Dev: devFile, Test: testFile}
}

func (m Member) file(part Part) string { return map[Part]string{Dev: m.Dev, Test: m.Test}[part] }

func (m Member) read(lab *Lab, part Part) ([]string, error) {
	return once(lab, [2]string{"outputs", m.file(part)}, func() ([]string, error) {
		in, err := input.OpenLines(m.file(part), lab.Stdin)
		if err != nil {
			return nil, err
		}
		return corpus.Map(in.Text, corpus.Clean).Collect()
	})
}

// translation returns a member's line for each source of one part of c.
func (m Member) translation(lab *Lab, c Corpus, part Part) ([]string, error) {
	if m.System != nil {
		return lab.Lines(Translate(m.System, c, part))
	}
	lines, err := m.read(lab, part)
	text, textErr := lab.Text(c, part)
	for len(lines) > len(text) && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	switch {
	case err != nil || textErr != nil:
		return nil, cmp.Or(err, textErr)
	case len(lines) != len(text):
		source, _ := lab.Path(c, string(part)+"."+c.Source)
		return nil, fmt.Errorf("%s has %d lines, and the %s set %d; it must translate each line of %s", m.file(part), len(lines), part, len(text), source)
	case slices.EqualFunc(lines, text.Targets(), func(a, b string) bool { return corpus.Normalise(a) == corpus.Normalise(b) }):
		return nil, fmt.Errorf("%s is the %s set's reference; give a system's translation", m.file(part), part)
	}
	return lines, nil
}
