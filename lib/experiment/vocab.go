package experiment

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// A Vocab is the wordpieces that a parent and its child share.
type Vocab struct {
	Parent, Child Corpus
	Kind          string // "balanced", "unbalanced" or "parent-only"
}

// BalancedVocab describes a vocabulary learnt from equally many pairs of both corpora (Kocmi et al. 2018, §2.1).
func BalancedVocab(parent, child Corpus) Vocab { return Vocab{parent, child, "balanced"} }

// UnbalancedVocab describes a vocabulary learnt from all of both corpora.
func UnbalancedVocab(parent, child Corpus) Vocab { return Vocab{parent, child, "unbalanced"} }

// ParentOnlyVocab describes a vocabulary learnt from the parent's corpus, as if the child had not been foreseen.
func ParentOnlyVocab(parent, child Corpus) Vocab { return Vocab{parent, child, "parent-only"} }

func (v Vocab) String() string {
	return fmt.Sprintf("%s vocabulary of %s and %s", v.Kind, v.Parent.Direction(), v.Child.Direction())
}

// Needs returns the two corpora.
func (v Vocab) Needs() []Stage { return []Stage{v.Parent, v.Child} }

func (v Vocab) identify(lab *Lab) (identity, error) {
	settings := map[string]any{"size": lab.Scale.Model.Vocab, "seed": lab.Seed}
	if v.Kind != "balanced" {
		settings["kind"] = v.Kind
	}
	return identity{Kind: "vocab", Version: 1, Settings: settings}, nil
}

func (v Vocab) compute(lab *Lab, dir string, r *Record) error {
	var texts []corpus.Corpus
	for _, c := range []Corpus{v.Parent, v.Child} {
		text, err := lab.Text(c, Train)
		if err != nil {
			return err
		}
		texts = append(texts, text)
	}
	switch v.Kind {
	case "balanced":
		texts = wordpiece.BalancedSample(lab.Seed, texts...)
	case "parent-only":
		texts[1] = nil
	}
	wanted := lab.Scale.Model.Vocab
	vocab := wordpiece.FromCorpora(wanted, texts...)
	r.Hashes = map[string]string{"vocab": vocab.Hash()}
	r.Counts = map[string]int{"pieces": vocab.Size(), "parent_pairs": len(texts[0]), "child_pairs": len(texts[1])}
	lab.Display.Logf("%s: %d pieces, the nearest to %d that a minimum count gives, from %d and %d pairs",
		v, vocab.Size(), wanted, len(texts[0]), len(texts[1]))

	var file bytes.Buffer
	if err := vocab.Write(&file); err != nil {
		return err
	}
	return writeFile(filepath.Join(dir, "vocab.txt"), file.Bytes())
}

// Wordpieces returns a vocabulary.
func (lab *Lab) Wordpieces(v Vocab) (*wordpiece.Vocab, error) {
	path, err := lab.Path(v, "vocab.txt")
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return wordpiece.Read(bytes.NewReader(text))
}
