package experiment

import (
	"bytes"
	"cmp"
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
	parent, err := lab.Record(v.Parent)
	child, childErr := lab.Record(v.Child)
	if err = cmp.Or(err, childErr); err != nil {
		return err
	}
	has := [2]int{parent.Counts["train"], child.Counts["train"]}
	takes := has
	switch v.Kind {
	case "balanced":
		takes = [2]int{min(has[0], has[1]), min(has[0], has[1])}
	case "parent-only":
		takes[1] = 0
	}
	counts := wordpiece.Counts{}
	for i, c := range []Corpus{v.Parent, v.Child} {
		text := lab.Stream(c, Train)
		if takes[i] < has[i] {
			text = text.Pick(corpus.Draw(takes[i], has[i], lab.Seed))
		}
		if err := text.Each(counts.AddPair); err != nil {
			return err
		}
	}
	wanted := lab.Scale.Model.Vocab
	vocab := counts.Build(wanted)
	r.Hashes = map[string]string{"vocab": vocab.Hash()}
	r.Counts = map[string]int{"pieces": vocab.Size(), "parent_pairs": takes[0], "child_pairs": takes[1]}
	lab.Display.Logf("%s: %d pieces, the nearest to %d that a minimum count gives, from %d and %d pairs",
		v, vocab.Size(), wanted, takes[0], takes[1])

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
