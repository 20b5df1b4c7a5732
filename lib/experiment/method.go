package experiment

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/train"
)

// A Method is both papers' recipe for one child, as heirloom transfer runs it.
type Method struct {
	Vocab            Vocab
	Baseline, Parent Model
	// Children holds the transferred child and, with monolingual text, the mixed and the final authentic stage.
	Children []Model
}

// NewMethod describes a parent, its child and a baseline. Each trains until its dev score stops rising, but the
// parent for parentSteps at most, unless that is 0. The parent's text loses the child's dev and test sentences.
func NewMethod(parent, child Corpus, parentSteps int) Method {
	parent = parent.Avoiding(child)
	vocab := BalancedVocab(parent, child)
	m := Method{Vocab: vocab, Baseline: Baseline(child, vocab).forUse("baseline"), Parent: Baseline(parent, vocab).forUse("parent")}
	if parentSteps > 0 {
		m.Parent = m.Parent.WithSteps(parentSteps)
	}
	m.Children = []Model{m.Parent.Transfer(child).forUse("transfer")}
	return m
}

// NewAdoption is NewMethod for a Saved parent, which never saw the child's text. The baseline has the child's pieces too.
func NewAdoption(parent Model, child Corpus) Method {
	parent = parent.forUse("parent")
	adopted := parent.Adopt(child).forUse("transfer")
	return Method{Vocab: adopted.Vocab, Baseline: Baseline(child, adopted.Vocab).forUse("baseline"), Parent: parent, Children: []Model{adopted}}
}

// WithMono goes on as Kocmi (2020) does, with a file of text in the child's target language: the same transfer in
// the opposite direction, its filtered backtranslation, the mix, and the authentic pairs again. "" changes nothing.
func (m Method) WithMono(file string) Method {
	if file == "" {
		return m
	}
	child, reverse := m.Children[0], m.Parent.forUse("reverse parent")
	if reverse.File == "" { // a saved parent has only its one direction, which serves both
		reverse.Corpus = reverse.Corpus.Reverse()
	}
	reverse = reverse.Transfer(child.Corpus.Reverse()).forUse("reverse child")
	reverse.Vocab = m.Vocab
	synthetic := reverse.Backtranslate(Mono{Of: child.Corpus, File: file})
	mixed := child.Transfer(child.Corpus.Plus(synthetic, Filtered)).forUse("synthetic + authentic")
	m.Children = []Model{child, mixed, mixed.Transfer(child.Corpus).forUse("authentic only")}
	return m
}

func (m Model) forUse(title string) Model {
	m.ForUse, m.Title = true, title
	return m
}

// Models returns the baseline, the parent and the children.
func (m Method) Models() []Model { return append([]Model{m.Baseline, m.Parent}, m.Children...) }

// Trained returns those of the Models that the method trains.
func (m Method) Trained() []Model {
	return slices.DeleteFunc(m.Models(), func(model Model) bool { return model.File != "" })
}

// Best describes the choice among the children.
func (m Method) Best() Best { return Best{m.Children} }

// Needs returns the choice of the best child, and each model's translation of the child's dev and test sets.
func (m Method) Needs() []Stage {
	var stages []Stage
	for _, model := range slices.Backward(m.Models()) { // the longest chain first
		stages = append(stages, model.Translate(m.Baseline.Corpus, Dev), model.Translate(m.Baseline.Corpus, Test))
	}
	return append(stages, m.Best())
}

// Best is the choice, among models of one corpus, of the first that scores highest on the dev set.
type Best struct{ Among []Model }

func (b Best) String() string {
	names := make([]string, len(b.Among))
	for i, m := range b.Among {
		names[i] = m.String()
	}
	return "the best of: " + strings.Join(names, "; ")
}

// Needs returns each model's translation of the dev set.
func (b Best) Needs() []Stage {
	stages := make([]Stage, len(b.Among))
	for i, m := range b.Among {
		stages[i] = m.On(Dev)
	}
	return stages
}

func (b Best) identify(*Lab) (identity, error) {
	if len(b.Among) == 0 {
		return identity{}, errors.New("there is no model to choose")
	}
	return identity{Kind: "best", Version: 1}, nil
}

func (b Best) compute(lab *Lab, _ string, r *Record) error {
	scores := make([]float64, len(b.Among))
	for i, m := range b.Among {
		var err error
		if scores[i], err = lab.Score(m.On(Dev)); err != nil {
			return err
		}
	}
	r.Counts = map[string]int{"chosen": slices.Index(scores, slices.Max(scores))}
	return nil
}

// Chosen returns the model that is best on the dev set.
func (lab *Lab) Chosen(b Best) (Model, error) {
	record, err := lab.Record(b)
	if err != nil {
		return Model{}, err
	}
	return b.Among[record.Counts["chosen"]], nil
}

// Deliver writes what a user takes away into a folder among the result files: the best child as model, the baseline
// as baseline, the parent's checkpoint as parent, and the test set with each model's translation of it in translations. An error ends the cell.
func (lab *Lab) Deliver(folder string, m Method) {
	child := m.Baseline.Corpus
	test, err := lab.Text(child, Test)
	lab.Check(err)
	files := map[string][]string{"source": test.Sources(), "reference": test.Targets()}
	for _, model := range m.Models() {
		files[fileName(model)], err = lab.Lines(model.Translate(child, Test))
		lab.Check(err)
	}
	for name, lines := range files {
		lab.Check(lab.Display.WriteFile(filepath.Join(folder, "translations", name+".txt"), joinLines(lines)))
	}
	best, err := lab.Chosen(m.Best())
	lab.Check(err)
	lab.copyModel(filepath.Join(folder, "baseline"), m.Baseline, train.ModelFile)
	if m.Parent.File == "" {
		lab.copyModel(filepath.Join(folder, "parent"), m.Parent, checkpointFile)
	}
	lab.exportAs(filepath.Join(folder, "model"), best)
}

// Deliverables lists the files that Deliver writes.
func (m Method) Deliverables() []string {
	files := []string{"model/model.npz", "baseline/model.npz", "translations/source.txt", "translations/reference.txt"}
	if m.Parent.File == "" {
		files = append(files, "parent/model.npz")
	}
	for _, model := range m.Models() {
		files = append(files, "translations/"+fileName(model)+".txt")
	}
	return files
}

func fileName(m Model) string { return strings.NewReplacer(" + ", "-", " ", "-").Replace(m.Title) }
