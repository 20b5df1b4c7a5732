package experiment

import (
	"cmp"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// Avoiding leaves out the training pairs that hold a dev or test sentence of another corpus.
// Languages from one source are split together, and do not need it.
func (c Corpus) Avoiding(other Corpus) Corpus { return c.Then(avoid{other: other}) }

// Without is Avoiding for all of another corpus's sentences, its training pairs' too.
func (c Corpus) Without(other Corpus) Corpus { return c.Then(avoid{other, true}) }

type avoid struct {
	other Corpus
	all   bool
}

func (avoid) isSymmetric()                 {}
func (a avoid) Needs(*Lab) []Stage         { return []Stage{a.other} }
func (a avoid) Settings(*Lab) (any, error) { return map[string]any{"training_pairs": a.all}, nil }

func (a avoid) String() string {
	if a.all {
		return "without " + a.other.Direction()
	}
	return ""
}

func (a avoid) Apply(lab *Lab, before Corpus, r *stage.Record) (Splits, error) {
	splits, err := before.Splits(lab)
	other, otherErr := a.other.Splits(lab)
	held := corpus.SetOf(other.Dev, other.Test)
	if err = cmp.Or(err, otherErr); err == nil && a.all {
		err = other.Train.Each(held.Add)
	}
	shares := held.Shares
	if before.Files != nil || a.other.Files != nil { // in a user's text a sentence can also lie within a longer line
		within := corpus.NewHeldOut(other.Dev, other.Test)
		shares = func(p corpus.Pair) bool { return within.Shares(p) || a.all && held.Shares(p) }
	}
	splits.Train = dropping(splits.Train, shares, r, "removed")
	if err == nil && before.Files != nil && before.Files.Dev == "" {
		return devApartFrom(other.Test, splits, lab.Stream(before, Train).Keep(func(p corpus.Pair) bool { return !shares(p) }))
	}
	return splits, err
}

// devApartFrom takes a test set's sentences out of a dev set that was held out. Both are chosen by one hash, so a parent
// that includes its child's text would otherwise validate on the child's test set. If too few are left, it holds out
// more of the spare pairs.
func devApartFrom(test corpus.Corpus, s Splits, spare corpus.Stream[corpus.Pair]) (Splits, error) {
	size := len(s.Dev)
	if s.Dev = slices.DeleteFunc(s.Dev, corpus.NewHeldOut(test).Shares); len(s.Dev) >= leastHeldOut {
		return s, nil
	}
	more, err := corpus.ChooseHeldOut(spare, size-len(s.Dev))
	held := corpus.NewHeldOut(more)
	s.Dev, s.Train = append(s.Dev, more...), s.Train.Keep(func(p corpus.Pair) bool { return !held.Shares(p) })
	return s, err
}

// dropping leaves some items out of a stream that is read once, and counts them in a record.
func dropping[T any](s corpus.Stream[T], drops func(T) bool, r *stage.Record, count string) corpus.Stream[T] {
	return s.Keep(func(item T) bool {
		if drops(item) {
			r.Counts[count]++
			return false
		}
		return true
	})
}
