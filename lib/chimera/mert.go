package chimera

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/score"
	"gonum.org/v1/gonum/floats"
)

// Tuning is the effort that MERT makes.
type Tuning struct {
	Iterations int `json:"iterations"` // of decoding the dev set, at most
	NBest      int `json:"n_best"`
	Restarts   int `json:"restarts"` // from random weights, in each iteration
}

// Tune sets the weights by minimum error rate training (Och 2003): decode the dev set, find the weights that pick the
// best from all candidates so far, and repeat. It keeps the iteration that decoded best, and tells onIteration each one's BLEU.
func (s *System) Tune(ctx context.Context, dev corpus.Corpus, t Tuning, seed uint64, onIteration func(bleu float64)) error {
	lists, seen := make([]list, len(dev)), map[string]bool{}
	random := rand.New(rand.NewPCG(seed, 0))
	kept, keptBLEU := s.Weights, -1.0
	for iteration := 1; ; iteration++ {
		found, err := s.Translate(ctx, dev.Sources(), t.NBest)
		if err != nil {
			return err
		}
		var total score.Counts
		known := len(seen)
		for i, candidates := range found {
			count := score.Counter(dev[i].Target)
			total.Add(new(count(candidates[0].Text)), 1)
			for _, c := range candidates {
				if key := fmt.Sprintf("%d %s %.4f", i, c.Text, c.Features); !seen[key] {
					seen[key] = true
					lists[i].add(c.Features, count(c.Text))
				}
			}
			lists[i].sort()
		}
		if onIteration(total.BLEU()); total.BLEU() > keptBLEU {
			kept, keptBLEU = s.Weights, total.BLEU()
		}
		if iteration >= t.Iterations || len(seen) == known {
			break
		}
		next, err := optimise(ctx, lists, s.Weights, t.Restarts, random)
		if err != nil {
			return err
		}
		if floats.EqualApprox(next, s.Weights, 1e-5) {
			break
		}
		s.Weights = next
	}
	s.Weights = kept
	return nil
}

// A peak is weights that no change of one can improve.
type peak struct {
	weights Weights
	bleu    float64
}

// optimise climbs from the given weights and from random ones, since BLEU has many peaks.
func optimise(ctx context.Context, lists []list, from Weights, restarts int, random *rand.Rand) (Weights, error) {
	starts := []Weights{slices.Clone(from)}
	for range restarts {
		w := slices.Clone(from)
		for f := copied + 1; f < len(w); f++ {
			w[f] = 2*random.Float64() - 1
		}
		starts = append(starts, w)
	}
	peaks, err := inParallel(ctx, starts, func(w Weights) peak { return climb(lists, w) })
	if err != nil {
		return nil, err
	}
	best := slices.MaxFunc(peaks, func(a, b peak) int { return cmp.Compare(a.bleu, b.bleu) }).weights
	floats.Scale(1/floats.Norm(best[copied+1:], 1), best[copied+1:]) // only their proportions matter
	return best, nil
}

// climb improves one weight after another until BLEU stays. It changes w.
func climb(lists []list, w Weights) peak {
	scores := make([][]float64, len(lists))
	var total score.Counts
	for i, l := range lists {
		scores[i] = make([]float64, len(l.counts))
		for f, values := range l.features {
			floats.AddScaled(scores[i], w[f], values)
		}
		total.Add(&l.counts[floats.MaxIdx(scores[i])], 1)
	}
	const leastGain = 0.001 // in BLEU, of a turn through all the weights
	bleu := total.BLEU()
	for before := -1.0; bleu > before+leastGain; {
		before = bleu
		for f := copied + 1; f < len(w); f++ {
			if step, reached := lineSearch(lists, scores, f); reached > bleu {
				w[f], bleu = w[f]+step, reached
				for i, l := range lists {
					floats.AddScaled(scores[i], step, l.features[f])
				}
			}
		}
	}
	return peak{w, bleu}
}
