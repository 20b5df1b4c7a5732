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
// A public parent's gets more room: a narrow domain of the shared language must not pass for a new language.
const fits, marianFits = 1.1, 1.3

func (e extended) Subwords(lab *Lab, v Vocab, r *stage.Record) (*wordpiece.Vocab, error) {
	parent, err := lab.Wordpieces(e.parent)
	pairs, pairsErr := lab.vocabSample(v.Child)
	dev, devErr := lab.Text(v.Child, Dev)
	if err = cmp.Or(err, pairsErr, devErr); err != nil {
		return nil, err
	}
	vocab, marian, fitted := parent, parent.Rule() == wordpiece.SentencePiece, [2]bool{}
	size, most := min(parent.Size(), v.size(lab))/3, fits // a language's part of a balanced vocabulary
	if marian {
		size, most = v.size(lab)/3, marianFits
	}
	for i, lines := range sidesOf(pairs) {
		side, known := wordpiece.Side(i), parent
		if marian {
			vocab = vocab.Adapt(side, lines, 0) // or a whole word in a new script would pass for one token, the unknown one
			known = vocab
		}
		alone := corpus.Map(corpus.StreamOf(lines), func(line string) corpus.Pair { return corpus.Pair{Source: line} })
		own, _ := wordpiece.Learn(size, 0, v.rule(), wordpiece.Sample{Pairs: alone}) // only reading can fail
		parents, owns := 0, 0
		for _, line := range sidesOf(dev)[side] {
			parents, owns = parents+len(known.EncodeAs(side, line)), owns+len(own.Encode(line))
		}
		if fitted[side] = float64(parents) <= most*float64(owns); !fitted[side] && marian {
			vocab = vocab.Adapt(side, lines, size)
		} else if !fitted[side] {
			vocab = wordpiece.Extend(vocab, own)
		}
	}
	if r.Counts["added"] = vocab.Size() - parent.Size(); r.Counts["added"] == 0 {
		lab.Display.Logf("The parent's vocabulary fits the child, and is kept.")
	} else {
		lab.Display.Logf("The parent's %d subwords are extended by %d of the child's.", parent.Size(), r.Counts["added"])
	}
	if !marian {
		return vocab, nil
	}
	// Scoring a public parent's subwords is much of a step's work. A few are not worth the loss of what it knows of them.
	if smaller := usable(vocab, pairs, fitted); 4*smaller.Size() <= 3*vocab.Size() {
		r.Counts["dropped"], vocab = vocab.Size()-smaller.Size(), smaller
		lab.Display.Logf("%d subwords of a language that the child does not have are dropped.", r.Counts["dropped"])
	}
	return vocab, nil
}

// usable keeps all the pieces of a side that fits, which is in the shared language, and of another those that the pairs use.
func usable(vocab *wordpiece.Vocab, pairs corpus.Corpus, fitted [2]bool) *wordpiece.Vocab {
	used := make([]bool, vocab.Size())
	for side, lines := range sidesOf(pairs) {
		for _, line := range lines {
			for _, id := range vocab.EncodeAs(wordpiece.Side(side), line) {
				used[id] = true
			}
		}
		for id := 0; id < len(used) && fitted[side]; id++ {
			used[id] = used[id] || vocab.SentencePiece(wordpiece.Side(side)).Has(vocab.Subword(int32(id)))
		}
	}
	return vocab.Keep(func(id int32) bool { return used[id] })
}

// childOnly is the vocabulary of a baseline that has no parent's corpus to share one with.
type childOnly struct{}

func (childOnly) Needs(*Lab) []Stage         { return nil }
func (childOnly) Settings(*Lab) (any, error) { return nil, nil }

func (childOnly) Subwords(lab *Lab, v Vocab, _ *stage.Record) (*wordpiece.Vocab, error) {
	pairs, err := lab.vocabSample(v.Child)
	if err != nil {
		return nil, err
	}
	return wordpiece.Learn(v.size(lab)*2/3, 0, v.rule(), wordpiece.Sample{Pairs: corpus.StreamOf(pairs)}) // two languages of a balanced one's three
}

// vocabSample returns as many of c's training pairs as a vocabulary needs.
func (lab *Lab) vocabSample(c Corpus) (corpus.Corpus, error) {
	record, err := lab.Record(c)
	if err != nil {
		return nil, err
	}
	pairs := record.Counts["train"]
	return lab.Stream(c, Train).Pick(corpus.Draw(min(pairs, vocabPairs), pairs, 0)).Collect()
}

// sidesOf returns the lines of each wordpiece.Side.
func sidesOf(c corpus.Corpus) [2][]string { return [2][]string{c.Sources(), c.Targets()} }
