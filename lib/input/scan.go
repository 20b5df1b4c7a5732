package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// ScanLines gives the lines of [OpenLines] in one pass, which an error ends. From standard input or a pipe each
// comes as soon as it is typed, with nothing stored. Only a choice of column there waits for the end of the input.
func ScanLines(spec string, stdin io.Reader) (lines iter.Seq2[string, error], notes []string, err error) {
	s, err := parseLines(spec)
	if err != nil {
		return nil, nil, err
	}
	info, err := os.Stat(s.path)
	pipe := s.path == stdinPath || err == nil && !info.Mode().IsRegular() && !info.IsDir()
	if !pipe || s.columns != nil {
		opened, err := s.openSide(stdin)
		return texts(opened.lines), opened.notes, err
	}
	name := nameOf(spec)
	return texts(func(visit func(line) error) error {
		r := stdin
		if s.path != stdinPath {
			f, err := os.Open(s.path)
			if err != nil {
				return fileError(name, err)
			}
			defer f.Close()
			r = f
		}
		return decompress(r, name, func(r io.Reader) error { return scan(r, name, visit) })
	}), nil, nil
}

// tableLines is how many lines must each have a tab for a pipe to be refused. One may be an accident of pasting.
const tableLines = 3

// scan tells the format from what has arrived when the first line is read.
func scan(r io.Reader, name string, visit func(line) error) error {
	start := make([]byte, 1<<13)
	n, err := io.ReadAtLeast(r, start, 1)
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return fileError(name, err)
	}
	format, err := formatOf(string(start[:n]), name)
	if err != nil {
		return err
	}
	var lines corpus.Stream[line] = func(visit func(line) error) error {
		return eachLine(io.MultiReader(bytes.NewReader(start[:n]), r), name, visit)
	}
	const remedy = "where one sentence on each line is expected; choose a column or language with FILE:COLUMN, or -:COLUMN for standard input"
	switch format {
	case sgmlFormat:
		return segments(lines, name)(visit)
	case textFormat:
		withTab := 0
		return lines(func(l line) error {
			if l.number <= tableLines && tabbed(l.text) {
				if withTab++; withTab == tableLines {
					return fmt.Errorf("%s is a table, %s", name, remedy)
				}
			}
			return visit(l)
		})
	}
	return fmt.Errorf("%s is %s, %s", name, format, remedy)
}

func texts(lines corpus.Stream[line]) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for l, err := range sequence(lines) {
			if !yield(l.text, err) {
				return
			}
		}
	}
}

// sequence turns a stream into an iterator, which an error ends.
func sequence(lines corpus.Stream[line]) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		stopped := errors.New("the loop has ended")
		err := lines(func(l line) error {
			if !yield(l, nil) {
				return stopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(line{}, err)
		}
	}
}
