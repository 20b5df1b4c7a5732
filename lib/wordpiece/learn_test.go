package wordpiece

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func TestLearnEqualsBuildOnTheDrawnPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 0))
	parent, child := make(corpus.Corpus, 200), make(corpus.Corpus, 40)
	for _, c := range []corpus.Corpus{parent, child} {
		for i := range c {
			c[i] = corpus.Pair{Source: randomText(random, "ab\u0301c ", 30), Target: randomText(random, "xyz ", 30)}
		}
	}
	for _, rule := range []Rule{Tensor2Tensor, KeepMarks} {
		for _, take := range [][2]int{{40, 40}, {200, 40}, {200, 0}} {
			drawn := slices.Concat(parent.Sample(take[0], 3), child.Sample(take[1], 3))
			want := buildBy(rule, slices.Concat(drawn.Sources(), drawn.Targets()), 150)
			got, err := Learn(150, 3, rule, Sample{corpus.StreamOf(parent), 200, take[0]}, Sample{corpus.StreamOf(child), 40, take[1]})
			if err != nil || got.Hash() != want.Hash() {
				t.Errorf("%s, taking %v: another vocabulary (%v)", rule, take, err)
			}
		}
	}
	if Balanced(150, 3, parent, child).Hash() != FromCorpora(150, BalancedSample(3, parent, child)...).Hash() {
		t.Error("Balanced does not learn from BalancedSample")
	}
}

func TestLearnReportsAFailedRead(t *testing.T) {
	failure := errors.New("unreadable")
	whole := Sample{Pairs: func(func(corpus.Pair) error) error { return failure }}
	if _, err := Learn(100, 1, KeepMarks, whole); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}
