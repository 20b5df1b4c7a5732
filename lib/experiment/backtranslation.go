package experiment

import (
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// A Backtranslation is a reverse model's translation of monolingual text. In the reversed direction it is synthetic
// pairs: a machine's source, and a person's target.
type Backtranslation struct {
	Model  Model
	Mono   Mono
	Random bool // see Sampled

	filters []filter
}

// Backtranslate describes m's translation of monolingual text in m's source language.
func (m Model) Backtranslate(mono Mono) Backtranslation { return Backtranslation{Model: m, Mono: mono} }

// Sampled draws each token at random by its probability, in place of a beam search (Edunov et al. 2018).
func (b Backtranslation) Sampled() Backtranslation { b.Random = true; return b }

// Filter lets only the synthetic pairs for which keep is true into a mix. Nothing is translated again.
// See Corpus.Filter for values.
func (b Backtranslation) Filter(keep func(corpus.Pair) bool, values ...any) Backtranslation {
	b.filters = append(slices.Clip(b.filters), filter{keep, stage.NewFunc("filter", keep, values...)})
	return b
}

// OwnFilters returns those that were given to Filter.
func (b Backtranslation) OwnFilters() (filters []Filter) {
	for i, f := range b.filters {
		keep := f.keep
		filters = append(filters, Filter{fmt.Sprint("own filter ", i+1), func(p corpus.Pair) bool { return !keep(p) }})
	}
	return filters
}

func (b Backtranslation) String() string {
	if b.Random {
		return fmt.Sprintf("%s sampled by %s", b.Mono, b.Model)
	}
	return fmt.Sprintf("%s backtranslated by %s", b.Mono, b.Model)
}

// Needs returns the model and the text.
func (b Backtranslation) Needs(*Lab) []Stage { return []Stage{b.Model, b.Mono} }

func (b Backtranslation) search(lab *Lab) search.Options {
	o := lab.Scale.Search
	if b.Random {
		o.Beam, o.Sample = 1, max(lab.Seed, 1)
	}
	return o
}

// Settings are those of the search.
func (b Backtranslation) Settings(lab *Lab) (any, error) {
	if reads, is := b.Model.Corpus.Source, b.Mono.Of.Target; reads != is {
		return nil, fmt.Errorf("the model reads %q and the text is %q: use the model for the opposite direction", reads, is)
	}
	return map[string]any{"search": b.search(lab), "translator": plugin{b.Model, "Decoder"}}, b.search(lab).Check()
}

// Demands are those of decoding the text.
func (b Backtranslation) Demands(lab *Lab) Demands {
	return decodingDemands(lab, b.Model, b.Mono.Of.bytes(lab, b.Mono.size(lab)))
}

// Parts is the number of jobs that share the text.
func (b Backtranslation) Parts(lab *Lab) int { return min(1+b.Mono.size(lab)/lab.Scale.JobLines, 100) }

// ComputePart translates every so many shards.
func (b Backtranslation) ComputePart(lab *Lab, dir string, part int) error {
	d, err := b.decoding(lab, dir)
	if err == nil {
		_, err = d.shards(lab, part, b.Parts(lab))
	}
	return err
}

// Compute translates the shards that are left, and joins all.
func (b Backtranslation) Compute(lab *Lab, dir string, r *stage.Record) error {
	d, err := b.decoding(lab, dir)
	if err != nil {
		return err
	}
	return d.finish(lab, r)
}

func (b Backtranslation) decoding(lab *Lab, dir string) (decoding, error) {
	mono, err := lab.Record(b.Mono)
	return decoding{b.String(), b.Model, b.search(lab), b.Mono.Lines(lab), mono.Counts["lines"], dir}, err
}

// Pairs returns the synthetic pairs, before any filter.
func (b Backtranslation) Pairs(lab *Lab) corpus.Stream[corpus.Pair] {
	return corpus.Beside(lab.streamLines(b, translationFile), b.Mono.Lines(lab), errUneven)
}
