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
	Kind          string // "balanced", "unbalanced", "parent-only", "transformed" or "saved"

	From *Vocab `json:",omitempty"` // the parent's, if this is transformed; see Model.Adopt
	File string `json:",omitempty"` // see Saved
}

// BalancedVocab describes a vocabulary learnt from equally many pairs of both corpora (Kocmi et al. 2018, §2.1).
func BalancedVocab(parent, child Corpus) Vocab {
	return Vocab{Parent: parent, Child: child, Kind: "balanced"}
}

// UnbalancedVocab describes a vocabulary learnt from all of both corpora.
func UnbalancedVocab(parent, child Corpus) Vocab {
	return Vocab{Parent: parent, Child: child, Kind: "unbalanced"}
}

// ParentOnlyVocab describes a vocabulary learnt from the parent's corpus, as if the child had not been foreseen.
func ParentOnlyVocab(parent, child Corpus) Vocab {
	return Vocab{Parent: parent, Child: child, Kind: "parent-only"}
}

func (v Vocab) String() string {
	switch v.Kind {
	case "saved":
		return "vocabulary of the saved parent"
	case "transformed":
		return fmt.Sprintf("%s, transformed for %s", v.From, v.Child.Direction())
	}
	return fmt.Sprintf("%s vocabulary of %s and %s", v.Kind, v.Parent.Direction(), v.Child.Direction())
}

// Needs returns what it is made from.
func (v Vocab) Needs() []Stage {
	switch v.Kind {
	case "saved":
		return nil
	case "transformed":
		return []Stage{*v.From, v.Child}
	}
	return []Stage{v.Parent, v.Child}
}

func (v Vocab) identify(lab *Lab) (identity, error) {
	if v.Kind == "saved" {
		s, err := lab.readSaved(v.File)
		if err != nil {
			return identity{}, err
		}
		return identity{Kind: "vocab", Version: 1, Settings: map[string]any{"pieces": s.Vocab.Hash()}}, nil
	}
	settings := map[string]any{"size": lab.Scale.Model.Vocab, "seed": lab.Seed}
	if v.Kind != "balanced" {
		settings["kind"] = v.Kind
	}
	return identity{Kind: "vocab", Version: 1, Settings: settings}, nil
}

func (v Vocab) compute(lab *Lab, dir string, r *Record) error {
	r.Counts = map[string]int{}
	vocab, err := v.make(lab, r)
	if err != nil {
		return err
	}
	r.Hashes, r.Counts["pieces"] = map[string]string{"vocab": vocab.Hash()}, vocab.Size()
	return writeTo(filepath.Join(dir, "vocab.txt"), vocab.Write)
}

func (v Vocab) make(lab *Lab, r *Record) (*wordpiece.Vocab, error) {
	switch v.Kind {
	case "saved":
		s, err := lab.readSaved(v.File)
		if err != nil {
			return nil, err
		}
		return s.Vocab, nil
	case "transformed":
		counts := wordpiece.Counts{}
		parent, err := lab.Wordpieces(*v.From)
		if err = cmp.Or(err, lab.Stream(v.Child, Train).Each(counts.AddPair)); err != nil {
			return nil, err
		}
		return wordpiece.Transform(parent, counts.Build(min(parent.Size(), lab.Scale.Model.Vocab)))
	}
	return v.learn(lab, r)
}

// learn builds the vocabulary from its share of each corpus.
func (v Vocab) learn(lab *Lab, r *Record) (*wordpiece.Vocab, error) {
	parent, err := lab.Record(v.Parent)
	child, childErr := lab.Record(v.Child)
	if err = cmp.Or(err, childErr); err != nil {
		return nil, err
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
			return nil, err
		}
	}
	wanted := lab.Scale.Model.Vocab
	vocab := counts.Build(wanted)
	r.Counts["parent_pairs"], r.Counts["child_pairs"] = takes[0], takes[1]
	lab.Display.Logf("%s: %d pieces, the nearest to %d that a minimum count gives, from %d and %d pairs",
		v, vocab.Size(), wanted, takes[0], takes[1])
	return vocab, nil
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
