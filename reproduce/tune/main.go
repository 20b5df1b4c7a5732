// Tune trains baselines with several settings, and prints their dev scores. data/scales.json holds the winners.
// It never translates a test set. Arguments pick grids by name; with none, all are run.
package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/show"
	"github.com/heirloom-mt/heirloom/lib/train"
)

func main() {
	lab := experiment.Notebook()
	grid := func(name string, models ...experiment.Model) {
		if len(os.Args) == 1 || slices.Contains(os.Args, name) {
			for i, model := range models {
				// Smaller gains count than in the recipe, so that a setting that learns slowly is not cut short.
				models[i] = model.With(func(r *train.Recipe) { r.MinGain = 0.01 })
			}
			lab.Show(show.Training(name, models...))
		}
	}

	quarter := experiment.Pairs("et", "en").Sample(0.25)
	estonian := experiment.Baseline(quarter, experiment.BalancedVocab(experiment.Pairs("fi", "en"), quarter))
	grid("baseline-tuning", estonian.WithDropout(0.2), estonian.WithDropout(0.3))

	iuen := experiment.Pairs("iu", "en")
	inuktitut := experiment.Baseline(iuen, experiment.BalancedVocab(experiment.Pairs("cs", "en").Avoiding(iuen), iuen)).AsInWMT20()
	adafactor := func(multiplier, decay float64) experiment.Model {
		return inuktitut.WithRate(multiplier).With(func(r *train.Recipe) { r.Optimizer.WeightDecay = decay }).Named(fmt.Sprint("IUEN baseline, weight decay ", decay))
	}
	grid("inuktitut-tuning", adafactor(0.5, 0), adafactor(0.5, 0.03), adafactor(0.5, 0.1), adafactor(1, 0.03))
}
