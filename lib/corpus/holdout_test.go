package corpus

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestHoldOutLeaksNothingAndIgnoresOrder(t *testing.T) {
	var c Corpus
	for i := range 500 {
		c = append(c, Pair{fmt.Sprint("lause ", i%300), fmt.Sprint("Sentence ", i%400)}, Pair{fmt.Sprint("same ", i), fmt.Sprint("Same ", i)})
	}
	held, _ := ChooseHeldOut(StreamOf(c), 50)
	again, _ := ChooseHeldOut(StreamOf(c.Sample(len(c), 9)), 50)
	rest := c.Without(SetOf(held))
	if len(held) != 50 || !slices.Equal(held, again) || len(SetOf(held)) != 100 || len(rest) < 800 {
		t.Errorf("held out %d with %d different sentences, and kept %d", len(held), len(SetOf(held)), len(rest))
	}
}

// The reference sorts the whole corpus. Few distinct sentences force further passes.
func TestChooseHeldOutEqualsAGreedyChoiceInHashOrder(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 0))
		c, n := make(Corpus, 6000), 1+r.IntN(300)
		for i := range c {
			c[i] = Pair{fmt.Sprint("lause ", r.IntN(5000)), fmt.Sprint("sentence ", r.IntN(3))}
			if r.IntN(1+int(seed*seed)) == 0 {
				c[i].Target = fmt.Sprint("sentence ", r.IntN(5000))
			}
		}
		all, _ := lowestHashes(StreamOf(c), len(c), func(Pair) bool { return true })
		var want Corpus
		taken := Set{}
		for _, p := range all {
			if len(want) < n && !taken.Shares(p.Pair) {
				want = append(want, p.Pair)
				taken.Add(p.Pair)
			}
		}
		if got, err := ChooseHeldOut(StreamOf(c.Sample(len(c), seed)), n); err != nil || !slices.Equal(got, want) {
			t.Errorf("seed %d: got %d pairs, want %d others: %v", seed, len(got), len(want), err)
		}
	}
}

func TestChooseHeldOutPassesOverWhatCannotBeScored(t *testing.T) {
	c := Corpus{{strings.Repeat("pikk ", 1000), "long"}, {"", "empty"}, {"Sama!", "sama"}, {"tere", "hello"}, {"tere", "hello"}}
	if got, err := ChooseHeldOut(StreamOf(c), 5); err != nil || !slices.Equal(got, c[4:]) {
		t.Errorf("got %.20q, %v", got, err)
	}
}
