// Package train fits a Transformer to a corpus: batches, optimisers, the loop, checkpoint averaging and early stopping.
//
// Start with loop.go. The papers' whole method is State.Transfer.
package train

import (
	"fmt"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Recipe is every setting of one model.
type Recipe struct {
	Model     transformer.Config  `json:"model,omitzero"` // its size; the vocabulary sets Vocab
	Optimizer Optimizer           `json:"optimizer"`
	Dropout   transformer.Dropout `json:"dropout"`
	Smoothing float64             `json:"smoothing"` // label smoothing

	BatchTokens int `json:"batch_tokens"` // tokens per batch on its longer side, padding included
	Accumulate  int `json:"accumulate"`   // batches in one update
	MaxLength   int `json:"max_length"`   // pairs with more tokens on either side are dropped

	// Checkpoint averaging: each validation scores the mean of so many checkpoints, taken so many steps apart.
	AverageCheckpoints int `json:"average_checkpoints"`
	AverageEvery       int `json:"average_every"`
	// Early stopping: training ends after Patience validations without a better dev score (never, if 0),
	// or after MaxSteps on this corpus.
	Patience int `json:"patience"`
	MaxSteps int `json:"max_steps"`

	Seed uint64 `json:"seed"`
	// Precision of the matrix products: "float32", "bfloat16", or "" for the backend's own.
	Precision string `json:"precision,omitzero"`

	// These replace the papers' functions where they are not nil.
	transformer.Parts
	Loss     transformer.Loss `json:"-" setting:"loss"`     // in place of the label-smoothed cross-entropy
	Schedule Schedule         `json:"-" setting:"schedule"` // in place of the optimiser's own
}

// A Schedule gives the learning rate of an update. Steps count from 1, and a child goes on from its parent's last.
type Schedule func(step int) float64

// Check reports settings with which nothing can be trained.
func (r Recipe) Check() error {
	if min(r.BatchTokens, r.Accumulate, r.MaxLength, r.AverageCheckpoints, r.AverageEvery, r.MaxSteps) < 1 || r.Patience < 0 {
		return fmt.Errorf("impossible recipe: batch_tokens, accumulate, max_length, average_checkpoints, average_every and max_steps "+
			"must be positive, and are %d, %d, %d, %d, %d and %d; patience must be at least 0, and is %d",
			r.BatchTokens, r.Accumulate, r.MaxLength, r.AverageCheckpoints, r.AverageEvery, r.MaxSteps, r.Patience)
	}
	for _, p := range []float64{r.Dropout.Residual, r.Dropout.Attention, r.Dropout.ReLU, r.Smoothing} {
		if !(p >= 0 && p < 1) {
			return fmt.Errorf("a dropout or label smoothing of %g is impossible: it must be at least 0 and below 1", p)
		}
	}
	if _, err := backend.Precision(r.Precision, 0); err != nil {
		return err
	}
	return r.Optimizer.Check()
}

// LearningRate is that of update number step, counted from 1, in a model of the given width.
func (r Recipe) LearningRate(step, width int) float64 {
	if r.Schedule != nil {
		return r.Schedule(step)
	}
	return r.Optimizer.LearningRate(step, width)
}

// ValidationInterval is the number of steps between two validations.
func (r Recipe) ValidationInterval() int { return r.AverageCheckpoints * r.AverageEvery }

// EarliestEnd is the step on this corpus at which training ends if no later validation scores better.
func (r Recipe) EarliestEnd(p Progress) int {
	if r.Patience == 0 {
		return r.MaxSteps
	}
	validations := max(p.BestValidation(), 0) + 1 + r.Patience
	return min(max(validations, len(p.Curve)+1)*r.ValidationInterval(), r.MaxSteps)
}

// KeptValidation is the index in p.Curve of the validation whose average is the model: the best, or the last
// if the number of steps is fixed. Keeping the best would then hide a stage that does harm.
func (r Recipe) KeptValidation(p Progress) int {
	if r.Patience == 0 {
		return len(p.Curve) - 1
	}
	return p.BestValidation()
}
