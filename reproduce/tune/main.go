// Tune trains baselines with several dropouts and learning rates, and prints their dev scores. data/scales.json holds
// the winners. It never translates a test set. Arguments pick grids by name; with none, all are run.
package main

import (
	"os"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/show"
)

// A try is the settings of one baseline.
type try struct {
	dropout, rate float64
	warmup        int
}

func main() {
	fien, eten, iuen := experiment.Pairs("fi", "en"), experiment.Pairs("et", "en"), experiment.Pairs("iu", "en")
	quarter, csen := eten.Sample(0.25), experiment.Pairs("cs", "en").Avoiding(iuen)
	lab := experiment.Notebook()
	grid := func(name string, baseline experiment.Model, tries ...try) {
		var models []experiment.Model
		for _, t := range tries {
			models = append(models, baseline.WithDropout(t.dropout).WithRate(t.rate).WithWarmup(t.warmup))
		}
		if len(os.Args) == 1 || slices.Contains(os.Args, name) {
			lab.Show(show.Training(name, models...))
		}
	}
	grid("baseline-tuning", experiment.Baseline(quarter, experiment.BalancedVocab(fien, quarter)),
		try{0.1, 0.068, 400}, try{0.2, 0.068, 400}, try{0.3, 0.068, 400}, try{0.4, 0.068, 400},
		try{0.2, 0.136, 400}, try{0.3, 0.136, 400}, try{0.3, 0.272, 400})
	grid("estonian-tuning", experiment.Baseline(eten.Reverse(), experiment.BalancedVocab(fien, eten)),
		try{0.2, 0.068, 400}, try{0.2, 0.15, 1000})
	grid("inuktitut-tuning", experiment.Baseline(iuen, experiment.BalancedVocab(csen, iuen)).AsInWMT20(),
		try{0.3, 0.25, 400}, try{0.3, 0.5, 400}, try{0.3, 1, 400})
}
