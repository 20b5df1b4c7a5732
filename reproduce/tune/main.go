// Tune trains the quick start's baseline with several dropouts and learning rates, and prints their dev scores.
// data/scales.json holds the winner. It never translates a test set.
package main

import (
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/show"
)

func main() {
	fien, eten := experiment.Pairs("fi", "en"), experiment.Pairs("et", "en").Sample(0.25)
	baseline := experiment.Baseline(eten, experiment.BalancedVocab(fien, eten))
	var models []experiment.Model
	for _, try := range []struct{ dropout, rate float64 }{
		{0.1, 0.068}, {0.2, 0.068}, {0.3, 0.068}, {0.4, 0.068}, {0.2, 0.136}, {0.3, 0.136}, {0.3, 0.272},
	} {
		models = append(models, baseline.WithDropout(try.dropout).WithRate(try.rate))
	}
	experiment.Notebook().Show(show.Training("baseline-tuning", models...))
}
