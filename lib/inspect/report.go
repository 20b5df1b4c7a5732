// Package inspect finds the usual faults of parallel and monolingual text, and the mistakes for which a job is
// refused. It reads streams of cleaned text in linear time, and keeps only hashes, lengths and bounded samples.
package inspect

import (
	"context"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A Report is what [Pairs] learns about a parallel corpus.
type Report struct {
	Name   string
	Pairs  int        // all rows
	Usable int        // those that [Report.Keeps]
	Sample corpus.Row // a typical pair, to show which side is which; zero if none is usable

	Empty        Finding // on either side
	Placeholder  Finding // a side is one of Placeholders
	Overlong     Finding // a side is too long to be a sentence
	Duplicate    Finding // of an earlier usable pair
	Untranslated Finding // the same on both sides
	OddRatio     Finding // a side over three times as long as Ratio leads one to expect

	Placeholders   []string // strings such as "<range>" that stand for a missing translation, commonest first
	Ratio          float64  // the median of the target's characters over the source's
	Source, Target Side
	Alignment      Alignment
}

// A Finding counts the pairs that have one fault.
type Finding struct {
	Count int
	Lines []int // of the first three
}

func (f *Finding) add(line int) {
	if f.Count++; len(f.Lines) < 3 {
		f.Lines = append(f.Lines, line)
	}
}

// HasPlaceholder reports whether either side of p is one of the corpus's placeholders.
func (r Report) HasPlaceholder(p corpus.Pair) bool {
	return slices.Contains(r.Placeholders, p.Source) || slices.Contains(r.Placeholders, p.Target)
}

// Keeps reports whether p is fit to train or score on: no side is empty, overlong or a placeholder.
func (r Report) Keeps(p corpus.Pair) bool {
	return p.Source != "" && p.Target != "" && !p.Overlong() && !r.HasPlaceholder(p)
}

// Pairs inspects a parallel corpus, which messages call name. It reads rows once, or twice if it finds placeholders,
// since they must take no part in the other findings. Progress, unless nil, is told now and then how many rows
// the current pass has read.
func Pairs(ctx context.Context, name string, rows corpus.Stream[corpus.Row], progress func(done int)) (Report, error) {
	s, repeated := newScan(name, nil), newRepeatCounter()
	err := each(ctx, rows, progress, func(row corpus.Row) {
		if s.add(row) {
			repeated.add(row.Pair)
		}
	})
	if err != nil {
		return Report{}, err
	}
	if placeholders := repeated.placeholders(s.sample.items()); len(placeholders) > 0 {
		s = newScan(name, placeholders)
		if err := each(ctx, rows, progress, func(row corpus.Row) { s.add(row) }); err != nil {
			return Report{}, err
		}
	}
	return s.finish(), nil
}

// A MonoReport is what [Mono] learns about monolingual text.
type MonoReport struct {
	Name   string
	Lines  int    // that are not empty
	Sample string // a typical line
	Side
}

// Mono inspects monolingual text in one pass. Its other arguments are those of [Pairs].
func Mono(ctx context.Context, name string, lines corpus.Stream[string], progress func(done int)) (MonoReport, error) {
	r, sample := MonoReport{Name: name}, newSampler[string](1, sampleSize)
	err := each(ctx, lines, progress, func(line string) {
		if line == "" {
			return
		}
		if r.Lines++; !(corpus.Pair{Source: line}).Overlong() {
			sample.add(line)
		}
	})
	if err != nil {
		return MonoReport{}, err
	}
	r.Side = describe(sample.items())
	r.Sample = typical(sample.items(), func(line string) string { return line })
	return r, nil
}

func each[T any](ctx context.Context, items corpus.Stream[T], progress func(int), visit func(T)) error {
	if progress == nil {
		progress = func(int) {}
	}
	done := 0
	err := items(func(item T) error {
		visit(item)
		if done++; done%(1<<14) != 0 {
			return nil
		}
		progress(done)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	progress(done)
	return ctx.Err()
}
