package experiment

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// Export puts a model, with its vocabulary, into the folder model among the result files, for heirloom translate.
// An error ends the cell.
func (lab *Lab) Export(m Model) {
	lab.copyModel("model", m, train.ModelFile)
	lab.tryIt("model")
}

func (lab *Lab) tryIt(folder string) {
	lab.Display.Logf("Try it: heirloom translate --model %s", report.ShellQuote(filepath.Join(lab.Display.Dir, folder)))
}

// copyModel saves one of m's two files as a folder's model.
func (lab *Lab) copyModel(folder string, m Model, file string) {
	r, err := lab.Recipe(m)
	if lab.Check(err); r.Replaced() != nil {
		lab.Check(fmt.Errorf("%s has its own %s function, which no file can hold; translate with it from a cell, by lab.Translate", m, r.Replaced()[0]))
	}
	path, err := lab.Path(m, file)
	lab.Check(err)
	lab.Check(lab.Display.CopyFile(filepath.Join(folder, train.ModelFile), path))
}

// Deliver writes what a user takes away into a folder among the result files: the best child as model, the baseline
// as baseline, the parent's checkpoint as parent, and the test set with each model's translation of it in translations.
// An error ends the cell.
func (lab *Lab) Deliver(folder string, m Method) {
	child := m.Baseline.Corpus
	files := map[string]corpus.Stream[string]{"source": corpus.Map(lab.Stream(child, Test), corpus.SourceOf), "reference": corpus.Map(lab.Stream(child, Test), corpus.TargetOf)}
	for _, model := range m.Models() {
		files[fileName(model)] = lab.streamLines(model.Translate(child, Test), translationFile)
	}
	for name, lines := range files {
		var text bytes.Buffer
		lab.Check(writeLines(&text, lines))
		lab.Check(lab.Display.WriteFile(filepath.Join(folder, "translations", name+".txt"), text.Bytes()))
	}
	best, err := m.Best().Chosen(lab)
	lab.Check(err)
	lab.copyModel(filepath.Join(folder, "baseline"), m.Baseline, train.ModelFile)
	if m.Parent.Trains() {
		lab.copyModel(filepath.Join(folder, "parent"), m.Parent, checkpointFile)
	}
	lab.copyModel(filepath.Join(folder, "model"), best, train.ModelFile)
	lab.tryIt(filepath.Join(folder, "model"))
}

// Deliverables lists the files that Deliver writes.
func (m Method) Deliverables() []string {
	files := []string{"model/model.npz", "baseline/model.npz", "translations/source.txt", "translations/reference.txt"}
	if m.Parent.Trains() {
		files = append(files, "parent/model.npz")
	}
	for _, model := range m.Models() {
		files = append(files, "translations/"+fileName(model)+".txt")
	}
	return files
}

func fileName(m Model) string { return strings.NewReplacer(" + ", "-", " ", "-").Replace(m.Title) }
