// Seeds trains the first two rows of the WMT18 paper's Table 2 from the scale's three seeds. The first seed's models are those
// of 03-transfer.
package main

import (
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
	experiment.Notebook().Show(show.Seeds("transfer-seeds", 0, rows...))
}
