// Package train fits a Transformer to a corpus: batches, optimisers, the loop, checkpoint averaging and early stopping.
//
// Start with loop.go. The papers' whole method is State.Transfer.
package train

import (
	"errors"
	"fmt"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Recipe is every setting of one model.
type Recipe struct {
	Model     transformer.Config  `json:"model,omitzero"` // its size; the vocabulary sets Vocab
	Optimizer Optimizer           `json:"optimizer"`
	Dropout   transformer.Dropout `json:"dropout"`
	Smoothing float64             `json:"smoothing" setting:"label_smoothing"`

	BatchTokens int `json:"batch_tokens"` // tokens per batch on its longer side, padding included
	Accumulate  int `json:"accumulate"`   // batches in one update
	MaxLength   int `json:"max_length"`   // pairs with more tokens on either side are dropped
	// CopiedTargets is the fraction of the targets that each epoch also has as their own source.
	CopiedTargets float64 `json:"copied_targets,omitzero"`
	// Replay is the number of its parent's pairs that a child's corpus gains, for each of its own.
	Replay float64 `json:"replay,omitzero"`

	// Each validation scores the mean of so many checkpoints of its interval, or for 0 a running average of the weights.
	AverageCheckpoints int `json:"average_checkpoints"`
	ValidateEvery      int `json:"validate_every"`
	// Early stopping, unless Patience is 0; see EarliestEnd. MaxSteps counts those on this corpus.
	Patience         int     `json:"patience"`
	PatienceFraction float64 `json:"patience_fraction,omitzero"`
	PatienceEpochs   float64 `json:"patience_epochs,omitzero"`
	MinGain          float64 `json:"min_gain,omitzero"` // as a fraction of the dev score
	MaxSteps         int     `json:"max_steps"`

	Seed uint64 `json:"seed"`
	// Precision of the matrix products: "float32", "bfloat16", or "" for the backend's own.
	Precision string `json:"precision,omitzero"`

	// These replace the papers' functions where they are not nil.
	transformer.Parts
	Loss     transformer.Loss `json:"-" setting:"loss_function"`     // in place of the label-smoothed cross-entropy
	Schedule Schedule         `json:"-" setting:"schedule_function"` // in place of the optimiser's own
}

// A Schedule gives the learning rate of an update. Steps count from 1, and a child goes on from its parent's last.
type Schedule func(step int) float64

// Check reports settings with which nothing can be trained.
func (r Recipe) Check() error {
	if min(r.BatchTokens, r.Accumulate, r.MaxLength, r.ValidateEvery, r.MaxSteps) < 1 {
		return fmt.Errorf("batch_tokens, accumulate, max_length, validate_every and max_steps must be positive, and are %d, %d, %d, %d and %d",
			r.BatchTokens, r.Accumulate, r.MaxLength, r.ValidateEvery, r.MaxSteps)
	}
	if !(min(float64(r.Patience), r.PatienceFraction, r.PatienceEpochs, r.MinGain, r.Replay) >= 0) {
		return errors.New("patience, patience_fraction, patience_epochs, min_gain and replay cannot be negative")
	}
	if r.AverageCheckpoints < 0 || r.AverageCheckpoints > 0 && r.ValidateEvery%r.AverageCheckpoints != 0 {
		return fmt.Errorf("average_checkpoints is %d: it must be 0, or divide validate_every, which is %d", r.AverageCheckpoints, r.ValidateEvery)
	}
	for _, p := range []float64{r.Dropout.Residual, r.Dropout.Attention, r.Dropout.ReLU, r.Dropout.Word, r.Dropout.Subword, r.Smoothing, r.CopiedTargets} {
		if !(p >= 0 && p < 1) {
			return fmt.Errorf("a dropout, label smoothing or fraction of copied targets of %g is impossible: it must be at least 0 and below 1", p)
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
