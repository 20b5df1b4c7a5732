package score

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// Resamples is the number of test sets that Bootstrap draws.
const Resamples = 1000

// bootstrapSeed is fixed, so that the same translations always get the same verdict.
const bootstrapSeed = 12345

// An Estimate is a system's score, with its uncertainty and its standing against
// the first system. For the first system itself, P and PWorse are NaN and the
// difference is 0.
type Estimate struct {
	Score     float64 // on the whole test set
	Low, High float64 // the 95% interval of Score
	P         float64 // the share of resamples in which it does not beat the first: small if it is better

	DeltaLow, DeltaHigh float64 // the 95% interval of its score minus the first's
	PWorse              float64 // the share in which it does not lose to the first: small if it is worse
}

// Bootstrap compares each system's translations of a test set with the first
// system's, by paired bootstrap resampling (Koehn 2004). All systems are scored
// on the same resamples. A tie counts against both directions, so identical
// translations have P = PWorse = 1.
func (m Metric) Bootstrap(refs []string, systems ...[]string) ([]Estimate, error) {
	if len(systems) == 0 {
		return nil, errors.New("nothing to score; give at least one system's translations")
	}
	for k, hyps := range systems {
		if err := checkAligned(hyps, refs); err != nil {
			return nil, fmt.Errorf("system %d: %w", k+1, err)
		}
	}
	tables := m.tabulate(refs, systems...)
	resampled := m.resample(tables, len(refs))
	estimates := make([]Estimate, len(systems))
	for k, scores := range resampled {
		deltas := make([]float64, Resamples)
		notBetter, notWorse := 0, 0
		for i := range deltas {
			deltas[i] = scores[i] - resampled[0][i]
			if deltas[i] <= 0 {
				notBetter++
			}
			if deltas[i] >= 0 {
				notWorse++
			}
		}
		e := &estimates[k]
		e.Score = m.scoreWhole(&tables[k])
		e.Low, e.High = interval(scores)
		e.DeltaLow, e.DeltaHigh = interval(deltas)
		e.P, e.PWorse = float64(notBetter)/Resamples, float64(notWorse)/Resamples
	}
	estimates[0].P, estimates[0].PWorse = math.NaN(), math.NaN()
	return estimates, nil
}

// resample returns each system's score on each resample of the sentences.
func (m Metric) resample(systems []table, sentences int) [][]float64 {
	random := rand.New(rand.NewPCG(bootstrapSeed, 0))
	scores := make([][]float64, len(systems))
	drawn := make([]int, sentences) // how often each sentence is in the resample
	for range Resamples {
		clear(drawn)
		for range drawn {
			drawn[random.IntN(len(drawn))]++
		}
		for k := range systems {
			scores[k] = append(scores[k], m.score(systems[k].sum(drawn)))
		}
	}
	return scores
}

// interval returns the range of the middle 95% of values.
func interval(values []float64) (low, high float64) {
	sorted := slices.Sorted(slices.Values(values))
	tail := len(sorted) / 40
	return sorted[tail], sorted[len(sorted)-1-tail]
}
