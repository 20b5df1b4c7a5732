// Package train fits a Transformer to a corpus: batches, optimisers, the loop, averaging and checkpoints.
//
// Start with loop.go. The papers' whole method is State.Transfer.
package train

import (
	"fmt"

	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Recipe says how to train.
type Recipe struct {
	Optimizer Optimizer           `json:"optimizer"`
	Dropout   transformer.Dropout `json:"dropout"`
	Smoothing float64             `json:"smoothing"` // of the labels

	BatchTokens int `json:"batch_tokens"` // places in a batch on its longer side, padding included
	Accumulate  int `json:"accumulate"`   // batches in one update
	MaxLength   int `json:"max_length"`   // pairs with more pieces on either side are dropped

	// A round is Snapshots × SnapshotEvery steps. At its end the snapshots' mean is scored on the dev set.
	Snapshots     int `json:"snapshots"`
	SnapshotEvery int `json:"snapshot_every"`
	// Training ends after Patience rounds without a better dev score (never, if 0), or after MaxSteps on this corpus.
	Patience int `json:"patience"`
	MaxSteps int `json:"max_steps"`

	Seed uint64 `json:"seed"`
}

// Check reports settings with which nothing can be trained.
func (r Recipe) Check() error {
	if min(r.BatchTokens, r.Accumulate, r.MaxLength, r.Snapshots, r.SnapshotEvery, r.MaxSteps) < 1 || r.Patience < 0 {
		return fmt.Errorf("impossible recipe %+v: sizes and numbers of steps must be positive", r)
	}
	for _, share := range []float64{r.Dropout.Residual, r.Dropout.Attention, r.Dropout.ReLU, r.Smoothing} {
		if !(share >= 0 && share < 1) {
			return fmt.Errorf("a dropout or label smoothing of %g is impossible: it must be at least 0 and below 1", share)
		}
	}
	return r.Optimizer.Check()
}

// EarliestEnd is the step on this corpus at which training ends if no later round scores better.
func (r Recipe) EarliestEnd(p Progress) int {
	if r.Patience == 0 {
		return r.MaxSteps
	}
	rounds := max(p.BestRound(), 0) + 1 + r.Patience
	return min(max(rounds, len(p.Curve)+1)*r.Snapshots*r.SnapshotEvery, r.MaxSteps)
}

// KeptRound is the index in p.Curve of the round whose average is the model: the best on the dev set, or the last
// if the number of steps is fixed. Keeping the best would then hide a stage that does harm.
func (r Recipe) KeptRound(p Progress) int {
	if r.Patience == 0 {
		return len(p.Curve) - 1
	}
	return p.BestRound()
}
