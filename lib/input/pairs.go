package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// Pairs is parallel text.
type Pairs struct {
	Name      string    // as it was given, and safe to print
	Paths     []string  // of the files, less standard input
	Notes     []string  // to tell the user, such as that a header was skipped
	Bytes     int64     // as stored, so perhaps compressed
	Languages [2]string // BCP 47 tags of the source and target, where the file names them

	// Rows has the pairs cleaned, with those that have an empty side. It can be read many times, and at once.
	// If no pair has both sides, it ends in an error.
	Rows corpus.Stream[corpus.Row]
}

// OpenPairs opens SRC,TGT, one file, or FILE:SRC,TGT, where - is stdin. A fault beyond a file's start is reported by the stream.
func OpenPairs(spec string, stdin io.Reader) (Pairs, error) {
	selections, err := parsePairs(spec)
	if err != nil {
		return Pairs{}, err
	}
	p := Pairs{Name: nameOf(spec), Paths: paths(selections...)}
	if len(selections) == 1 {
		err = p.openOne(selections[0], stdin)
	} else {
		err = p.openTwo(selections[0], selections[1], stdin)
	}
	if err != nil {
		return Pairs{}, err
	}
	p.Rows = needPair(p.Rows, p.Name)
	return p, nil
}

func (p *Pairs) openOne(s selection, stdin io.Reader) error {
	f, err := openFile(s.path, stdin)
	if err != nil {
		return err
	}
	return p.readOne(f, s.columns)
}

func (p *Pairs) readOne(f file, asked []string) error {
	p.Bytes = f.size
	d, err := identify(f)
	if err != nil {
		return err
	}
	t, err := d.table(asked, true)
	switch {
	case err != nil:
		return err
	case f.size == 0:
		return noPairError(p.Name)
	case d.format == sgmlFormat:
		return fmt.Errorf("%s is SGML, which holds one language; give both files as SRC,TGT", d.name)
	case t == nil:
		return fmt.Errorf("%s has no columns; if it is one language, give both files as SRC,TGT, and if it is CSV, end its name in .csv", d.name)
	}
	var chosen []int
	if asked == nil {
		chosen, err = t.findPair()
	} else {
		chosen, err = t.find(asked)
	}
	if err != nil {
		return err
	}
	p.Notes = t.notes
	if t.members != nil {
		source, sourceErr := t.side(chosen[0])
		target, targetErr := t.side(chosen[1])
		p.join(source, target)
		return cmp.Or(sourceErr, targetErr)
	}
	p.Languages = [2]string{t.columns[chosen[0]].language, t.columns[chosen[1]].language}
	p.Rows = corpus.Map(t.rows(chosen), func(r record) corpus.Row { return cleanRow(r.cells[0], r.cells[1], r.line) }).
		Keep(func(r corpus.Row) bool { return r.Pair != corpus.Pair{} })
	return nil
}

func (p *Pairs) openTwo(a, b selection, stdin io.Reader) error {
	aInfo, _ := os.Stat(a.path)
	bInfo, _ := os.Stat(b.path)
	if (a.path == b.path || os.SameFile(aInfo, bInfo)) && (a.path == stdinPath || slices.Equal(a.columns, b.columns)) {
		return fmt.Errorf("%s names one file twice; give the source and then its translation", p.Name)
	}
	var sides [2]side
	for i, s := range []selection{a, b} {
		var err error
		sides[i], err = s.openSide(stdin)
		if _, ok := errors.AsType[notPlainError](err); ok {
			return fmt.Errorf("%w. A comma joins the two languages of one corpus; give two corpora separately", err)
		} else if err != nil {
			return err
		}
	}
	p.Bytes = sides[0].size + sides[1].size
	p.join(sides[0], sides[1])
	return nil
}

func (p *Pairs) join(source, target side) {
	p.Notes = slices.Concat(p.Notes, source.notes, target.notes)
	p.Languages = [2]string{source.language, target.language}
	p.Rows = beside(source, target)
}

func cleanRow(source, target string, line int) corpus.Row {
	return corpus.Row{Pair: corpus.Pair{Source: visible(source), Target: visible(target)}, Line: line}
}

// visible cleans a side, and empties it if nothing in it can be seen.
func visible(side string) string {
	if side = corpus.Clean(side); corpus.Blank(side) {
		return ""
	}
	return side
}

// beside pairs the lines of two files, less the blank ones at their ends.
func beside(source, target side) corpus.Stream[corpus.Row] {
	return func(visit func(corpus.Row) error) error {
		nextTarget, stop := iter.Pull2(sequence(target.lines))
		defer stop()
		sources, targets, blank, uneven := 0, 0, 0, false
		err := source.lines(func(s line) error {
			sources++
			t, err, ok := nextTarget()
			if !ok {
				uneven = uneven || !isBlank(s.text)
				return nil
			}
			if targets++; err != nil {
				return err
			}
			if s.id.contradicts(t.id) {
				return orderError(source.name, s, target.name, t)
			}
			row := cleanRow(s.text, t.text, s.number)
			if row.Pair == (corpus.Pair{}) {
				blank++ // kept back until text follows
				return nil
			}
			for ; blank > 0; blank-- {
				if err := visit(corpus.Row{Line: s.number - blank}); err != nil {
					return err
				}
			}
			return visit(row)
		})
		for err == nil {
			var t line
			var ok bool
			if t, err, ok = nextTarget(); !ok {
				break
			}
			targets, uneven = targets+1, uneven || !isBlank(t.text)
		}
		if err == nil && uneven {
			return unevenError(source.name, sources, target.name, targets)
		}
		return err
	}
}

func orderError(aName string, a line, bName string, b line) error {
	return lineError(bName, b.number, "%s stands where %s has %s; put both files' documents and segments in one order", b.id, aName, a.id)
}

func needPair(rows corpus.Stream[corpus.Row], name string) corpus.Stream[corpus.Row] {
	return func(visit func(corpus.Row) error) error {
		found := false
		err := rows(func(r corpus.Row) error {
			found = found || r.Source != "" && r.Target != ""
			return visit(r)
		})
		if err == nil && !found {
			return noPairError(name)
		}
		return err
	}
}

func noPairError(name string) error {
	return fmt.Errorf("%s holds no pair of sentences; give one sentence on each line, with its translation", name)
}
