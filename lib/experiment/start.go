package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// A Start is where a model's weights come from: an initialisation, a parent, a part of one, or a file.
// It may also be a Needer.
type Start interface {
	// Inherits returns the recipe that m takes over, or nil if m's follows from the scale.
	Inherits(lab *Lab, m Model) (*recipe.Resolved, error)
	// State returns m before its first step, given its random initialisation.
	State(lab *Lab, m Model, random *train.State) (*train.State, error)
}

type scratch struct{}

func (scratch) Settings(*Lab) (any, error)                     { return nil, nil }
func (scratch) Inherits(*Lab, Model) (*recipe.Resolved, error) { return nil, nil }

func (scratch) State(_ *Lab, _ Model, random *train.State) (*train.State, error) { return random, nil }

// Transferred says which of its parent's parameters a model starts from.
type Transferred string

// The first three are a child's, and the others a baseline's.
const (
	Everything     Transferred = "weights, moments and step"
	AllButSchedule Transferred = "weights and moments"
	OnlyWeights    Transferred = "weights"
	OnlyEmbedding  Transferred = "embedding"
	OnlyEncoder    Transferred = "encoder"
	OnlyDecoder    Transferred = "decoder"
)

// Inheriting describes m started from a part of parent, with a learning rate that starts again. A baseline's recipe stays its own.
func (m Model) Inheriting(part Transferred, parent Model) Model {
	m.Start, m.Parent = part, &parent
	return m
}

// Adopt is cold-start transfer: Transfer for a parent whose vocabulary was made without the child. Where that does not fit
// the child's languages it is extended, and each new subword starts as the mean of those that spell it. A Marian parent
// also loses the subwords of the language that the child replaces.
func (m Model) Adopt(c Corpus) Model {
	child := m.Transfer(c)
	child.Vocab = Vocab{Child: c.Authentic(), Kind: "extended", From: extended{m.Vocab}, Own: c.Files != nil || m.forUse}
	return child
}

// Settings are the part.
func (t Transferred) Settings(*Lab) (any, error) {
	if !slices.Contains([]Transferred{Everything, AllButSchedule, OnlyWeights, OnlyEmbedding, OnlyEncoder, OnlyDecoder}, t) {
		return nil, fmt.Errorf("no part of a parent is called %q", t)
	}
	return string(t), nil
}

// Inherits returns the parent's recipe, unless m is trained as if from scratch.
func (t Transferred) Inherits(lab *Lab, m Model) (*recipe.Resolved, error) {
	if m.Role != recipe.Child && m.Role != recipe.Mix {
		return nil, nil
	}
	r, err := lab.Recipe(*m.Parent)
	return &r, err
}

// State comes from the parent's last checkpoint: not from its best average, which has no moments.
func (t Transferred) State(lab *Lab, m Model, random *train.State) (*train.State, error) {
	path, err := lab.Path(*m.Parent, checkpointFile)
	r, recipeErr := lab.Recipe(*m.Parent)
	if err = cmp.Or(err, recipeErr); err != nil {
		return nil, err
	}
	parent, err := train.LoadWith(path, r.Parts)
	if err != nil {
		return nil, err
	}
	child := parent.Transfer().WithVocab(random.Vocab)
	switch {
	case t == OnlyEmbedding, t == OnlyEncoder, t == OnlyDecoder:
		return random.Inherit(child.Weights, string(t)), nil
	case t == OnlyWeights, parent.Moments == nil, parent.Optimizer.Name != random.Optimizer.Name:
		child.Optimizer = random.Optimizer
		return child.ResetSchedule().ResetMoments(), nil
	case t == AllButSchedule:
		return child.ResetSchedule(), nil
	}
	return child, nil
}

// checkVocab refuses a vocabulary whose ids mean nothing to m's parent.
func (m Model) checkVocab(lab *Lab) error {
	parents, err := lab.Key(m.Parent.Vocab)
	for _, s := range append(m.Vocab.Needs(lab), m.Vocab) {
		if v, ok := s.(Vocab); ok {
			if own, _ := lab.Key(v); own == parents {
				return nil
			}
		}
	}
	return cmp.Or(err, fmt.Errorf("its parent has another vocabulary, the %s", m.Parent.Vocab))
}
