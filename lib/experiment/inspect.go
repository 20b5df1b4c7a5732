package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// One call each to look inside, from a cell. An error ends the cell.

// Segment cuts a sentence into a vocabulary's subwords. An underscore ends a word.
func (lab *Lab) Segment(v Vocab, sentence string) []string {
	vocab, err := lab.Wordpieces(v)
	lab.Check(err)
	return vocab.Pieces(corpus.Clean(sentence))
}

// Translate returns a system's translation of a sentence, with the scale's search.
func (lab *Lab) Translate(by Translator, sentence string) string {
	decoder, err := by.Decoder(lab, lab.Scale.Search)
	lab.Check(err)
	defer decoder.Close()
	decoded, err := translateAll(lab, by, decoder, []string{corpus.Clean(sentence)}, func(int, int) {})
	lab.Check(err)
	return decoded.Lines[0]
}

// An Inspection is a model's token probabilities and attention weights for one sentence and its translation.
type Inspection struct {
	Translation    string
	Source, Target []string // the tokens, ending in EOS
	transformer.Inspection
}

// Inspect runs a model on a sentence and a translation of it, or for "" on the model's own.
func (lab *Lab) Inspect(m Model, sentence, translation string) Inspection {
	model, err := lab.Trained(m)
	b, backendErr := lab.backend()
	lab.Check(cmp.Or(err, backendErr))
	encode := func(side wordpiece.Side, line string) transformer.Sentence {
		return append(model.Vocab.EncodeAs(side, corpus.Clean(line)), wordpiece.EOS)
	}
	source, target := encode(wordpiece.Source, sentence), encode(wordpiece.Target, translation)
	if n := max(len(source), len(target)); len(source) == 1 || n > search.MaxSource {
		lab.Check(fmt.Errorf("a sentence to inspect needs from 1 to %d tokens, and this has %d", search.MaxSource-1, n-1))
	}
	if translation == "" {
		searcher, err := search.New(b, model, lab.Scale.Search)
		lab.Check(err)
		defer searcher.Close()
		found, err := searcher.Search(lab.ctx, []transformer.Sentence{source})
		lab.Check(err)
		target = found[0].IDs
	}
	inside, err := model.Inspect(b, source, target)
	lab.Check(err)
	return Inspection{model.Vocab.DecodeLine(target), tokensOf(model.Vocab, source), tokensOf(model.Vocab, target), inside}
}

// A Batch is one that a model is trained on, with its tokens and masks.
type Batch struct {
	train.Batch
	SourceTokens, TargetTokens [][]string // [row][position], padding included
	transformer.Masks
}

// Batch returns the first batch of m's training. It trains nothing.
func (lab *Lab) Batch(m Model) Batch {
	r, err := lab.Recipe(m)
	lab.Check(cmp.Or(err, r.Check()))
	data, err := m.ids(lab).dataset(lab)
	vocab, vocabErr := lab.Wordpieces(m.Vocab)
	b, backendErr := lab.backend()
	lab.Check(cmp.Or(err, vocabErr, backendErr))
	tokens := func(rows transformer.Rows) (all [][]string) {
		for _, row := range rows.Sentences {
			ids := slices.Concat(row...)
			all = append(all, tokensOf(vocab, append(ids, make([]int32, rows.Length-len(ids))...)))
		}
		return all
	}
	for batch, err := range r.Batches(data) {
		lab.Check(err)
		masks, err := transformer.MasksOf(b, batch.Source, batch.Target)
		lab.Check(err)
		return Batch{batch, tokens(batch.Source), tokens(batch.Target), masks}
	}
	lab.Check(errors.New("no pair is short enough to train on"))
	return Batch{}
}

func tokensOf(vocab *wordpiece.Vocab, ids []int32) []string {
	tokens := make([]string, len(ids))
	for i, id := range ids {
		tokens[i] = cmp.Or(map[int32]string{wordpiece.Pad: "PAD", wordpiece.EOS: "EOS"}[id], vocab.Subword(id))
	}
	return tokens
}
