package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// A Measure is a number that comes from stages: an Output's score, or TokensPerWord.
type Measure interface {
	experiment.Needer
	measure(lab *experiment.Lab, metric score.Metric, seed int) (Score, error)
}

func (o Output) measure(lab *experiment.Lab, metric score.Metric, seed int) (Score, error) {
	if o = o.reseeded(seed); o.Err != nil {
		return Score{}, o.Err
	}
	key, err := lab.Key(o.Of)
	if o.Metric = &metric; err != nil {
		return Score{}, err
	}
	// A study asks for its first system again with each of the others.
	return experiment.Remember(lab, scored{key, o.Domain, o.Quotes, metric}, func() (Score, error) {
		row, err := Load(lab, o)
		if err != nil {
			return Score{}, err
		}
		scores, err := row.Scores(false)
		if err != nil {
			return Score{}, err
		}
		return scores[0], nil
	})
}

// scored is all that an output's score depends on.
type scored struct {
	key, domain string
	quotes      bool
	metric      score.Metric
}

// A Claim is that some function of measures is above zero.
type Claim struct {
	Effect   func(values ...float64) float64
	Measures []Measure
	Paired   bool // its outputs must be of one test set
	Seeds    int  // over which its models are repeated; 0 is the scale's number
}

// Gain claims that one measure is higher than another.
func Gain(higher, lower Measure, seeds int) Claim {
	return Claim{func(x ...float64) float64 { return x[0] - x[1] }, []Measure{higher, lower}, true, seeds}
}

// Value claims only that a measure is positive, and so serves to take it over seeds.
func Value(m Measure, seeds int) Claim {
	return Claim{func(x ...float64) float64 { return x[0] }, []Measure{m}, true, seeds}
}

// Seeds returns n, or for 0 the scale's number.
func Seeds(lab *experiment.Lab, n int) int { return cmp.Or(n, lab.Scale.Seeds) }

func (c Claim) outputs() (outputs []Output) {
	for _, m := range c.Measures {
		if o, ok := m.(interface{ output() Output }); ok {
			outputs = append(outputs, o.output())
		}
	}
	return outputs
}

// Needs returns what the measures need, for every seed.
func (c Claim) Needs(lab *experiment.Lab) (stages []experiment.Stage) {
	for _, m := range c.Measures {
		if m != nil { // Test reports it
			stages = append(stages, m.Needs(lab)...)
		}
	}
	for seed := 1; seed < Seeds(lab, c.Seeds); seed++ {
		for _, o := range c.outputs() {
			stages = append(stages, o.reseeded(seed).Needs(lab)...)
		}
	}
	return stages
}

// Test measures the claim's effect. One metric scores all its outputs.
func (c Claim) Test(lab *experiment.Lab) (e Effect, err error) {
	seeds, outputs := Seeds(lab, c.Seeds), c.outputs()
	switch {
	case c.Effect == nil || len(c.Measures) == 0 || slices.Contains(c.Measures, nil):
		return e, errors.New("a claim needs an effect and its measures")
	case seeds < 1:
		return e, fmt.Errorf("%d seeds are too few: give at least 1, or 0 for the lab's number", seeds)
	case c.Paired && outputs != nil && len(outputs) < len(c.Measures):
		return e, errors.New("a translation's score cannot be compared with tokens per word")
	}
	if outputs != nil {
		if c.Paired {
			_, err = Load(lab, outputs...)
		}
		if err == nil {
			e.Metric, err = metricOf(lab, outputs)
		}
	}
	for seed := 0; seed < seeds && err == nil; seed++ {
		values, chrF := make([]score.Sampled, len(c.Measures)), make([]float64, len(c.Measures))
		for i, m := range c.Measures {
			s, err := m.measure(lab, e.Metric, seed)
			if err != nil {
				return e, err
			}
			values[i], chrF[i] = s.Sampled, s.ChrF
		}
		e.Seeds, e.ChrF = append(e.Seeds, score.Combine(c.Effect, values...)), e.ChrF+c.Effect(chrF...)/float64(seeds)
	}
	return e, err
}

// An Effect is what came of a claim.
type Effect struct {
	Metric score.Metric
	Seeds  []score.Sampled
	ChrF   float64 // the mean effect if chrF is the metric; NaN if the measures are not translations
}

// Mean is over the seeds, for each resample.
func (e Effect) Mean() score.Sampled {
	return score.Combine(func(values ...float64) (mean float64) {
		for _, x := range values {
			mean += x / float64(len(values))
		}
		return mean
	}, e.Seeds...)
}

// Range is that of the seeds' values.
func (e Effect) Range() (low, high float64) {
	byValue := func(a, b score.Sampled) int { return cmp.Compare(a.Value, b.Value) }
	return slices.MinFunc(e.Seeds, byValue).Value, slices.MaxFunc(e.Seeds, byValue).Value
}

// A Verdict is the judgement of a claim.
type Verdict string

// A claim is Mixed if BLEU would decide it and chrF points the other way.
const (
	Holds          Verdict = "holds"
	Fails          Verdict = "does not hold"
	Mixed          Verdict = "mixed"
	NotSignificant Verdict = "not significant"
)

// Verdict needs the 95% interval of the mean, as it is printed, and every seed to lie on one side of zero.
func (e Effect) Verdict() Verdict {
	printed := func(x float64) float64 { return math.Round(100 * x) }
	low, high := e.Mean().Interval()
	worst, best := e.Range()
	above, below := printed(low) > 0 && worst > 0, printed(high) < 0 && best < 0
	switch {
	case above && printed(e.ChrF) < 0, below && printed(e.ChrF) > 0:
		return Mixed
	case above:
		return Holds
	case below:
		return Fails
	}
	return NotSignificant
}
