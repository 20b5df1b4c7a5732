package train

import (
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// A State is all that training needs to go on. Its tensors are replaced and never changed, so copies may share them.
type State struct {
	transformer.Trained
	Optimizer Optimizer
	Moments   transformer.Weights // the optimiser's statistics of past gradients
	Step      int                 // updates made on all corpora, which sets the learning rate
	Progress  Progress
}

// Progress is the part of a State that belongs to one corpus.
type Progress struct {
	Job   string  `json:"job"`   // a hash of the corpus and the recipe
	Steps int     `json:"steps"` // updates made on this corpus, which is also the position in it
	Curve []Point `json:"curve"` // one point a validation

	EpochSteps   int     `json:"epoch_steps,omitzero"` // about
	Tokens       int     `json:"tokens"`               // real target tokens trained on
	IntervalLoss float64 `json:"round_loss"`           // summed over the steps since the last validation

	CheckpointSum transformer.Weights `json:"-"` // of those taken since the last validation
	Average       transformer.Weights `json:"-"` // the running average, if the recipe has one
	Best          transformer.Weights `json:"-"` // the average of Recipe.KeptValidation
}

// A Point is the outcome of one validation.
type Point struct {
	Step int     `json:"step"` // counted over all corpora
	Loss float64 `json:"loss"` // of a target token, in training
	Dev  float64 `json:"dev"`
}

// NewState returns an untrained model of the recipe's size for vocab.
func NewState(vocab *wordpiece.Vocab, r Recipe) *State {
	size := r.Model
	size.Vocab = vocab.Size()
	s := Untrained(size, r)
	s.Vocab = vocab
	return s
}

// Untrained returns random weights and empty moments. Without a vocabulary they serve only a Stepper.
func Untrained(c transformer.Config, r Recipe) *State {
	return &State{Trained: transformer.Trained{Parts: r.Parts, Config: c, Weights: c.Init(r.Seed)}, Optimizer: r.Optimizer, Moments: r.Optimizer.noMoments(c)}
}

// Transfer starts a child's fine-tuning (Kocmi et al. 2018, §2.1). The parent's
// weights, its optimiser's moments and its step carry over, so the learning rate
// goes on where it was: the paper reports that restarting it defeats the method.
func (s *State) Transfer() *State {
	child := *s
	child.Progress = Progress{} // a position and a score in the parent's corpus
	return &child
}

// BestModel is the model to translate with. It is an average, so it has no moments and cannot be trained further.
func (s *State) BestModel() transformer.Trained {
	return transformer.Trained{Parts: s.Parts, Config: s.Config, Vocab: s.Vocab, Weights: s.Progress.Best}
}
