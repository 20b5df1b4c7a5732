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
}

// Claims describes a claim whose effect is any function of some measures.
func Claims(text string, effect func(values ...float64) float64, measures ...Measure) Claim {
	return Claim{text, effect, measures}
}

// Above claims that one measure is higher than another.
func Above(text string, higher, lower Measure) Claim {
	return Claims(text, func(x ...float64) float64 { return x[0] - x[1] }, higher, lower)
}

// Gains claims that a row's last system beats its first.
func Gains(text string, r Row) Claim { return Above(text, r.Last(), r.First()) }

// Needs returns what the measures need.
func (c Claim) Needs() []experiment.Stage { return needs(c.measures) }

// Verdicts is a table that tests claims.
func Verdicts(name string, claims ...Claim) experiment.View {
	return view{needs(claims), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: "The claims", Header: []string{"Claim", "Effect", "95% interval", "Verdict"},
			Caption: fmt.Sprintf("Scale %s, seed %d. An effect is in BLEU unless its claim says otherwise. A claim holds if its effect is above 0 "+
				"in over 95%% of %d paired resamples, which allow for the choice of sentences but not of the seed.", lab.Scale.Name, lab.Seed, score.Resamples)}
		for _, c := range claims {
			values := make([]score.Sampled, len(c.measures))
			for i, m := range c.measures {
				var err error
				if values[i], err = m.measure(lab); err != nil {
					return nil, err
				}
			}
			effect := score.Combine(c.effect, values...)
			table.Rows = append(table.Rows, []string{c.text, twoPlaces(effect.Value), span(effect.Interval()), verdict(effect)})
		}
		return table, nil
	}}
}

// verdict judges the claim that an effect is above zero, from one seed or several. These must agree in direction.
func verdict(seeds ...score.Sampled) string {
	notAbove, notBelow := mean(seeds).P()
	switch low, high := extremes(seeds); {
	case notAbove < level && low > 0:
		return "holds"
	case notBelow < level && high < 0:
		return "does not hold"
	}
	return "not significant"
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

// Seeds trains each row's first and last system from n seeds, parents included, and tests the last's gain.
func Seeds(name string, n int, rows ...Row) experiment.View {
	rerun := func(r Row, seed int) Row {
		return Side(r.Label, r.First().reseeded(uint64(seed)), r.Last().reseeded(uint64(seed)))
	}
	var all []Row
	for seed := range n {
		for _, r := range rows {
			all = append(all, rerun(r, seed))
		}
	}
	return view{needs(all), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: fmt.Sprintf("BLEU over %d seeds", n),
			Header: []string{"", "", "Mean", "Range", "95% interval of the mean", "Verdict"},
			Caption: fmt.Sprintf("Scale %s, seeds %d to %d, which set the first weights, the batches and the dropout of every model. "+
				"A gain holds if it is above 0 for every seed, and its mean is in over 95%% of %d paired resamples.",
				lab.Scale.Name, lab.Seed, lab.Seed+uint64(n)-1, score.Resamples)}
		for _, r := range rows {
			var first, last, gains []score.Sampled
			for seed := range n {
				gain, a, b, err := rerun(r, seed).gain(lab)
				if err != nil {
					return nil, err
				}
				first, last, gains = append(first, a), append(last, b), append(gains, gain)
			}
			line := func(label, system string, seeds []score.Sampled, verdict string) []string {
				return []string{label, system, twoPlaces(mean(seeds).Value), span(extremes(seeds)), span(mean(seeds).Interval()), verdict}
			}
			table.Rows = append(table.Rows, line(fmt.Sprintf("%s, %s set", r.Label, r.First().Of.Part), r.First().Name, first, ""),
				line("", r.Last().Name, last, ""), line("", "Gain", gains, verdict(gains...)))
		}
		return table, nil
	}}
}
