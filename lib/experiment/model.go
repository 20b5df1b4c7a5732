package experiment

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Model is training on one corpus, from scratch or from where a parent stopped. See recipe.go for its settings.
type Model struct {
	Role   recipe.Role
	Corpus Corpus // none if it is Imported
	Vocab  Vocab
	Parent *Model // unless nil, what Start reads
	Start  Start
	Title  string // replaces its name in tables

	wmt20, forUse bool
	seedOffset    uint64
	changes       []change
}

// Parent describes a model trained from scratch on a rich corpus, for children to start from.
func Parent(c Corpus, v Vocab) Model {
	return Model{Role: recipe.Parent, Corpus: c, Vocab: v, Start: scratch{}}
}

// Baseline describes a model trained from scratch on the child's corpus alone.
func Baseline(c Corpus, v Vocab) Model {
	return Model{Role: recipe.Baseline, Corpus: c, Vocab: v, Start: scratch{}}
}

// Imported describes a parent that was trained elsewhere, and that start reads as it is.
func Imported(start Start, v Vocab) Model { return Model{Role: recipe.Parent, Vocab: v, Start: start} }

// Transfer describes a child: m, fine-tuned on another corpus. It inherits m's whole recipe, apart from when to
// validate and stop. See train.State.Transfer.
func (m Model) Transfer(c Corpus) Model {
	child := Model{Role: recipe.Child, Corpus: c, Vocab: m.Vocab, Parent: &m, Start: Everything, wmt20: m.wmt20, forUse: m.forUse, seedOffset: m.seedOffset}
	if c.Mixes() != nil {
		child.Role = recipe.Mix
	}
	return child
}

// Trains reports whether m is trained here, and is not Imported.
func (m Model) Trains() bool { return m.Corpus.Source != "" }

// Direction is that of m's corpus.
func (m Model) Direction() string {
	if !m.Trains() {
		return "parent"
	}
	return m.Corpus.Direction()
}

// Label names m by its role and its corpus, without its own settings.
func (m Model) Label() string {
	switch {
	case m.Title != "":
		return m.Title
	case !m.Trains():
		return "imported parent"
	}
	name := fmt.Sprintf("%s %s%s", m.Corpus.Direction(), m.Role, m.Corpus.variant())
	if m.Role == recipe.Child {
		name += " of " + m.Parent.Direction()
		if m.Parent.Role == recipe.Mix {
			name += " mix"
		}
	}
	if part, ok := m.Start.(Transferred); ok && part != Everything {
		name += ", inheriting the " + string(part)
	}
	return name
}

func (m Model) String() string {
	notes := []string{m.Label()}
	if m.seedOffset > 0 {
		notes = append(notes, fmt.Sprintf("seed +%d", m.seedOffset))
	}
	for _, c := range m.changes {
		notes = append(notes, c.note)
	}
	if m.Title != "" {
		return m.Title
	}
	return strings.Join(notes, ", ")
}

// Needs returns the corpus, the vocabulary, any parent, and what its Start needs.
func (m Model) Needs(lab *Lab) (stages []Stage) {
	if m.Trains() {
		stages = append(stages, m.Corpus)
	}
	if stages = append(stages, m.Vocab); m.Parent != nil {
		stages = append(stages, *m.Parent)
	}
	if start, ok := m.Start.(Needer); ok {
		stages = append(stages, start.Needs(lab)...)
	}
	return stages
}

// Settings are the recipe, the start, and how it is validated.
func (m Model) Settings(lab *Lab) (any, error) {
	r, err := lab.Recipe(m)
	if err != nil {
		return nil, err
	}
	if err := r.Check(); err != nil {
		return nil, err
	}
	if r.Model.Vocab != 0 {
		return nil, errors.New("the number of subwords is the vocabulary's; set it with the vocabulary's WithSize")
	}
	if err := m.size(lab, r.Recipe).Check(); err != nil {
		return nil, err
	}
	if m.Parent != nil {
		if err := m.checkVocab(lab); err != nil {
			return nil, err
		}
		if parent, _ := lab.Recipe(*m.Parent); parent.Model != r.Model {
			return nil, fmt.Errorf("it has the size %+v, and its parent %+v; set the size on the parent, from which a child inherits it", r.Model, parent.Model)
		}
	}
	functions := m.functions(&r.Recipe)
	settings := map[string]any{"start": plugin{m.Start, "State"}, "functions": functions, "recipe": r.Recipe}
	if m.Trains() {
		settings["ids"] = plugin{m.ids(lab), "Compute"}
		if r.Replay > 0 {
			if m.Parent == nil || !m.Parent.Trains() {
				return nil, errors.New("replay needs a parent whose corpus is at hand")
			}
			settings["replay"] = plugin{replay{m.Parent.Corpus, r.Replay}, "Apply"}
		}
		settings["validation"] = map[string]any{"search": validationSearch(lab), "metric": m.Corpus.Metric(lab).Signature()}
	}
	return settings, nil
}

// size is that of a recipe, with the number of subwords that m's vocabulary aims for.
func (m Model) size(lab *Lab, r train.Recipe) transformer.Config {
	r.Model.Vocab = m.Vocab.size(lab)
	return r.Model
}

// Demands are a GPU, and the steps that it is likely to take.
func (m Model) Demands(lab *Lab) Demands {
	r, _ := lab.Recipe(m) // Settings reports the error
	size := m.size(lab, r.Recipe)
	d := Demands{Resources: stage.Resources{GPU: m.Trains()}, Weights: size.Size()}
	// The folder holds the weights, the moments, the running average, and the kept one twice.
	if d.Bytes = 4*int64(4*d.Weights+r.Optimizer.Moments(size)) + 2e5; d.Weights >= transformer.Large {
		d.Megabytes = 4000 + 100*d.Weights/1e6 // some ten copies of the weights, and as much again for the garbage collector
	}
	if step, steps := batchFill*float64(r.BatchTokens*r.Accumulate), r.MaxSteps; m.Trains() {
		if r.Patience > 0 { // a rough fit to the runs in figures/
			steps = min(steps, max(int(80*math.Sqrt(float64(m.Corpus.Authentic().size(lab)))), (r.Patience+1)*r.ValidateEvery))
		}
		d.Training, d.MostTraining = float64(steps)*step, float64(r.MaxSteps)*step
	}
	return d
}
