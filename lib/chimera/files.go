package chimera

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// separator is Moses' own. It cannot be a token, since each mark is one.
const separator = " ||| "

// Write writes a line for each entry, as Moses does: the source, the target and the scores.
func (t Table) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, source := range slices.Sorted(maps.Keys(t)) {
		for _, e := range t[source] {
			_, _ = fmt.Fprintln(out, source+separator+e.Target+" |||", e.Scores[0], e.Scores[1], e.Scores[2], e.Scores[3]) // Flush reports any error
		}
	}
	return out.Flush()
}

// ReadTable reads what Write wrote. Errors call it name.
func ReadTable(r io.Reader, name string) (Table, error) {
	t := Table{}
	return t, readColumns(r, name, func(source, target, scores string) error {
		e := Entry{Target: target}
		_, err := fmt.Sscan(scores, &e.Scores[0], &e.Scores[1], &e.Scores[2], &e.Scores[3])
		t[source] = append(t[source], e)
		return err
	})
}

// WriteAligned writes a line for each pair: the source, the target and links such as 0-1.
func WriteAligned(w io.Writer, pairs []Aligned) error {
	out := bufio.NewWriter(w)
	for _, a := range pairs {
		links := make([]string, len(a.Links))
		for i, l := range a.Links {
			links[i] = fmt.Sprintf("%d-%d", l.Source, l.Target)
		}
		_, _ = fmt.Fprintln(out, strings.Join(a.Source, " ")+separator+strings.Join(a.Target, " ")+separator+strings.Join(links, " ")) // Flush reports any error
	}
	return out.Flush()
}

// ReadAligned reads what WriteAligned wrote.
func ReadAligned(r io.Reader, name string) (pairs []Aligned, err error) {
	err = readColumns(r, name, func(source, target, links string) error {
		a := Aligned{Source: strings.Split(source, " "), Target: strings.Split(target, " ")}
		for link := range strings.FieldsSeq(links) {
			var l Link
			if _, err := fmt.Sscanf(link, "%d-%d", &l.Source, &l.Target); err != nil {
				return err
			}
			a.Links = append(a.Links, l)
		}
		pairs = append(pairs, a)
		return nil
	})
	return pairs, err
}

func readColumns(r io.Reader, name string, read func(first, second, third string) error) error {
	number := 0
	return corpus.Verbatim(r, func(line string) error {
		number++
		if columns := strings.Split(line, separator); len(columns) < 3 || read(columns[0], columns[1], columns[2]) != nil {
			return fmt.Errorf("%s, line %d: not a source, a target and their numbers, with ||| between them", name, number)
		}
		return nil
	})
}
