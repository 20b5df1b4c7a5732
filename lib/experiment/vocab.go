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
type Vocab struct{ Parent, Child Corpus }

// BalancedVocab describes a vocabulary learnt from equally many pairs of both corpora (Kocmi et al. 2018, §2.1).
func BalancedVocab(parent, child Corpus) Vocab { return Vocab{parent, child} }

func (v Vocab) String() string {
	return fmt.Sprintf("balanced vocabulary of %s and %s", v.Parent.Direction(), v.Child.Direction())
}

// Needs returns the two corpora.
func (v Vocab) Needs() []Stage { return []Stage{v.Parent, v.Child} }

func (v Vocab) identify(lab *Lab) (identity, error) {
	return identity{Kind: "vocab", Version: 1, Settings: map[string]any{"size": lab.Scale.Model.Vocab, "seed": lab.Seed}}, nil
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
	wanted, each := lab.Scale.Model.Vocab, min(len(texts[0]), len(texts[1]))
	vocab := wordpiece.Balanced(wanted, lab.Seed, texts...)
	r.Hashes = map[string]string{"vocab": vocab.Hash()}
	r.Counts = map[string]int{"pieces": vocab.Size(), "pairs_from_each": each}
	lab.Display.Logf("%s: %d pieces, the nearest to %d that a minimum count gives, from %d pairs of each", v, vocab.Size(), wanted, each)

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
