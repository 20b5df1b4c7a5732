package experiment

import (
	"fmt"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/exchange"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// OpusMT is Saved for Helsinki-NLP/opus-mt-SOURCE-TARGET, but with a key that comes from that name, so that a plan needs no
// network. No public model knows the toy languages, so for them a tiny one of the same kind is trained in its place.
func OpusMT(source, target string) Model {
	o := opusMT{source, target}
	return Imported(o, Vocab{Kind: "OPUS-MT", From: o}).Named(fmt.Sprintf("opus-mt-%s-%s", source, target))
}

// An opusMT is both a Start and a VocabSource.
type opusMT struct{ source, target string }

var opusMTVariant = transformer.Variant{Marian: true, Activation: "swish"}

func (o opusMT) onHub() saved { return saved("Helsinki-NLP/opus-mt-" + o.source + "-" + o.target) }

func (o opusMT) standIn(lab *Lab) (_ Model, used bool) {
	c := Pairs(o.source, o.target)
	m := Parent(c, Vocab{Parent: c, Kind: "SentencePiece", From: marianVocab{}})
	return m.change("as Marian", func(r *train.Recipe) { r.Model.Variant = opusMTVariant }), lab.Scale.Corpora == catalog.Toy
}

func (o opusMT) Needs(lab *Lab) []Stage {
	if m, used := o.standIn(lab); used {
		return []Stage{m}
	}
	return nil
}

func (o opusMT) Settings(*Lab) (any, error) { return string(o.onHub()), nil }

func (o opusMT) Subwords(lab *Lab, v Vocab, r *stage.Record) (*wordpiece.Vocab, error) {
	if m, used := o.standIn(lab); used {
		return lab.Wordpieces(m.Vocab)
	}
	return o.onHub().Subwords(lab, v, r)
}

func (o opusMT) Inherits(lab *Lab, m Model) (*recipe.Resolved, error) {
	size, _ := transformer.Preset("base", 0) // a name that it knows
	if _, used := o.standIn(lab); used {
		size = lab.Scale.Recipe.Model
	}
	size.Variant = opusMTVariant
	return m.importedRecipe(lab, size, train.Optimizer{})
}

func (o opusMT) State(lab *Lab, m Model, random *train.State) (state *train.State, err error) {
	if standIn, used := o.standIn(lab); used {
		state = &train.State{Optimizer: random.Optimizer}
		state.Trained, err = lab.Trained(standIn)
		return state, err
	}
	if state, err = o.onHub().State(lab, m, random); err == nil && state.Config != random.Config {
		return nil, fmt.Errorf("%s does not have OPUS-MT's usual size; describe it with Saved(%[1]q)", o.onHub())
	}
	return state, err
}

func (o opusMT) card(lab *Lab) (exchange.Card, error) {
	if m, used := o.standIn(lab); used {
		return lab.Card(m)
	}
	return o.onHub().card(lab)
}

// obtain downloads the model, if the lab uses it.
func (o opusMT) obtain(lab *Lab) (err error) {
	if _, used := o.standIn(lab); !used {
		_, err = exchange.Find(lab.ctx, string(o.onHub()), lab.Display)
	}
	return err
}

// marianVocab learns pieces for each side of the parent's corpus.
type marianVocab struct{}

func (marianVocab) Needs(*Lab) []Stage         { return nil }
func (marianVocab) Settings(*Lab) (any, error) { return nil, nil }

func (marianVocab) Subwords(lab *Lab, v Vocab, _ *stage.Record) (*wordpiece.Vocab, error) {
	vocab := wordpiece.EmptyMarian()
	pairs, err := lab.Text(v.Parent, Train)
	for side, lines := range sidesOf(pairs) {
		vocab = vocab.Adapt(wordpiece.Side(side), lines, v.size(lab)/2)
	}
	return vocab, err
}
