package experiment

import (
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// Filter keeps the training pairs for which keep is true.
//
// Here and wherever a function is a setting, the key follows its source, with the functions, constants and variables
// that it uses. A value that the source does not show, such as an argument of the function around it or a file's
// contents, must be passed after it: eten.Filter(shorterThan(n), n). An error says when.
func (c Corpus) Filter(keep func(corpus.Pair) bool, values ...any) Corpus {
	return c.Then(filter{keep, stage.NewFunc("filter", keep, values...)})
}

// Map changes each training pair, and drops it if a side becomes empty.
func (c Corpus) Map(change func(corpus.Pair) corpus.Pair, values ...any) Corpus {
	return c.Then(mapping{change, stage.NewFunc("mapping", change, values...), false})
}

// MapAll also changes the dev and test sets, as a transliteration must.
func (c Corpus) MapAll(change func(corpus.Pair) corpus.Pair, values ...any) Corpus {
	return c.Then(mapping{change, stage.NewFunc("mapping", change, values...), true})
}

type filter struct {
	keep func(corpus.Pair) bool
	code *stage.Func
}

func (filter) String() string               { return "filtered" }
func (filter) Needs(*Lab) []Stage           { return nil }
func (f filter) Settings(*Lab) (any, error) { return map[string]any{"filter": f.code}, nil }

func (f filter) Apply(lab *Lab, before Corpus, r *stage.Record) (Splits, error) {
	splits, err := before.Splits(lab)
	splits.Train = dropping(splits.Train, func(p corpus.Pair) bool { return !f.keep(p) }, r, "filtered")
	return splits, err
}

type mapping struct {
	change func(corpus.Pair) corpus.Pair
	code   *stage.Func
	all    bool
}

func (mapping) String() string     { return "mapped" }
func (mapping) Needs(*Lab) []Stage { return nil }

func (m mapping) Settings(*Lab) (any, error) {
	return map[string]any{"mapping": m.code, "dev_and_test": m.all}, nil
}

func (m mapping) Apply(lab *Lab, before Corpus, r *stage.Record) (Splits, error) {
	change := func(p corpus.Pair) corpus.Pair {
		p = m.change(p)
		return corpus.Pair{Source: corpus.Clean(p.Source), Target: corpus.Clean(p.Target)}
	}
	empty := func(p corpus.Pair) bool { return p.Source == "" || p.Target == "" }
	splits, err := before.Splits(lab)
	splits.Train = dropping(corpus.Map(splits.Train, change), empty, r, "filtered")
	for _, set := range []corpus.Corpus{splits.Dev, splits.Test} {
		for i := 0; m.all && i < len(set); i++ {
			set[i] = change(set[i])
		}
		if at := slices.IndexFunc(set, empty); m.all && at >= 0 {
			return splits, fmt.Errorf("the mapping leaves a side of dev or test pair %d empty; those sets must keep every pair", at+1)
		}
	}
	return splits, err
}
