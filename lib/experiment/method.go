package experiment

import (
	"slices"

	"github.com/heirloom-mt/heirloom/lib/inspect"
	"github.com/heirloom-mt/heirloom/lib/recipe"
)

// A Method is both papers' recipe for one child, as heirloom transfer runs it.
type Method struct {
	Vocab            Vocab
	Baseline, Parent Model
	// Children holds the fine-tuned child and, with monolingual text, the mixed and the final authentic stage.
	Children []Model
	// NoBaseline leaves the baseline untrained. With an Imported parent, the method is then plain fine-tuning.
	NoBaseline bool
}

// NewMethod describes a parent, its child and a baseline. Each trains until its dev score stops rising, but the
// parent for parentSteps at most, unless that is 0. The parent's corpus loses the child's dev and test sentences.
func NewMethod(parent, child Corpus, parentSteps int) Method {
	parent = parent.Avoiding(child)
	vocab := BalancedVocab(parent, child)
	vocab.Own = true
	m := Method{Vocab: vocab, Baseline: Baseline(child, vocab).own("baseline"), Parent: Parent(parent, vocab).own("parent")}
	if m.Parent.Role = recipe.OwnParent; parentSteps > 0 {
		m.Parent = m.Parent.WithSteps(parentSteps)
	}
	m.Children = []Model{m.Parent.Transfer(child).own("transfer")}
	return m
}

// NewColdStart is NewMethod for an Imported parent, which never saw the child's corpus. The baseline has a user's recipe and
// its own subwords, as a large parent's size and vocabulary would only hold it back.
func NewColdStart(parent Model, child Corpus) Method {
	parent = parent.own("parent")
	transfer := parent.Adopt(child).own("transfer")
	baseline := Baseline(child, Vocab{Child: child, Kind: "child-only", From: childOnly{}, Own: true}).own("baseline")
	return Method{Vocab: transfer.Vocab, Baseline: baseline, Parent: parent, Children: []Model{transfer}}
}

// WithMono goes on as Kocmi (2020) does, with files of text in the child's target language: the same transfer in
// the reversed direction, its filtered backtranslation, the mix, and the authentic pairs again. "" changes nothing.
func (m Method) WithMono(files ...string) Method {
	if files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return file == "" }); len(files) == 0 {
		return m
	}
	child, reverse := m.Children[0], m.Parent.own("reverse parent")
	if reverse.Trains() {
		reverse.Corpus = reverse.Corpus.Reverse()
		reverse = reverse.Transfer(child.Corpus.Reverse())
	} else { // an imported parent has only its one direction, which serves both
		reverse = reverse.Adopt(child.Corpus.Reverse())
	}
	reverse = reverse.own("reverse child")
	synthetic := reverse.Backtranslate(child.Corpus.Mono(files...))
	mixed := child.Transfer(child.Corpus.Plus(synthetic, Filtered)).own("synthetic + authentic")
	m.Children = []Model{child, mixed, mixed.Transfer(child.Corpus).own("authentic only")}
	return m
}

// own makes m a user's model, and not part of a paper's experiment.
func (m Model) own(title string) Model {
	m.forUse = true
	return m.Named(title)
}

// Models returns any baseline, the parent and the children.
func (m Method) Models() (models []Model) {
	if !m.NoBaseline {
		models = []Model{m.Baseline}
	}
	return slices.Concat(models, []Model{m.Parent}, m.Children)
}

// Backtranslation returns the method's, if it has monolingual text.
func (m Method) Backtranslation() (_ Backtranslation, has bool) {
	for _, child := range m.Children {
		if mixes := child.Corpus.Mixes(); child.Role == recipe.Mix && len(mixes) > len(m.Baseline.Corpus.Mixes()) {
			return mixes[len(mixes)-1].Synthetic, true
		}
	}
	return Backtranslation{}, false
}

// Best describes the choice among the children.
func (m Method) Best() Best { return Best{m.Children} }

// Needs returns the choice of the best child, and each model's translation of the child's dev and test sets.
func (m Method) Needs(*Lab) []Stage {
	var stages []Stage
	for _, model := range slices.Backward(m.Models()) { // the longest chain first
		stages = append(stages, model.Translate(m.Baseline.Corpus, Dev), model.Translate(m.Baseline.Corpus, Test))
	}
	return append(stages, m.Best())
}

// Check looks for mistakes in a user's files. They are an error, unless the child's Files have Force: then they are returned.
func (m Method) Check(lab *Lab) (overridden []inspect.Refusal, err error) {
	var monos []Mono
	if b, has := m.Backtranslation(); has {
		monos = append(monos, b.Mono)
	}
	refusals, err := Refusals(lab, m.Parent.Corpus, m.Baseline.Corpus, monos...)
	if forced := func(c Corpus) bool { return c.Files != nil && c.Files.Force }; err != nil || forced(m.Baseline.Corpus) || forced(m.Parent.Corpus) {
		return refusals, err
	}
	return nil, Refuse(refusals)
}

// Refused is the error for mistakes in a user's files.
type Refused []inspect.Refusal

func (r Refused) Error() (text string) {
	for _, refusal := range r {
		text += refusal.Error() + "\n"
	}
	return text + "If the files are right after all, give transfer --force, or a notebook's Files Force."
}

// Refuse makes one error of some refusals, or nil of none.
func Refuse(refusals []inspect.Refusal) error {
	if len(refusals) == 0 {
		return nil
	}
	return Refused(refusals)
}
