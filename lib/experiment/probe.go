package experiment

import (
	"cmp"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/probe"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// Package probe, from a cell. An error ends the cell.

// Eval returns the values of the nodes that build returns; see probe.Eval.
func (lab *Lab) Eval(build func(g *graph.Graph) []*graph.Node) []probe.Matrix {
	values, err := probe.Eval(build)
	lab.Check(err)
	return values
}

// EvalWith is Eval for a function of m's trained weights.
func (lab *Lab) EvalWith(m Model, build func(w probe.Weights) []*graph.Node) []probe.Matrix {
	model, err := lab.Trained(m)
	lab.Check(err)
	values, err := probe.EvalWith(model, build)
	lab.Check(err)
	return values
}

// EvalUntrained is Eval for a function of a random initialisation of m's size. It trains nothing.
func (lab *Lab) EvalUntrained(m Model, build func(w probe.Weights) []*graph.Node) []probe.Matrix {
	r, err := lab.Recipe(m)
	vocab, vocabErr := lab.Wordpieces(m.Vocab)
	lab.Check(cmp.Or(err, vocabErr))
	r.Model.Vocab = vocab.Size()
	lab.Check(r.Model.Check())
	values, err := probe.EvalWith(transformer.Trained{Parts: r.Parts, Config: r.Model, Weights: r.Model.Init(r.Seed)}, build)
	lab.Check(err)
	return values
}

// Tokenise returns the ids that a model reads for a source sentence, ending in EOS, and their subwords.
func (lab *Lab) Tokenise(v Vocab, sentence string) (ids []int32, tokens []string) {
	vocab, err := lab.Wordpieces(v)
	lab.Check(err)
	ids = append(vocab.Encode(corpus.Clean(sentence)), wordpiece.EOS)
	return ids, tokensOf(vocab, ids)
}

// TokensOf names some ids of a vocabulary.
func (lab *Lab) TokensOf(v Vocab, ids ...int32) []string {
	vocab, err := lab.Wordpieces(v)
	lab.Check(err)
	return tokensOf(vocab, ids)
}

// NextToken returns m's distribution over the next token, as it translates a sentence.
func (lab *Lab) NextToken(m Model, sentence string) probe.Next {
	model, err := lab.Trained(m)
	lab.Check(err)
	source, _ := lab.Tokenise(m.Vocab, sentence)
	return probe.NextOf(model, source, lab.Check)
}
