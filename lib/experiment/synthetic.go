package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/search"
)

// A Backtranslation is a reverse model's translation of monolingual text. Turned round, it is synthetic pairs:
// a machine's source, and a person's target.
type Backtranslation struct {
	Model  Model
	Mono   Mono
	Random bool `json:",omitempty"` // see Sampled
}

// Backtranslate describes m's translation of monolingual text in m's source language.
func (m Model) Backtranslate(mono Mono) Backtranslation { return Backtranslation{Model: m, Mono: mono} }

// Sampled draws each piece at random by its probability, in place of a beam search (Edunov et al. 2018).
func (b Backtranslation) Sampled() Backtranslation { b.Random = true; return b }

func (b Backtranslation) search(lab *Lab) search.Options {
	o := lab.Scale.Search
	if b.Random {
		o.Beam, o.Sample = 1, max(lab.Seed, 1)
	}
	return o
}

func (b Backtranslation) String() string {
	if b.Random {
		return fmt.Sprintf("%s sampled by %s", b.Mono, b.Model)
	}
	return fmt.Sprintf("%s backtranslated by %s", b.Mono, b.Model)
}

// Needs returns the model and the text.
func (b Backtranslation) Needs() []Stage { return []Stage{b.Model, b.Mono} }

func (b Backtranslation) identify(lab *Lab) (identity, error) {
	if reads, is := b.Model.Corpus.Source, b.Mono.Of.Target; reads != is {
		return identity{}, fmt.Errorf("the model reads %q and the text is %q: use the model for the opposite direction", reads, is)
	}
	return identity{Kind: "backtranslation", Version: 1, Settings: map[string]any{"search": b.search(lab)}}, b.search(lab).Check()
}

func (b Backtranslation) compute(lab *Lab, dir string, r *Record) error {
	model, err := lab.Trained(b.Model)
	mono, monoErr := lab.Record(b.Mono)
	if err = cmp.Or(err, monoErr); err != nil {
		return err
	}
	return lab.translate(b.String(), model, b.search(lab), lab.StreamMono(b.Mono), mono.Counts["lines"], dir, r)
}

// Synthetic returns a backtranslation as pairs, unfiltered.
func (lab *Lab) Synthetic(b Backtranslation) corpus.Stream[corpus.Pair] {
	return corpus.Beside(lab.streamLines(b, translationFile), lab.StreamMono(b.Mono),
		fmt.Errorf("the stored %s has too few or too many lines; delete its folder to compute it again", b))
}

// A Mix is the synthetic pairs that are added to a corpus.
type Mix struct {
	Synthetic Backtranslation
	Amount    Amount
	Tag       string `json:",omitempty"` // see PlusTagged
}

// An Amount is the part of a backtranslation that goes into a mix.
type Amount string

// The papers' three choices.
const (
	All       Amount = "all"
	EqualSize Amount = "equal size" // a sample as large as the authentic corpus: see Scale.EqualWords
	Filtered  Amount = "filtered"   // all that pass Filters
)

// Plus describes c's training pairs mixed with synthetic ones. The dev and test sets stay c's.
func (c Corpus) Plus(synthetic Backtranslation, amount Amount) Corpus {
	c.Mix = &Mix{Synthetic: synthetic, Amount: amount}
	return c
}

// PlusTagged is Plus with a mark before each synthetic source, by which a model can tell it from an authentic one
// (Caswell et al. 2019).
func (c Corpus) PlusTagged(synthetic Backtranslation, amount Amount) Corpus {
	c.Mix = &Mix{synthetic, amount, "<bt> "}
	return c
}

// Authentic describes c without its synthetic pairs.
func (c Corpus) Authentic() Corpus {
	c.Mix = nil
	return c
}

func (m Mix) String() string {
	name := "synthetic: " + string(m.Amount)
	if m.Synthetic.Random {
		name = "sampled " + name
	}
	if m.Tag != "" {
		name = "tagged " + name
	}
	return name
}

// A Filter drops the synthetic pairs whose source shows one sign of a bad translation.
type Filter struct {
	Name  string
	Drops func(source string) bool
}

// Filters returns those of Kocmi (2020, §2.2), for the language of the authentic sources.
func Filters(authentic corpus.Stream[string]) ([]Filter, error) {
	scripts, err := corpus.ScriptsIn(authentic)
	return []Filter{{"repetition", corpus.Repeats}, {"foreign script", scripts.Foreign()}}, err
}

func (c Corpus) identifyMix(lab *Lab) (identity, error) {
	if made := c.Mix.Synthetic.Model.Corpus.Reverse(); made.Direction() != c.Direction() {
		return identity{}, fmt.Errorf("the synthetic pairs are for %s", made.Direction())
	}
	if !slices.Contains([]Amount{All, EqualSize, Filtered}, c.Mix.Amount) {
		return identity{}, fmt.Errorf("no amount is called %q: choose All, EqualSize or Filtered", c.Mix.Amount)
	}
	settings := map[string]any{"amount": c.Mix.Amount, "seed": lab.Seed}
	if c.Mix.Tag != "" {
		settings["tag"] = c.Mix.Tag
	}
	if c.Mix.Amount == EqualSize && !lab.Scale.EqualWords {
		settings["in"] = "pairs"
	}
	return identity{Kind: "mix", Version: 1, Settings: settings}, nil
}

func (c Corpus) computeMix(lab *Lab, dir string, r *Record) error {
	authentic := lab.Stream(c.Authentic(), Train)
	synthetic, err := c.Mix.choose(lab, authentic)
	dev, devErr := lab.Text(c.Authentic(), Dev)
	test, testErr := lab.Text(c.Authentic(), Test)
	if err = cmp.Or(err, devErr, testErr); err != nil {
		return err
	}
	synthetic = corpus.Map(synthetic, func(p corpus.Pair) corpus.Pair { p.Source = c.Mix.Tag + p.Source; return p })
	words, syntheticWords := 0, 0
	mix := withWords(corpus.Concat(authentic, withWords(synthetic, &syntheticWords)), &words) // training shuffles them
	if err := c.write(lab, dir, r, mix, dev, test); err != nil {
		return err
	}
	r.Counts["words"], r.Counts["synthetic_words"] = words, syntheticWords
	return nil
}

// withWords adds to n the target words that pass through a stream.
func withWords(s corpus.Stream[corpus.Pair], n *int) corpus.Stream[corpus.Pair] {
	return s.Keep(func(p corpus.Pair) bool { *n += corpus.CountWords(p.Target); return true })
}

// choose returns the synthetic pairs that go with the authentic ones.
func (m Mix) choose(lab *Lab, authentic corpus.Stream[corpus.Pair]) (corpus.Stream[corpus.Pair], error) {
	synthetic := lab.Synthetic(m.Synthetic)
	switch m.Amount {
	case EqualSize:
		var words int
		var lengths []int32
		pairs, err := withWords(authentic, &words).Count()
		err = cmp.Or(err, lab.StreamMono(m.Synthetic.Mono).Each(func(line string) { lengths = append(lengths, int32(corpus.CountWords(line))) }))
		if lab.Scale.EqualWords {
			return synthetic.Pick(corpus.DrawWords(words, lengths, lab.Seed)), err
		}
		return synthetic.Pick(corpus.Draw(pairs, len(lengths), lab.Seed)), err
	case Filtered:
		filters, err := Filters(corpus.Map(authentic, corpus.SourceOf))
		return synthetic.Keep(func(p corpus.Pair) bool {
			return !slices.ContainsFunc(filters, func(f Filter) bool { return f.Drops(p.Source) })
		}), err
	}
	return synthetic, nil
}
