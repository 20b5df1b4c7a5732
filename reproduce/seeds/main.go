// Seeds trains the first two rows of the WMT18 paper's Table 2 from the scale's three seeds. The first seed's models are those
// of 03-transfer. It also sets the ensemble of the three children against each of them.
package main

import (
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/show"
)

func main() {
	fien, eten := experiment.Pairs("fi", "en"), experiment.Pairs("et", "en")
	enfi, enet := fien.Reverse(), eten.Reverse()
	vocab := experiment.BalancedVocab(fien, eten)
	enetChild, etenChild := experiment.Baseline(enfi, vocab).Transfer(enet), experiment.Baseline(fien, vocab).Transfer(eten)

	var rows []show.Row
	for _, part := range []experiment.Part{experiment.Dev, experiment.Test} {
		sameDropout := show.Compare(experiment.Baseline(eten, vocab), etenChild.WithDropout(0.2), part)
		sameDropout.Label += ", child's dropout 0.2"
		rows = append(rows, show.Compare(experiment.Baseline(enet, vocab), enetChild, part),
			show.Compare(experiment.Baseline(eten, vocab), etenChild, part), sameDropout)
	}
	lab := experiment.Notebook()
	lab.Show(show.Seeds("transfer-seeds", 0, rows...))

	var ensembles []show.Row
	var claims []show.Claim
	for _, child := range []experiment.Model{enetChild, etenChild} {
		row, members := show.Row{Label: child.Direction()}, child.Ensemble(3)
		for i, m := range members {
			row.Systems = append(row.Systems, show.As(fmt.Sprint("Seed ", i+1), m.On(experiment.Dev)))
		}
		row.Systems = append(row.Systems, show.As("Ensemble", members.Translate(child.Corpus, experiment.Dev)))
		ensembles = append(ensembles, row)
		claims = append(claims, show.Claims("The ensemble beats its best member ("+row.Label+")",
			func(bleu ...float64) float64 { return bleu[3] - slices.Max(bleu[:3]) }, row.Systems[0], row.Systems[1], row.Systems[2], row.Last()))
	}
	lab.Show(show.Scores("ensemble", "Three seeds of a child, and their ensemble, on the dev set", data.Table{}, ensembles...))
	lab.Show(show.Verdicts("ensemble-verdicts", claims...))
}
