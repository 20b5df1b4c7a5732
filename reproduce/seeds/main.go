// Seeds trains the first two rows of the WMT18 paper's Table 2 from three seeds. The first seed's models are those
// of 03-transfer.
package main

import (
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/show"
)

func main() {
	fien, eten := experiment.Pairs("fi", "en"), experiment.Pairs("et", "en")
	vocab := experiment.BalancedVocab(fien, eten)
	row := func(parent, child experiment.Corpus, part experiment.Part) show.Row {
		return show.Compare(experiment.Baseline(child, vocab), experiment.Baseline(parent, vocab).Transfer(child), part)
	}
	experiment.Notebook().Show(show.Seeds("transfer-seeds", 3,
		row(fien.Reverse(), eten.Reverse(), experiment.Dev), row(fien, eten, experiment.Dev),
		row(fien.Reverse(), eten.Reverse(), experiment.Test), row(fien, eten, experiment.Test)))
}
