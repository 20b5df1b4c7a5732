package show

import (
	"cmp"
	"fmt"
	"math"

	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// A Claim is a statement that holds if its effect is above zero.
type Claim struct {
	text, otherwise string
	evaluate.Claim
}

// Claims describes a claim whose effect is any function of some measures, such as systems of several rows.
func Claims(text string, effect func(values ...float64) float64, measures ...evaluate.Measure) Claim {
	return Claim{text: text, Claim: evaluate.Claim{Effect: effect, Measures: measures, Seeds: 1}}
}

// Above claims that one measure is higher than another. Two systems must have translated one test set.
func Above(text string, higher, lower evaluate.Measure) Claim {
	return Claim{text: text, Claim: evaluate.Gain(higher, lower, 1)}
}

// Gains claims that a row's last system beats its first.
func Gains(text string, r Row) Claim { return Above(text, r.Last(), r.First()) }

// Otherwise gives a sentence on why the claim may not hold. Verdicts shows it for any verdict but "holds".
func (c Claim) Otherwise(why string) Claim { c.otherwise = why; return c }

// Over tests the claim on several seeds, which must agree in direction.
func (c Claim) Over(seeds int) Claim { c.Seeds = seeds; return c }

// OverSeeds is Over with the lab's number of seeds.
func (c Claim) OverSeeds() Claim { return c.Over(0) }

// Verdicts is a table that tests claims.
func Verdicts(name string, claims ...Claim) experiment.View {
	return view{needs(claims...), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: "The claims", Header: []string{"Claim", "Effect", "95% interval", "Verdict", "In chrF"}}
		seeds, metric := 1, "" // that of the first claim about translations
		var counts []int
		var reasons string
		for _, c := range claims {
			e, err := c.Test(lab)
			if err != nil {
				return nil, fmt.Errorf("the claim %q: %w", c.text, err)
			}
			row := []string{c.text, twoPlaces(e.Mean().Value), span(e.Mean().Interval()), string(e.Verdict()), twoPlaces(e.ChrF)}
			if seeds = max(seeds, len(e.Seeds)); !math.IsNaN(e.ChrF) {
				if metric = cmp.Or(metric, e.Metric.Name()); metric != e.Metric.Name() {
					row[0] += " (in " + e.Metric.Name() + ")"
				}
			}
			if e.Verdict() != evaluate.Holds && c.otherwise != "" {
				reasons += fmt.Sprintf("“%s”: %s\n", c.text, c.otherwise)
			}
			counts = append(counts, len(e.Seeds))
			table.Rows = append(table.Rows, row)
		}
		for i, n := range counts {
			if n < seeds { // the caption would promise more
				table.Rows[i][0] += fmt.Sprintf(" (%d of the %d seeds)", n, seeds)
			}
		}
		if metric == "" {
			dropColumn(&table, 4)
		}
		table.Caption = reasons + fmt.Sprintf("An effect is in %s unless its claim says otherwise. %s", cmp.Or(metric, "tokens per word"), seedsCaption(lab, seeds))
		return table, nil
	}}.atLeastOne(len(claims), "claim")
}

// seedsCaption says what a verdict asks.
func seedsCaption(lab *experiment.Lab, seeds int) string {
	const mixed = "It is mixed if chrF points the other way."
	if seeds == 1 {
		return fmt.Sprintf("Scale %s, seed %d. A gain holds if its 95%% interval is above 0, by %d paired resamples, "+
			"which allow for the choice of sentences but not of the seed. %s", lab.Scale.Name, lab.Seed, score.Resamples, mixed)
	}
	return fmt.Sprintf("Scale %s, seeds %d to %d, which set the initialisation, the batches and the dropout of every model. "+
		"A gain holds if it is above 0 for every seed, and so is the 95%% interval of its mean, by %d paired resamples. %s",
		lab.Scale.Name, lab.Seed, lab.Seed+uint64(seeds)-1, score.Resamples, mixed)
}
