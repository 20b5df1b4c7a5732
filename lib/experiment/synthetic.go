package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A Backtranslation is a reverse model's translation of monolingual text. Turned round, it is synthetic pairs:
// a machine's source, and a person's target.
type Backtranslation struct {
	Model Model
	Mono  Mono
}

// Backtranslate describes m's translation of monolingual text in m's source language.
func (m Model) Backtranslate(mono Mono) Backtranslation { return Backtranslation{m, mono} }

func (b Backtranslation) String() string {
	return fmt.Sprintf("%s backtranslated by %s", b.Mono, b.Model)
}

// Needs returns the model and the text.
func (b Backtranslation) Needs() []Stage { return []Stage{b.Model, b.Mono} }

func (b Backtranslation) identify(lab *Lab) (identity, error) {
	if reads, is := b.Model.Corpus.Source, b.Mono.Of.Target; reads != is {
		return identity{}, fmt.Errorf("the model reads %q and the text is %q: use the model for the opposite direction", reads, is)
	}
	return identity{Kind: "backtranslation", Version: 1, Settings: map[string]any{"search": lab.Scale.Search}}, lab.Scale.Search.Check()
}

func (b Backtranslation) compute(lab *Lab, dir string, r *Record) error {
	lines, err := lab.Monolingual(b.Mono)
	if err != nil {
		return err
	}
	model, err := lab.Trained(b.Model)
	if err != nil {
		return err
	}
	return lab.translate(b.String(), model, lab.Scale.Search, lines, dir, r)
}

// Synthetic returns a backtranslation as pairs, unfiltered.
func (lab *Lab) Synthetic(b Backtranslation) (corpus.Corpus, error) {
	sources, err := lab.readLines(b, translationFile)
	targets, monoErr := lab.Monolingual(b.Mono)
	if err = cmp.Or(err, monoErr); err != nil {
		return nil, err
	}
	if len(sources) != len(targets) {
		return nil, fmt.Errorf("the stored %s has %d lines for %d; delete its folder to compute it again", b, len(sources), len(targets))
	}
	return corpus.Zip(sources, targets), nil
}

// A Mix is the synthetic pairs that are added to a corpus.
type Mix struct {
	Synthetic Backtranslation
	Amount    Amount
}

// An Amount is the part of a backtranslation that goes into a mix.
type Amount string

// The papers' three choices.
const (
	All       Amount = "all"
	EqualSize Amount = "equal size" // a sample with as many target words as the authentic corpus
	Filtered  Amount = "filtered"   // all that pass Filters
)

// Plus describes c's training pairs mixed with synthetic ones. The dev and test sets stay c's.
func (c Corpus) Plus(synthetic Backtranslation, amount Amount) Corpus {
	c.Mix = &Mix{synthetic, amount}
	return c
}

// Authentic describes c without its synthetic pairs.
func (c Corpus) Authentic() Corpus {
	c.Mix = nil
	return c
}

func (m Mix) String() string { return "synthetic: " + string(m.Amount) }

// A Filter drops the synthetic pairs whose source shows one sign of a bad translation.
type Filter struct {
	Name  string
	Drops func(source string) bool
}

// Filters returns those of Kocmi (2020, §2.2), for the language of the authentic sources.
func Filters(authentic corpus.Corpus) []Filter {
	return []Filter{{"repetition", corpus.Repeats}, {"foreign script", corpus.ScriptsOf(authentic.Sources()).Foreign()}}
}

func (c Corpus) identifyMix(lab *Lab) (identity, error) {
	if made := c.Mix.Synthetic.Model.Corpus.Reverse(); made.Direction() != c.Direction() {
		return identity{}, fmt.Errorf("the synthetic pairs are for %s", made.Direction())
	}
	if !slices.Contains([]Amount{All, EqualSize, Filtered}, c.Mix.Amount) {
		return identity{}, fmt.Errorf("no amount is called %q: choose All, EqualSize or Filtered", c.Mix.Amount)
	}
	return identity{Kind: "mix", Version: 1, Settings: map[string]any{"amount": c.Mix.Amount, "seed": lab.Seed}}, nil
}

func (c Corpus) computeMix(lab *Lab, dir string, r *Record) error {
	synthetic, err := lab.Synthetic(c.Mix.Synthetic)
	if err != nil {
		return err
	}
	parts := map[Part]corpus.Corpus{}
	for _, part := range []Part{Train, Dev, Test} {
		if parts[part], err = lab.Text(c.Authentic(), part); err != nil {
			return err
		}
	}
	switch c.Mix.Amount {
	case EqualSize:
		synthetic = synthetic.SampleWords(parts[Train].TargetWords(), lab.Seed)
	case Filtered:
		for _, filter := range Filters(parts[Train]) {
			synthetic = slices.DeleteFunc(synthetic, func(p corpus.Pair) bool { return filter.Drops(p.Source) })
		}
	}
	parts[Train] = append(parts[Train], synthetic...) // training shuffles them
	err = c.write(dir, r, parts)
	r.Counts["words"], r.Counts["synthetic_words"] = parts[Train].TargetWords(), synthetic.TargetWords()
	return err
}
