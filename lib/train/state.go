package train

import (
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// A State is all that training needs to go on. Its tensors are replaced and never changed, so copies may share them.
type State struct {
	transformer.Trained
	Optimizer Optimizer
	Moments   transformer.Weights // the optimiser's memory of past gradients
	Step      int                 // updates made on all corpora, which sets the learning rate
	Progress  Progress
}

// Progress is the part of a State that belongs to one corpus.
type Progress struct {
	Job   string  `json:"job"`   // a hash of the corpus and the recipe
	Steps int     `json:"steps"` // updates made on this corpus, which is also the position in it
	Curve []Point `json:"curve"` // one point a round

	Tokens    int     `json:"tokens"`     // real target pieces trained on
	RoundLoss float64 `json:"round_loss"` // summed over the steps of the unfinished round

	Snapshots transformer.Weights `json:"-"` // summed over the unfinished round
	Best      transformer.Weights `json:"-"` // the mean of the snapshots of Recipe.KeptRound
}

// A Point is the outcome of one round.
type Point struct {
	Step int     `json:"step"` // counted over all corpora
	Loss float64 `json:"loss"` // of a target piece, in training
	Dev  float64 `json:"dev"`
}

// NewState returns an untrained model of the given size for vocab.
func NewState(size transformer.Config, vocab *wordpiece.Vocab, r Recipe) *State {
	size.Vocab = vocab.Size()
	s := Untrained(size, r)
	s.Vocab = vocab
	return s
}

// Untrained returns random weights and empty moments. Without a vocabulary they serve only a Stepper.
func Untrained(c transformer.Config, r Recipe) *State {
	return &State{Trained: transformer.Trained{Config: c, Weights: c.Init(r.Seed)}, Optimizer: r.Optimizer, Moments: r.Optimizer.noMoments(c)}
}

// Transfer hands a parent down to a child (Kocmi et al. 2018, §2.1). The weights, the optimiser's moments and the
// step carry over, so the learning rate goes on where it was: the paper reports that restarting it defeats the method.
func (s *State) Transfer() *State {
	child := *s
	child.Progress = Progress{} // a position in the parent's corpus means nothing here, nor does a score on its dev set
	return &child
}

// BestRound returns the index in Curve of the first highest dev score, or -1 before the first round.
func (p Progress) BestRound() int {
	best := -1
	for i, point := range p.Curve {
		if best < 0 || point.Dev > p.Curve[best].Dev {
			best = i
		}
	}
	return best
}

// Converged reports whether the dev score has stopped rising. A score that has not yet left 0 has not started to.
func (p Progress) Converged(patience int) bool {
	best := p.BestRound()
	return patience > 0 && best >= 0 && p.Curve[best].Dev > 0 && len(p.Curve)-1-best >= patience
}

// BestModel is the model to translate with. It is an average, so it has no moments and cannot be trained further.
func (s *State) BestModel() transformer.Trained {
	return transformer.Trained{Config: s.Config, Vocab: s.Vocab, Weights: s.Progress.Best}
}
