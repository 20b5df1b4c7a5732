package experiment

import (
	"cmp"
	"context"
	"fmt"

	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Model as a Translator.

// Translate describes m's translation of one part of a corpus, which need not be the one that m was trained on.
func (m Model) Translate(c Corpus, part Part) Translation { return Translate(m, c, part) }

// On describes m's translation of one part of its own corpus.
func (m Model) On(part Part) Translation { return m.Translate(m.Corpus.Authentic(), part) }

// TrainedOn returns m's corpus, and then those of its parents.
func (m Model) TrainedOn() (corpora []Corpus) {
	for m := &m; m != nil && m.Trains(); m = m.Parent {
		corpora = append(corpora, m.Corpus)
	}
	return corpora
}

// Reseed is Reseeded for a Translator.
func (m Model) Reseed(n uint64) Translator { return m.Reseeded(n) }

func (Model) searches() {}

// Decoder searches with the checkpoint average that training kept.
func (m Model) Decoder(lab *Lab, o search.Options) (Decoder, error) {
	return decoderOf(lab, []Model{m}, train.ModelFile, o)
}

// Trained returns the weights to translate with: the checkpoint average that training kept.
func (lab *Lab) Trained(m Model) (transformer.Trained, error) { return m.load(lab, train.ModelFile) }

func (m Model) load(lab *Lab, file string) (transformer.Trained, error) {
	path, err := lab.Path(m, file)
	if err != nil {
		return transformer.Trained{}, err
	}
	r, _ := lab.Recipe(m) // Path has reported any error
	return train.LoadModelWith(path, r.Parts)
}

func decoderOf(lab *Lab, models []Model, file string, o search.Options) (_ Decoder, err error) {
	trained, names := make([]transformer.Trained, len(models)), make([]string, len(models))
	for i, m := range models {
		if trained[i], err = m.load(lab, file); err != nil {
			return nil, err
		}
		names[i] = m.String()
	}
	b, err := lab.backend()
	if err = cmp.Or(err, search.CheckVocabs(trained, names)); err != nil {
		return nil, err
	}
	searcher, err := search.NewEnsemble(b, trained, o)
	if err != nil {
		return nil, err
	}
	return beamDecoder{searcher, b.String()}, nil
}

type beamDecoder struct {
	*search.Searcher
	backend string
}

func (d beamDecoder) Translate(ctx context.Context, lines []string, progress func(sentences, tokens int)) (Decoded, error) {
	d.Progress = progress
	lines, err := d.Searcher.Translate(ctx, lines)
	return Decoded{Lines: lines, Backend: d.backend}, err
}

// Unaveraged translates with the weights of the last step, with no checkpoint averaging.
func (t Translation) Unaveraged() Translation {
	if m, ok := t.By.(Model); ok {
		t.By = lastStep{m}
	} else {
		t.invalid = fmt.Errorf("only a model has unaveraged weights, and %s is none", t.By)
	}
	return t
}

type lastStep struct{ model Model }

func (l lastStep) String() string             { return l.model.String() + " at its last step" }
func (l lastStep) Needs(*Lab) []Stage         { return []Stage{l.model} }
func (l lastStep) Settings(*Lab) (any, error) { return nil, nil }
func (l lastStep) TrainedOn() []Corpus        { return l.model.TrainedOn() }
func (l lastStep) Reseed(n uint64) Translator { return lastStep{l.model.Reseeded(n)} }

func (l lastStep) Decoder(lab *Lab, o search.Options) (Decoder, error) {
	return decoderOf(lab, []Model{l.model}, checkpointFile, o)
}
