// Package experiment describes the stages of machine translation, each as a cheap value that does no work.
// The method reads like the paper:
//
//	fien, eten := experiment.Pairs("fi", "en"), experiment.Pairs("et", "en")
//	vocab      := experiment.BalancedVocab(fien, eten)
//	parent     := experiment.Parent(fien, vocab)
//	child      := parent.Transfer(eten)
//	baseline   := experiment.Baseline(eten, vocab)
//
// A Lab adds the scale and the seed, and loads a stage's result from its store or else computes it.
// Four interfaces are open to new types, from a cell too: Stage, CorpusOp, Start and Translator.
package experiment

import (
	"fmt"

	"github.com/heirloom-mt/heirloom/lib/stage"
)

// A Stage is one stored step of an experiment, such as a Corpus, Vocab, Model or Translation. Its key follows its
// settings, the source of Compute with all that it calls, and the keys of its needs.
type Stage interface {
	fmt.Stringer
	Needer
	// Compute writes the result into dir, where an interrupted attempt may have left files, and notes facts in r.
	Compute(lab *Lab, dir string, r *stage.Record) error
}

// A Needer is a stage, or something made from stages, such as a table.
type Needer interface {
	Needs(lab *Lab) []Stage
}

// A Configured stage, or part of one, says which settings its result depends on, and refuses impossible ones.
// Any other depends on all its fields, the scale and the seed.
type Configured interface {
	Settings(lab *Lab) (any, error)
}

// A Demander is a stage that says what it takes, for a dry run and for Slurm.
type Demander interface {
	Demands(lab *Lab) Demands
}

// A Sharded stage can have most of its work done by several jobs at once, before Compute joins their results.
// On a cluster, that gets no GPU.
type Sharded interface {
	Parts(lab *Lab) int
	// ComputePart writes only below dir's stage.Scratch.
	ComputePart(lab *Lab, dir string, part int) error
}

// A plugin is a setting that does some of a stage's work. The key follows its settings, and its method's source.
type plugin struct {
	value  any
	method string
}
