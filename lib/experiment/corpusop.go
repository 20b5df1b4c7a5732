package experiment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// A CorpusOp makes one corpus from another. Its result is stored, so each reads the one before it from the disk.
type CorpusOp interface {
	fmt.Stringer // a note for the corpus's name, or ""
	Needer
	Apply(lab *Lab, before Corpus, r *stage.Record) (Splits, error)
}

// Splits are the parts of a corpus.
type Splits struct {
	Train     corpus.Stream[corpus.Pair]
	Dev, Test corpus.Corpus
}

// Splits returns c's parts.
func (c Corpus) Splits(lab *Lab) (Splits, error) {
	dev, devErr := lab.Text(c, Dev)
	test, testErr := lab.Text(c, Test)
	return Splits{lab.Stream(c, Train), dev, test}, cmp.Or(devErr, testErr)
}

// A resizer is an operation that can tell beforehand about how many of n pairs it leaves.
type resizer interface {
	resize(lab *Lab, before Corpus, n int) int
}

// A symmetric operation does the same in either direction.
type symmetric interface{ isSymmetric() }

// Then adds an operation.
func (c Corpus) Then(op CorpusOp) Corpus {
	c.ops = append(slices.Clip(c.ops), op)
	return c
}

// last returns c's last operation, if it has one, and the corpus that it applies to.
func (c Corpus) last() (before Corpus, op CorpusOp) {
	if len(c.ops) == 0 {
		return c, nil
	}
	if op, c.ops = c.ops[len(c.ops)-1], c.ops[:len(c.ops)-1]; len(c.ops) == 0 {
		c.ops = nil
	}
	if _, reverses := op.(reversal); reverses {
		c.Source, c.Target = c.Target, c.Source
	}
	return c, op
}

// rewrite replaces each operation, or leaves it out for nil.
func (c Corpus) rewrite(replace func(CorpusOp) CorpusOp) Corpus {
	before, op := c.last()
	switch op.(type) {
	case nil:
		return c
	case reversal:
		return before.rewrite(replace).Reverse()
	}
	if before, op = before.rewrite(replace), replace(op); op == nil {
		return before
	}
	return before.Then(op)
}

// opsOf returns c's operations of one type.
func opsOf[Op CorpusOp](c Corpus) (found []Op) {
	for _, op := range c.ops {
		if op, ok := op.(Op); ok {
			found = append(found, op)
		}
	}
	return found
}

// Reverse describes the same pairs in the reversed direction.
func (c Corpus) Reverse() Corpus {
	before, op := c.last()
	if _, undone := op.(reversal); undone {
		return before
	}
	if slices.ContainsFunc(c.ops, func(op CorpusOp) bool { _, ok := op.(symmetric); return !ok }) {
		c = c.Then(reversal{}) // a filter must see the sides as they were when it was given
	}
	c.Source, c.Target = c.Target, c.Source
	return c
}

type reversal struct{}

func (reversal) String() string             { return "" }
func (reversal) Needs(*Lab) []Stage         { return nil }
func (reversal) Settings(*Lab) (any, error) { return nil, nil }

func (reversal) Apply(lab *Lab, before Corpus, _ *stage.Record) (Splits, error) {
	s, err := before.Splits(lab)
	return Splits{corpus.Map(s.Train, corpus.Pair.Reverse), s.Dev.Reverse(), s.Test.Reverse()}, err
}
