package show

import (
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// A Measure is a number that comes from stages: a System's BLEU, or PiecesPerWord.
type Measure interface {
	experiment.Needer
	measure(lab *experiment.Lab) (score.Sampled, error)
}

// A Claim is a statement that holds if its effect is above zero.
type Claim struct {
	text     string
	effect   func(values ...float64) float64
	measures []Measure
	seeds    int
}

// Claims describes a claim whose effect is any function of some measures.
func Claims(text string, effect func(values ...float64) float64, measures ...Measure) Claim {
	return Claim{text, effect, measures, 1}
}

// Above claims that one measure is higher than another.
func Above(text string, higher, lower Measure) Claim {
	return Claims(text, func(x ...float64) float64 { return x[0] - x[1] }, higher, lower)
}

// Gains claims that a row's last system beats its first.
func Gains(text string, r Row) Claim { return Above(text, r.Last(), r.First()) }

// Over tests the claim on several seeds, which must agree in direction.
func (c Claim) Over(seeds int) Claim { c.seeds = seeds; return c }

func (c Claim) measuresOf(seed int) []Measure {
	measures := slices.Clone(c.measures)
	for i, m := range measures {
		if s, trained := m.(System); trained {
			measures[i] = s.reseeded(uint64(seed))
		}
	}
	return measures
}

// Needs returns what the measures need.
func (c Claim) Needs() (stages []experiment.Stage) {
	for seed := range c.seeds {
		stages = append(stages, needs(c.measuresOf(seed))...)
	}
	return stages
}

// effects returns the effect for each seed.
func (c Claim) effects(lab *experiment.Lab) (effects []score.Sampled, err error) {
	for seed := range c.seeds {
		values := make([]score.Sampled, len(c.measures))
		for i, m := range c.measuresOf(seed) {
			if values[i], err = m.measure(lab); err != nil {
				return nil, err
			}
		}
		effects = append(effects, score.Combine(c.effect, values...))
	}
	return effects, nil
}

// Verdicts is a table that tests claims.
func Verdicts(name string, claims ...Claim) experiment.View {
	return view{needs(claims), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: "The claims", Header: []string{"Claim", "Effect", "95% interval", "Verdict"},
			Caption: fmt.Sprintf("Scale %s, seed %d. An effect is in BLEU unless its claim says otherwise. A claim holds if its effect is %s",
				lab.Scale.Name, lab.Seed, oneSeedRule)}
		for _, c := range claims {
			effects, err := c.effects(lab)
			if err != nil {
				return nil, err
			}
			if c.seeds > 1 {
				table.Caption = "An effect is the mean gain in BLEU. " + seedsCaption(lab, c.seeds)
			}
			table.Rows = append(table.Rows, []string{c.text, twoPlaces(mean(effects).Value), span(mean(effects).Interval()), verdict(effects...)})
		}
		return table, nil
	}}
}

const holds, fails, unclear = "holds", "does not hold", "not significant"

// oneSeedRule ends a caption with what verdict asks of a single seed.
var oneSeedRule = fmt.Sprintf("above 0 in over 95%% of %d paired resamples, which allow for the choice of sentences but not of the seed.", score.Resamples)

// verdict judges the claim that an effect is above zero, from one seed or several. These must agree in direction.
func verdict(seeds ...score.Sampled) string {
	notAbove, notBelow := mean(seeds).P()
	switch low, high := extremes(seeds); {
	case notAbove < level && low > 0:
		return holds
	case notBelow < level && high < 0:
		return fails
	}
	return unclear
}

func mean(seeds []score.Sampled) score.Sampled {
	return score.Combine(func(values ...float64) (mean float64) {
		for _, x := range values {
			mean += x / float64(len(values))
		}
		return mean
	}, seeds...)
}

func extremes(seeds []score.Sampled) (low, high float64) {
	values := make([]float64, len(seeds))
	for i, s := range seeds {
		values[i] = s.Value
	}
	return slices.Min(values), slices.Max(values)
}
