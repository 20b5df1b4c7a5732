package input

import (
	"errors"
	"fmt"
	"io"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// Lines is text in one language.
type Lines struct {
	Name     string   // as it was given, and safe to print
	Paths    []string // of the file, unless it is standard input
	Notes    []string // to tell the user
	Bytes    int64    // as stored, so perhaps compressed
	Language string   // a BCP 47 tag, if the file names it

	// Text has the lines as they stand, with the blank ones. It can be read many times, and at once.
	Text corpus.Stream[string]
}

// OpenLines opens FILE or FILE:COLUMN, where - is stdin. A fault beyond the file's start is reported by the stream.
func OpenLines(spec string, stdin io.Reader) (Lines, error) {
	s, err := parseLines(spec)
	if err != nil {
		return Lines{}, err
	}
	side, err := s.openSide(stdin)
	if err != nil {
		return Lines{}, err
	}
	return Lines{
		Name: nameOf(spec), Paths: paths(s), Notes: side.notes, Bytes: side.size, Language: side.language,
		Text: corpus.Map(side.lines, func(l line) string { return l.text }),
	}, nil
}

// Sentences streams the lines cleaned, less the blank ones. If that leaves none, it ends in an error.
func (l Lines) Sentences() corpus.Stream[string] {
	return func(visit func(string) error) error {
		empty := true
		err := corpus.Map(l.Text, visible).Keep(func(text string) bool { return text != "" })(func(text string) error {
			empty = false
			return visit(text)
		})
		if err == nil && empty {
			return fmt.Errorf("%s is empty; give one sentence on each line", l.Name)
		}
		return err
	}
}

func nameOf(spec string) string {
	if spec == stdinPath {
		return stdinName
	}
	return printable(spec)
}

func paths(selections ...selection) (paths []string) {
	for _, s := range selections {
		if s.path != stdinPath {
			paths = append(paths, s.path)
		}
	}
	return paths
}

// A side is one language of a file.
type side struct {
	name     string
	size     int64
	language string
	notes    []string
	sgml     bool
	lines    corpus.Stream[line]
}

// A notPlainError says that a file has columns, and none was chosen.
type notPlainError struct{ error }

func (s selection) openSide(stdin io.Reader) (side, error) {
	f, err := openFile(s.path, stdin)
	if err != nil {
		return side{}, err
	}
	opened, err := sideOf(f, s.columns)
	opened.size = f.size
	return opened, err
}

func sideOf(f file, asked []string) (side, error) {
	d, err := identify(f)
	if err != nil {
		return side{}, err
	}
	t, err := d.table(asked, asked != nil)
	switch {
	case err != nil:
		return side{}, err
	case t == nil && asked != nil:
		return side{}, fmt.Errorf("%s has no columns to choose from; give it without :%s", d.name, printable(asked[0]))
	case d.format == sgmlFormat:
		return side{name: d.name, sgml: true, lines: segments(d.lines(), d.name)}, nil
	case t == nil:
		return side{name: d.name, lines: d.lines()}, nil
	case asked == nil && d.format == textFormat:
		return side{}, notPlainError{t.choiceError(1, "is a table, where one sentence on each line is expected")}
	case asked == nil:
		return side{}, notPlainError{t.choiceError(1, "is %s, where one sentence on each line is expected", d.format)}
	}
	chosen, err := t.find(asked)
	if err != nil {
		return side{}, err
	}
	return t.side(chosen[0])
}

func (t *table) side(i int) (s side, err error) {
	if t.members != nil {
		s, err = sideOf(t.members[i], nil)
		if notPlain, ok := errors.AsType[notPlainError](err); ok {
			err = notPlain.error // no syntax reaches a member's columns
		}
	} else {
		s = side{name: t.name, notes: t.notes, lines: corpus.Map(t.rows([]int{i}), func(r record) line { return line{text: r.cells[0], number: r.line} })}
	}
	s.language = t.columns[i].language
	return s, err
}
