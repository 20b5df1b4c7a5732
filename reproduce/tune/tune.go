// Package tune trains baselines with several settings, and shows their dev scores. data/scales.json holds the winners.
// It never translates a test set. make tune runs it.
package tune

import (
	"fmt"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/show"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/reproduce/cells"
)

// Grids has the shape of a notebook, with a cell for each grid.
func Grids() cells.Notebook {
	n := cells.Notebook{Name: "tune"}
	grid := func(name string, models ...experiment.Model) {
		for i, model := range models {
			// Smaller gains count than in the recipe, so that a setting that learns slowly is not cut short.
			models[i] = model.With(func(r *train.Recipe) { r.MinGain = 0.01 })
		}
		n.Declared = append(n.Declared, models)
		n.Cells = append(n.Cells, func(lab *experiment.Lab) { lab.Show(show.Training(name, models...)) })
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
	return n
}
