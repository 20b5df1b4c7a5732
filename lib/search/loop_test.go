package search

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// lists searches with the beams of beam.go, or with the loop on whichever backend the tests use.
func lists(t *testing.T, inALoop bool, o Options, sources []transformer.Sentence, models ...transformer.Trained) [][]Hypothesis {
	t.Helper()
	b := must(backend.New("go"))
	if inALoop {
		b = must(backend.Open())
	}
	s := must(NewEnsemble(b, models, o))
	defer s.Close()
	if plain, ok := s.runner.(*stepwise); ok && inALoop {
		b.Megabytes = 16 // for small batches
		s.runner = newLooped(b, plain.ensemble, o)
		s.runner.setWeights(s.uploaded)
	}
	if l, ok := s.runner.(*looped); ok {
		l.shortest = 32
	}
	return must(s.SearchNBest(t.Context(), sources))
}

func sameLists(a, b []Hypothesis) bool {
	return slices.EqualFunc(a, b, func(g, h Hypothesis) bool { return same(g, h) && math.Abs(g.Score-h.Score) < 2e-3 })
}

// other is a model of another size and layout, with the same vocabulary.
func other(vocab int) transformer.Trained {
	c := transformer.Config{Vocab: vocab, Layers: 2, Width: 24, FeedForward: 16, Heads: 3,
		Variant: transformer.Variant{Marian: true, Activation: "swish", DecoderLayers: 1}}
	return transformer.Trained{Config: c, Weights: c.Init(2)}
}

func TestTheLoopEqualsThePlainSearch(t *testing.T) {
	m := model(150)
	for _, c := range []struct {
		Options
		sentences, longest int
		models             []transformer.Trained
	}{
		{Options{Beam: 1, Extra: 12}, 40, 12, []transformer.Trained{m}},
		{Options{Beam: 1, Extra: 12, Sample: 3}, 40, 12, []transformer.Trained{m}},
		{Options{Beam: 4, Alpha: 1, Extra: 40}, 70, 34, []transformer.Trained{m}}, // with stragglers, and caches that are outgrown
		{Options{Beam: 4, Alpha: 2, Extra: 12, NBest: 3, Lookahead: 2}, 20, 12, []transformer.Trained{m}},
		{Options{Beam: 3, Alpha: 0.6, Extra: 2, NBest: 3}, 10, 8, []transformer.Trained{m, other(150)}},
		{Options{Beam: 8, Alpha: 1, Extra: 2, NBest: 8}, 10, 3, []transformer.Trained{model(5)}}, // fewer tokens than hypotheses
	} {
		if c.sentences > 40 && must(backend.Open()).CompilesQuickly() {
			continue // its sort is slow
		}
		sources := sentences(c.sentences, c.longest, c.models[0].Config.Vocab)
		want := lists(t, false, c.Options, sources, c.models...)
		for i, got := range lists(t, true, c.Options, sources, c.models...) {
			if !sameLists(got, want[i]) {
				t.Errorf("%+v, source %v:\n got %v\nwant %v", c.Options, sources[i], got, want[i])
			}
		}
	}
}

func TestOnXLAABatchIsOneExecutionAndSearchersShareItsGraph(t *testing.T) {
	b, m, o := must(backend.Open()), model(150), Options{Beam: 4, Alpha: 1, Extra: 5}
	if b.CompilesQuickly() {
		t.Skip("set GOMLX_BACKEND=xla:cpu")
	}
	search(t, b, m, o, sentences(20, 20, 150))
	o.Alpha = 0.5
	search(t, b, m, o, sentences(9, 5, 150))
	if b.Executions() != 2 || b.Compilations() != 1 {
		t.Errorf("two batches took %d executions and %d compilations", b.Executions(), b.Compilations())
	}
}

func TestAnEnsembleAveragesProbabilities(t *testing.T) {
	a, b, o, sources := model(150), other(150), Options{Beam: 3, Alpha: 1, Extra: 6}, sentences(6, 8, 150)
	first, second := uncached(t, a), uncached(t, b)
	mean := func(source, prefix transformer.Sentence) []float32 {
		logProbs := first(source, prefix)
		for id, x := range second(source, prefix) {
			logProbs[id] = float32(math.Log((math.Exp(float64(logProbs[id])) + math.Exp(float64(x))) / 2))
		}
		return logProbs
	}
	for i, got := range lists(t, false, o, sources, a, b) {
		if want := plainSearch(mean, sources[i], o, 6); !same(got[0], want) {
			t.Errorf("source %v:\n got %v\nwant %v", sources[i], got[0], want)
		}
	}
	if !slices.EqualFunc(lists(t, false, o, sources, a, a), lists(t, false, o, sources, a), sameLists) {
		t.Error("a model with itself is not that model")
	}
	if _, err := NewEnsemble(must(backend.New("go")), []transformer.Trained{a, model(5)}, o); err == nil {
		t.Error("two vocabularies are accepted")
	}
}

func TestNBestListsAreDistinctAndStartWithTheBest(t *testing.T) {
	m, o, sources := model(150), Options{Beam: 4, Alpha: 1, Extra: 12}, sentences(20, 10, 150)
	best, full := lists(t, false, o, sources, m), 0
	o.NBest = 4
	for i, list := range lists(t, false, o, sources, m) {
		seen := map[string]bool{}
		for j, h := range list {
			if seen[fmt.Sprint(h.IDs)] || h.Score > list[max(j-1, 0)].Score || math.Abs(h.Score*LengthPenalty(len(h.IDs), 1)-h.LogProb) > 1e-6 {
				t.Errorf("hypothesis %d is out of place in %v", j, list)
			}
			seen[fmt.Sprint(h.IDs)] = true
		}
		if full += len(list) / 4; !same(list[0], best[i][0]) {
			t.Errorf("%v starts with another than %v", list, best[i])
		}
	}
	if full < 10 {
		t.Errorf("only %d lists are full", full)
	}
}

func TestLookaheadEndsASearchThatCouldWinOnlyFarAhead(t *testing.T) {
	for lookahead, want := range map[int]bool{0: false, 3: true, 20: false} {
		b := newBeam(Options{Beam: 2, Alpha: 1, Extra: 50, Lookahead: lookahead}, 5)
		// The finished one scores -1. The other needs a penalty of 2, which 7 tokens have.
		if b.advance([]candidate{{0, 1, -1}, {0, 7, -2}}); b.done != want {
			t.Errorf("with a lookahead of %d, done is %v", lookahead, b.done)
		}
	}
}
