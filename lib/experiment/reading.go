package experiment

import (
	"cmp"
	"fmt"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/input"
	"github.com/heirloom-mt/heirloom/lib/inspect"
)

// A user's file is read once to inspect and hash it, and again whenever its text is needed.

// A Reading is what a lab found in a user's parallel file.
type Reading struct {
	inspect.Report
	*pass[corpus.Row]
}

// A MonoReading is what it found in a monolingual one.
type MonoReading struct {
	inspect.MonoReport
	*pass[string]
}

func (lab *Lab) readPairs(spec string) (*Reading, error) {
	return once(lab, [2]string{"pairs", spec}, func() (*Reading, error) {
		in, err := input.OpenPairs(spec, lab.Stdin)
		if err != nil {
			return nil, err
		}
		lab.note(in.Paths, in.Notes)
		r := &Reading{pass: &pass[corpus.Row]{lab: lab, name: in.Name, items: in.Rows, pair: func(row corpus.Row) corpus.Pair { return row.Pair }}}
		if r.Report, err = inspect.Pairs(lab.ctx, in.Name, r.stream, nil); err == nil && r.Usable == 0 {
			err = fmt.Errorf("%s holds no pair of sentences; give one sentence on each line, with its translation", in.Name)
		}
		return r, err
	})
}

// Rows streams the pairs that are fit for use.
func (r *Reading) Rows() corpus.Stream[corpus.Row] {
	return corpus.Stream[corpus.Row](r.stream).Keep(func(row corpus.Row) bool { return r.Keeps(row.Pair) })
}

func (lab *Lab) readMono(spec string) (*MonoReading, error) {
	return once(lab, [2]string{"mono", spec}, func() (*MonoReading, error) {
		in, err := input.OpenLines(spec, lab.Stdin)
		if err != nil {
			return nil, err
		}
		lab.note(in.Paths, in.Notes)
		r := &MonoReading{pass: &pass[string]{lab: lab, name: in.Name, items: in.Sentences(), pair: func(line string) corpus.Pair { return corpus.Pair{Source: line, Target: "-"} }}}
		r.MonoReport, err = inspect.Mono(lab.ctx, in.Name, r.stream, nil)
		return r, err
	})
}

// An inputPath marks a file that was read, among a lab's readings.
type inputPath string

// InputPaths lists the user's corpora and monolingual files that the lab has read.
func (lab *Lab) InputPaths() (paths []string) {
	for key := range lab.readings.Range {
		if path, ok := key.(inputPath); ok {
			paths = append(paths, string(path))
		}
	}
	return paths
}

func (lab *Lab) note(paths, notes []string) {
	for _, path := range paths {
		lab.readings.Store(inputPath(path), nil)
	}
	for _, note := range notes {
		lab.Display.Logf("%s", note)
	}
}

// A pass reads a file with progress. The first sets the hash that keys are made from, and any other fails if the
// file has changed since, so that a key and its result always agree.
type pass[T any] struct {
	lab   *Lab
	name  string
	items corpus.Stream[T]
	pair  func(T) corpus.Pair

	hash  string // of the items that are not empty
	total int
}

func (p *pass[T]) stream(visit func(T) error) error {
	hash, n := corpus.NewHasher(), 0
	bar := p.lab.Display.Progress("Reading "+p.name, p.total)
	defer bar.Close("")
	err := p.items(func(item T) error {
		if pair := p.pair(item); pair.Source != "" && pair.Target != "" {
			hash.Add(pair)
		}
		if n++; n%10_000 == 0 {
			bar.Update(n, 0)
			return cmp.Or(p.lab.ctx.Err(), visit(item))
		}
		return visit(item)
	})
	switch {
	case err != nil:
		return err
	case p.hash == "":
		p.hash, p.total = hash.Sum(), n
	case p.hash != hash.Sum():
		return fmt.Errorf("%s has changed since it was first read; run this again", p.name)
	}
	return nil
}
