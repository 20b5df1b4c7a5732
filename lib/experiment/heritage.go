package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/train"
)

// A Heritage is what a model takes from its parent, where that is not everything.
type Heritage string

// The first two are a child's, and the others a baseline's.
const (
	AllButSchedule Heritage = "weights and moments"
	OnlyWeights    Heritage = "weights"
	OnlyEmbedding  Heritage = "embedding"
	OnlyEncoder    Heritage = "encoder"
	OnlyDecoder    Heritage = "decoder"
)

// Inheriting describes m started from a part of parent, with a learning rate that starts again. Its recipe stays its own.
func (m Model) Inheriting(part Heritage, parent Model) Model {
	m.Heritage, m.Parent = part, &parent
	return m
}

// Adopt is Transfer for a parent whose vocabulary was made without the child. See wordpiece.Transform.
func (m Model) Adopt(c Corpus) Model {
	child := m.Transfer(c)
	child.Vocab = Vocab{Child: c.Authentic(), Kind: "transformed", From: &m.Vocab}
	return child
}

func (m Model) checkHeritage(lab *Lab) error {
	if !slices.Contains([]Heritage{AllButSchedule, OnlyWeights, OnlyEmbedding, OnlyEncoder, OnlyDecoder}, m.Heritage) {
		return fmt.Errorf("no heritage is called %q", m.Heritage)
	}
	own, _ := lab.Key(cmp.Or(m.Vocab.From, &m.Vocab)) // Plan reports their errors
	if parents, _ := lab.Key(m.Parent.Vocab); own != parents {
		return fmt.Errorf("its parent has another vocabulary, the %s", m.Parent.Vocab)
	}
	return nil
}

// firstState is random weights, or comes from the parent's last checkpoint: not its best average, which has no moments.
func (m Model) firstState(lab *Lab) (*train.State, error) {
	vocab, err := lab.Wordpieces(m.Vocab)
	if err != nil {
		return nil, err
	}
	if m.Parent == nil {
		return train.NewState(lab.Scale.Model, vocab, lab.Recipe(m)), nil
	}
	parent, err := lab.lastState(*m.Parent)
	if err != nil {
		return nil, err
	}
	child := parent.Transfer()
	switch child.Vocab = vocab; m.Heritage {
	case "":
		return child, nil
	case AllButSchedule:
		return child.ResetSchedule(), nil
	case OnlyWeights:
		return child.ResetSchedule().ResetMoments(), nil
	}
	return train.NewState(lab.Scale.Model, vocab, lab.Recipe(m)).Inherit(parent.Weights, string(m.Heritage)), nil
}
