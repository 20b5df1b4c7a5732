package search

import (
	"math"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

func TestSamplesFollowTheModelAndIgnoreTheirBatch(t *testing.T) {
	const vocab, draws = 8, 400
	b, m, sources := must(backend.Open()), model(vocab), sentences(20, 6, vocab)
	o := Options{Beam: 1, Extra: 3, Sample: 1}
	together := search(t, b, m, o, sources)
	if alone := search(t, b, m, o, sources[5:6]); !same(alone[0], together[5]) {
		t.Errorf("alone it gives %v, and in a batch %v", alone[0], together[5])
	}

	s, counts := must(New(b, m, o)), make([]float64, vocab)
	defer s.Close()
	for seed := range uint64(draws) {
		s.options.Sample = 1 + seed
		counts[must(s.Search(t.Context(), []transformer.Sentence{sources[0]}))[0].IDs[0]]++
	}
	logProbs := uncached(t, m)(sources[0], nil)
	allowed := 1 - math.Exp(float64(logProbs[0])) - math.Exp(float64(logProbs[1])) // neither padding nor EOS comes first
	for id := 2; id < vocab; id++ {
		if want := draws * math.Exp(float64(logProbs[id])) / allowed; math.Abs(counts[id]-want) > 4*math.Sqrt(want)+1 || counts[0]+counts[1] > 0 {
			t.Errorf("token %d: expected %.0f times, in %v", id, want, counts)
		}
	}
}
