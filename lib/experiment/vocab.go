package experiment

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"

	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

const vocabFile = "vocab.txt"

// A Vocab is the subwords that a parent and its child share.
type Vocab struct {
	Parent, Child Corpus // those that it is learnt from
	Kind          string // for tables, such as "balanced"
	From          VocabSource
	Size          int // see WithSize
	// Own makes it a user's: its size follows the child's, and it keeps a combining mark with its letter, where the
	// papers' break a word.
	Own bool
}

// A VocabSource makes a vocabulary.
type VocabSource interface {
	Needer
	Subwords(lab *Lab, v Vocab, r *stage.Record) (*wordpiece.Vocab, error)
}

// BalancedVocab describes a vocabulary learnt from equally many pairs of both corpora (Kocmi et al. 2018, §2.1).
func BalancedVocab(parent, child Corpus) Vocab { return learntVocab("balanced", parent, child) }

// UnbalancedVocab describes a vocabulary learnt from all of both corpora.
func UnbalancedVocab(parent, child Corpus) Vocab { return learntVocab("unbalanced", parent, child) }

// ParentOnlyVocab describes a vocabulary learnt from the parent's corpus, as if the child had not been foreseen.
func ParentOnlyVocab(parent, child Corpus) Vocab { return learntVocab("parent-only", parent, child) }

func learntVocab(kind string, parent, child Corpus) Vocab {
	return Vocab{Parent: parent, Child: child, Kind: kind, From: learnt(kind), Own: parent.Files != nil || child.Files != nil}
}

// WithSize sets the number of subwords to aim for.
func (v Vocab) WithSize(subwords int) Vocab { v.Size = subwords; return v }

func (v Vocab) size(lab *Lab) int {
	if v.Size == 0 && v.Own {
		return lab.Scale.VocabFor(v.Child.size(lab))
	}
	return cmp.Or(v.Size, lab.Scale.Vocab)
}

func (v Vocab) rule() wordpiece.Rule {
	if v.Own {
		return wordpiece.KeepMarks
	}
	return wordpiece.Tensor2Tensor
}

// Corpora returns those that v is learnt from.
func (v Vocab) Corpora() (corpora []Corpus) {
	for _, c := range []Corpus{v.Parent, v.Child} {
		if c.Source != "" {
			corpora = append(corpora, c)
		}
	}
	return corpora
}

func (v Vocab) String() string {
	name := v.Kind + " vocabulary"
	for i, c := range v.Corpora() {
		name += []string{" of ", " and "}[i] + c.Direction()
	}
	return name
}

// Needs returns what it is made from.
func (v Vocab) Needs(lab *Lab) []Stage {
	stages := v.From.Needs(lab)
	for _, c := range v.Corpora() {
		stages = append(stages, c)
	}
	return stages
}

// Settings are its source, its size and its rule.
func (v Vocab) Settings(lab *Lab) (any, error) {
	if v.size(lab) < 100 || v.size(lab) > 128_000 {
		return nil, fmt.Errorf("a vocabulary of %d subwords is impossible: choose from 100 to 128000", v.size(lab))
	}
	return map[string]any{"from": plugin{v.From, "Subwords"}, "size": v.size(lab), "keep_marks": v.Own}, nil
}

// Compute stores the subwords.
func (v Vocab) Compute(lab *Lab, dir string, r *stage.Record) error {
	vocab, err := v.From.Subwords(lab, v, r)
	if err != nil {
		return err
	}
	r.Hashes["vocab"], r.Counts["subwords"] = vocab.Hash(), vocab.Size()
	return stage.WriteFile(filepath.Join(dir, vocabFile), vocab.Write)
}

// Wordpieces returns a vocabulary.
func (lab *Lab) Wordpieces(v Vocab) (*wordpiece.Vocab, error) {
	return readFrom(lab, v, vocabFile, func(r io.Reader, _ string) (*wordpiece.Vocab, error) { return wordpiece.Read(r) })
}

// learnt is the kind of a vocabulary that is learnt from its two corpora.
type learnt string

func (learnt) Needs(*Lab) []Stage { return nil }

func (l learnt) Settings(lab *Lab) (any, error) {
	return map[string]any{"kind": string(l), "seed": lab.Seed}, nil
}

func (l learnt) Subwords(lab *Lab, v Vocab, r *stage.Record) (*wordpiece.Vocab, error) {
	var samples []wordpiece.Sample
	for _, c := range v.Corpora() {
		record, err := lab.Record(c)
		if err != nil {
			return nil, err
		}
		samples = append(samples, wordpiece.Sample{Pairs: lab.Stream(c, Train), Has: record.Counts["train"], Take: record.Counts["train"]})
	}
	parent, child := &samples[0], &samples[1]
	switch l {
	case "balanced":
		parent.Take, child.Take = min(parent.Has, child.Has), min(parent.Has, child.Has)
	case "parent-only":
		child.Take = 0
	}
	r.Counts["parent_pairs"], r.Counts["child_pairs"] = parent.Take, child.Take
	vocab, err := wordpiece.Learn(v.size(lab), lab.Seed, v.rule(), samples...)
	if err == nil {
		lab.Display.Logf("%s: %d subwords, the nearest to %d that a minimum count gives, from %d and %d pairs", v, vocab.Size(), v.size(lab), parent.Take, child.Take)
	}
	return vocab, err
}
