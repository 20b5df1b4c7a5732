package experiment

import (
	"fmt"
	"path/filepath"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/search"
)

const translationFile = "translation.txt"

// A Translation is a model's output for one part of a corpus, with the scale's beam search.
type Translation struct {
	Model  Model
	Corpus Corpus
	Part   Part
}

// Translate describes m's translation of one part of a corpus, which need not be the one that m was trained on.
func (m Model) Translate(c Corpus, part Part) Translation { return Translation{m, c, part} }

func (t Translation) String() string {
	return fmt.Sprintf("%s on the %s %s set", t.Model, t.Corpus.Direction(), t.Part)
}

// Needs returns the model and the corpus.
func (t Translation) Needs() []Stage { return []Stage{t.Model, t.Corpus} }

func (t Translation) identify(lab *Lab) (identity, error) {
	if t.Part != Train && t.Part != Dev && t.Part != Test {
		return identity{}, fmt.Errorf("no part is called %q: choose train, dev or test", t.Part)
	}
	settings := map[string]any{"part": t.Part, "search": lab.Scale.Search}
	return identity{Kind: "translation", Version: 1, Settings: settings}, lab.Scale.Search.Check()
}

func (t Translation) compute(lab *Lab, dir string, r *Record) error {
	text, err := lab.Text(t.Corpus, t.Part)
	if err != nil {
		return err
	}
	model, err := lab.Trained(t.Model)
	if err != nil {
		return err
	}
	b, err := lab.backend()
	if err != nil {
		return err
	}
	searcher, err := search.New(b, model, lab.Scale.Search)
	if err != nil {
		return err
	}
	defer searcher.Close()
	bar := lab.Display.Progress(t.String(), len(text))
	defer bar.Close("")
	searcher.Progress = bar.Update
	lines, err := searcher.Translate(lab.ctx, text.Sources())
	if err != nil {
		return err
	}
	r.Backend, r.Hashes = b.String(), map[string]string{string(t.Part): text.Hash()}
	return writeLines(filepath.Join(dir, translationFile), lines)
}

// Lines returns a translation, one line for each source sentence.
func (lab *Lab) Lines(t Translation) ([]string, error) {
	path, err := lab.Path(t, translationFile)
	if err != nil {
		return nil, err
	}
	return corpus.ReadLines(path)
}
