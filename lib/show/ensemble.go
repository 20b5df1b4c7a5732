package show

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// Ensembles is a table that tests the ensemble of each model, from the lab's seeds, against its best member on the dev set.
func Ensembles(name string, models ...experiment.Model) experiment.View {
	return view{func(lab *experiment.Lab) (stages []experiment.Stage) {
		for _, m := range models {
			stages = append(stages, evaluate.EnsembleGain(lab, m).Needs(lab)...)
		}
		return stages
	}, func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: "An ensemble of seeds against its best member",
			Header: []string{"Model", "Members", "Ensemble", "Gain", "95% interval", "Verdict", "chrF gain"}}
		var metric unit
		for _, m := range models {
			claim := evaluate.EnsembleGain(lab, m)
			gain, err := claim.Test(lab)
			if err = cmp.Or(err, metric.add(m.Label(), gain.Metric)); err != nil {
				return nil, err
			}
			var scores []string
			for _, measure := range claim.Measures {
				e, err := evaluate.Value(measure, 1).Test(lab)
				if err != nil {
					return nil, err
				}
				scores = append(scores, twoPlaces(e.Mean().Value))
			}
			table.Rows = append(table.Rows, []string{m.Label(), strings.Join(scores[1:], ", "), scores[0],
				twoPlaces(gain.Mean().Value), span(gain.Mean().Interval()), string(gain.Verdict()), twoPlaces(gain.ChrF)})
		}
		table.Caption = fmt.Sprintf("%s on the dev set. Scale %s, with a member for each seed from %d on, parents included. "+
			"The best member is chosen again in each of %d paired resamples.", metric, lab.Scale.Name, lab.Seed, score.Resamples)
		return table, nil
	}}.atLeastOne(len(models), "model")
}
