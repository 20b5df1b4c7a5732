package score

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// Resamples is the number of test sets that the bootstrap draws.
const Resamples = 1000

// bootstrapSeed is fixed, so that the same translations always get the same verdict. It also pairs the draws:
// all that is measured on one test set is measured on the same resamples.
const bootstrapSeed = 12345

// A Sampled is a number measured on a test set, and again on each resample of its sentences.
type Sampled struct {
	Value float64
	Draws []float64
}

// Resample is [Scorer.Resample] for one reference.
func (m Metric) Resample(refs []string, systems ...[]string) ([]Sampled, error) {
	return m.Against(refs).Resample(systems...)
}

// Resample scores each system's translations of the test set.
func (s Scorer) Resample(systems ...[]string) ([]Sampled, error) {
	if len(systems) == 0 {
		return nil, errors.New("nothing to score; give at least one system's translations")
	}
	for k, hyps := range systems {
		if err := s.checkAligned(hyps); err != nil {
			return nil, fmt.Errorf("system %d: %w", k+1, err)
		}
	}
	tables := s.tabulate(systems...)
	return resample(len(systems[0]), len(systems), func(k int, drawn []int) float64 { return s.metric.score(tables[k].sum(drawn)) }), nil
}

// Ratio is the sum of one count over the sum of another, such as tokens over words. Each has an entry a sentence.
func Ratio(above, below []int) Sampled {
	return resample(len(above), 1, func(_ int, drawn []int) float64 {
		a, b := 0, 0
		for i, times := range drawn {
			a, b = a+times*above[i], b+times*below[i]
		}
		return float64(a) / float64(b)
	})[0]
}

// resample measures several things. measure is told how often each sentence was drawn.
func resample(sentences, things int, measure func(thing int, drawn []int) float64) []Sampled {
	random := rand.New(rand.NewPCG(bootstrapSeed, 0))
	results, drawn := make([]Sampled, things), slices.Repeat([]int{1}, sentences)
	for k := range results {
		results[k].Value = measure(k, drawn)
	}
	for range Resamples {
		clear(drawn)
		for range drawn {
			drawn[random.IntN(len(drawn))]++
		}
		for k := range results {
			results[k].Draws = append(results[k].Draws, measure(k, drawn))
		}
	}
	return results
}

// Combine applies f to the values, and to the draws of each resample.
func Combine(f func(values ...float64) float64, parts ...Sampled) Sampled {
	apply := func(pick func(Sampled) float64) float64 {
		values := make([]float64, len(parts))
		for k, part := range parts {
			values[k] = pick(part)
		}
		return f(values...)
	}
	s := Sampled{Value: apply(func(part Sampled) float64 { return part.Value })}
	for i := range Resamples {
		s.Draws = append(s.Draws, apply(func(part Sampled) float64 { return part.Draws[i] }))
	}
	return s
}

// Minus is the difference between two measurements.
func (s Sampled) Minus(other Sampled) Sampled {
	return Combine(func(x ...float64) float64 { return x[0] - x[1] }, s, other)
}

// Interval returns the range of the middle 95% of the draws.
func (s Sampled) Interval() (low, high float64) {
	sorted := slices.Sorted(slices.Values(s.Draws))
	tail := len(sorted) / 40
	return sorted[tail], sorted[len(sorted)-1-tail]
}

// P returns the shares of the draws that are not above 0, and not below 0. The first is small if s is surely positive.
func (s Sampled) P() (notAbove, notBelow float64) {
	for _, x := range s.Draws {
		if !(x > 0) {
			notAbove++
		}
		if !(x < 0) {
			notBelow++
		}
	}
	return notAbove / Resamples, notBelow / Resamples
}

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

// Bootstrap is [Scorer.Bootstrap] for one reference.
func (m Metric) Bootstrap(refs []string, systems ...[]string) ([]Estimate, error) {
	return m.Against(refs).Bootstrap(systems...)
}

// Bootstrap compares each system's translations of the test set with the first
// system's, by paired bootstrap resampling (Koehn 2004). A tie counts against
// both directions, so identical translations have P = PWorse = 1.
func (s Scorer) Bootstrap(systems ...[]string) ([]Estimate, error) {
	scores, err := s.Resample(systems...)
	if err != nil {
		return nil, err
	}
	estimates := make([]Estimate, len(systems))
	for k, system := range scores {
		e, delta := &estimates[k], system.Minus(scores[0])
		e.Score = system.Value
		e.Low, e.High = system.Interval()
		e.DeltaLow, e.DeltaHigh = delta.Interval()
		e.P, e.PWorse = delta.P()
	}
	estimates[0].P, estimates[0].PWorse = math.NaN(), math.NaN()
	return estimates, nil
}
