package experiment

import (
	"cmp"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// extended is a parent's vocabulary, with the child's own subwords for each side that it does not fit.
type extended struct{ parent Vocab }

func (e extended) Needs(*Lab) []Stage       { return []Stage{e.parent} }
func (extended) Settings(*Lab) (any, error) { return nil, nil }

// A vocabulary fits a side if it cuts the dev set into at most so many times the tokens that the side's own would.
const fits = 1.1

func (e extended) Subwords(lab *Lab, v Vocab, r *stage.Record) (*wordpiece.Vocab, error) {
	parent, err := lab.Wordpieces(e.parent)
	splits, splitsErr := v.Child.Splits(lab)
	if err = cmp.Or(err, splitsErr); err != nil {
		return nil, err
	}
	vocab := parent
	for _, side := range []func(corpus.Pair) string{corpus.SourceOf, corpus.TargetOf} {
		alone := corpus.Map(splits.Train, func(p corpus.Pair) corpus.Pair { return corpus.Pair{Source: side(p)} })
		own, err := wordpiece.Learn(min(parent.Size(), v.size(lab))/3, 0, v.rule(), wordpiece.Sample{Pairs: alone}) // a language's part of a balanced one
		if err != nil {
			return nil, err
		}
		parents, owns := 0, 0
		for _, p := range splits.Dev {
			parents, owns = parents+len(parent.Encode(side(p))), owns+len(own.Encode(side(p)))
		}
		if float64(parents) > fits*float64(owns) {
			vocab = wordpiece.Extend(vocab, own)
		}
	}
	if r.Counts["added"] = vocab.Size() - parent.Size(); vocab == parent {
		lab.Display.Logf("The parent's vocabulary fits the child, and is kept.")
	} else {
		lab.Display.Logf("The parent's %d subwords are extended by %d of the child's.", parent.Size(), r.Counts["added"])
	}
	return vocab, nil
}
