package experiment

import (
	"cmp"

	"github.com/heirloom-mt/heirloom/lib/exchange"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// Saved describes a parent that was trained earlier: a model's folder or file, or a Marian model's folder or name on the
// Hugging Face Hub. Its key comes from the files' contents, so a plan downloads it.
func Saved(name string) Model { return Imported(saved(name), Vocab{Kind: "saved", From: saved(name)}) }

// A saved names a model. It is both a Start and a VocabSource.
type saved string

// A savedModel is all but the weights, which are not worth keeping in memory.
type savedModel struct {
	exchange.Source
	hash      string
	size      transformer.Config
	vocab     *wordpiece.Vocab
	optimizer train.Optimizer // has no name unless it is a checkpoint
}

func (s saved) read(lab *Lab) (savedModel, error) {
	return once(lab, s, func() (savedModel, error) {
		source, err := exchange.Find(lab.ctx, string(s), lab.Display)
		if err != nil {
			return savedModel{}, err
		}
		state, err := source.Load()
		hash, hashErr := source.Hash()
		if err = cmp.Or(err, hashErr); err != nil {
			return savedModel{}, err
		}
		return savedModel{source, hash, state.Config, state.Vocab, state.Optimizer}, nil
	})
}

func (saved) Needs(*Lab) []Stage { return nil }

func (s saved) Settings(lab *Lab) (any, error) {
	f, err := s.read(lab)
	return map[string]any{"file": f.hash}, err
}

func (s saved) Subwords(lab *Lab, _ Vocab, _ *stage.Record) (*wordpiece.Vocab, error) {
	f, err := s.read(lab)
	return f.vocab, err
}

func (s saved) Inherits(lab *Lab, m Model) (*recipe.Resolved, error) {
	f, err := s.read(lab)
	if err != nil {
		return nil, err
	}
	return m.importedRecipe(lab, f.size, f.optimizer)
}

// importedRecipe is that of a parent from scratch, but with a size and any optimiser that m comes with.
func (m Model) importedRecipe(lab *Lab, size transformer.Config, optimizer train.Optimizer) (*recipe.Resolved, error) {
	m.Start, m.changes = scratch{}, nil
	r, err := lab.Recipe(m.change("as it was imported", func(r *train.Recipe) {
		r.Model, r.Optimizer = size, cmp.Or(optimizer, r.Optimizer)
		r.Model.Vocab = 0
	}))
	return &r, err
}

func (s saved) State(lab *Lab, _ Model, random *train.State) (*train.State, error) {
	f, err := s.read(lab)
	if err != nil {
		return nil, err
	}
	state, err := f.Load()
	if err != nil {
		return nil, err
	}
	if state.Moments == nil {
		lab.Display.Logf("%s has no moments and no step, so its child starts the learning rate again.", s)
		state.Optimizer = random.Optimizer
	}
	return state.Transfer(), nil
}

func (s saved) card(lab *Lab) (exchange.Card, error) {
	f, err := s.read(lab)
	if err != nil {
		return exchange.Card{}, err
	}
	return f.Card()
}
