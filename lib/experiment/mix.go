package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// An Amount is the part of a backtranslation that goes into a mix. Its own filters apply in each case.
type Amount string

// The papers' three choices.
const (
	All       Amount = "all"
	EqualSize Amount = "equal size" // a sample as large as the authentic corpus: see recipe.Scale.EqualWords
	Filtered  Amount = "filtered"   // all that pass the filters of Kocmi (2020)
)

// Plus describes c's training pairs mixed with synthetic ones. The dev and test sets stay c's.
func (c Corpus) Plus(synthetic Backtranslation, amount Amount) Corpus {
	return c.Then(Mix{synthetic, amount, "", c.Authentic()})
}

// PlusTagged is Plus with a tag before each synthetic source, by which a model can tell it from an authentic one
// (Caswell et al. 2019).
func (c Corpus) PlusTagged(synthetic Backtranslation, amount Amount) Corpus {
	return c.Then(Mix{synthetic, amount, "<bt> ", c.Authentic()})
}

// Authentic describes c without its synthetic pairs.
func (c Corpus) Authentic() Corpus {
	return c.rewrite(func(op CorpusOp) CorpusOp {
		if _, synthetic := op.(interface{ addsSynthetic() }); synthetic {
			return nil
		}
		return op
	})
}

// Mixes returns the synthetic pairs that were added to c.
func (c Corpus) Mixes() []Mix { return opsOf[Mix](c) }

// A Mix is the operation that adds synthetic pairs.
type Mix struct {
	Synthetic Backtranslation
	Amount    Amount
	Tag       string

	authentic Corpus
}

func (Mix) addsSynthetic() {}

func (m Mix) String() string {
	name := "synthetic: " + string(m.Amount)
	if m.Synthetic.filters != nil {
		name += ", own filter"
	}
	if m.Synthetic.Random {
		name = "sampled " + name
	}
	if m.Tag != "" {
		name = "tagged " + name
	}
	return name
}

// Needs returns the backtranslation, and the pairs that measure it.
func (m Mix) Needs(*Lab) []Stage { return []Stage{m.Synthetic, m.authentic} }

func (m Mix) resize(lab *Lab, _ Corpus, n int) int {
	if m.Amount == EqualSize {
		return n + m.authentic.size(lab)
	}
	return n + m.Synthetic.Mono.size(lab)
}

// Settings are how the synthetic pairs are chosen.
func (m Mix) Settings(lab *Lab) (any, error) {
	if made := m.Synthetic.Model.Corpus.Reverse(); made.Direction() != m.authentic.Direction() {
		return nil, fmt.Errorf("the synthetic pairs are for %s", made.Direction())
	}
	if !slices.Contains([]Amount{All, EqualSize, Filtered}, m.Amount) {
		return nil, fmt.Errorf("no amount is called %q: choose All, EqualSize or Filtered", m.Amount)
	}
	var filters []*stage.Func
	for _, f := range m.Synthetic.filters {
		filters = append(filters, f.code)
	}
	return map[string]any{"amount": m.Amount, "seed": lab.Seed, "tag": m.Tag, "equal_words": lab.Scale.EqualWords, "filters": filters}, nil
}

// Apply puts the synthetic pairs after the others. Training shuffles them.
func (m Mix) Apply(lab *Lab, before Corpus, r *stage.Record) (Splits, error) {
	splits, err := before.Splits(lab)
	record, recordErr := lab.Record(before)
	synthetic, chooseErr := m.choose(lab)
	counting := func(s corpus.Stream[corpus.Pair], count string) corpus.Stream[corpus.Pair] {
		return s.Keep(func(p corpus.Pair) bool { r.Counts[count] += corpus.CountWords(p.Target); return true })
	}
	r.Counts["synthetic_words"] = record.Counts["synthetic_words"]
	synthetic = corpus.Map(synthetic, func(p corpus.Pair) corpus.Pair { p.Source = m.Tag + p.Source; return p })
	splits.Train = counting(corpus.Concat(splits.Train, counting(synthetic, "synthetic_words")), "words")
	return splits, cmp.Or(err, recordErr, chooseErr)
}

// choose returns the synthetic pairs that go with the authentic ones.
func (m Mix) choose(lab *Lab) (_ corpus.Stream[corpus.Pair], err error) {
	authentic, filters := lab.Stream(m.authentic, Train), m.Synthetic.OwnFilters()
	if m.Amount == Filtered {
		var papers []Filter
		papers, err = Filters(corpus.Map(authentic, corpus.SourceOf))
		filters = append(papers, filters...)
	}
	kept := func(p corpus.Pair) bool {
		return !slices.ContainsFunc(filters, func(f Filter) bool { return f.Drops(p) })
	}
	if m.Amount != EqualSize {
		return m.Synthetic.Pairs(lab).Keep(kept), err
	}
	var indices, lengths []int32 // of the pairs that are kept, so that each meets a filter once
	index, pairs, words := int32(-1), 0, 0
	err = cmp.Or(authentic.Each(func(p corpus.Pair) { pairs, words = pairs+1, words+corpus.CountWords(p.Target) }),
		m.Synthetic.Pairs(lab).Each(func(p corpus.Pair) {
			if index++; kept(p) {
				indices, lengths = append(indices, index), append(lengths, int32(corpus.CountWords(p.Target)))
			}
		}))
	drawn := corpus.Draw(pairs, len(lengths), lab.Seed)
	if lab.Scale.EqualWords {
		drawn = corpus.DrawWords(words, lengths, lab.Seed)
	}
	for i, at := range drawn {
		drawn[i] = indices[at]
	}
	return m.Synthetic.Pairs(lab).Pick(drawn), err
}

// A Filter drops the synthetic pairs that show one sign of a bad translation.
type Filter struct {
	Name  string
	Drops func(corpus.Pair) bool
}

// Filters returns those of Kocmi (2020, §2.2), for the language of the authentic sources.
func Filters(authentic corpus.Stream[string]) ([]Filter, error) {
	scripts, err := corpus.ScriptsIn(authentic)
	foreign := scripts.Foreign()
	return []Filter{{"repetition", func(p corpus.Pair) bool { return corpus.Repeats(p.Source) }},
		{"foreign script", func(p corpus.Pair) bool { return foreign(p.Source) }}}, err
}
