package experiment

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// An Ensemble translates with the mean of some models' probabilities. They need one vocabulary, and may differ in all else.
type Ensemble []Model

// Ensemble describes m and its parents trained from n seeds, of which the first is m's own.
func (m Model) Ensemble(n int) (e Ensemble) {
	for seed := range n {
		e = append(e, m.Reseeded(uint64(seed)))
	}
	return e
}

func (e Ensemble) String() string {
	names := make([]string, len(e))
	for i, m := range e {
		names[i] = m.String()
	}
	return "the ensemble of " + strings.Join(names, "; ")
}

// Translate describes e's translation of one part of a corpus.
func (e Ensemble) Translate(c Corpus, part Part) Translation { return Translate(e, c, part) }

// Needs returns the models.
func (e Ensemble) Needs(*Lab) (stages []Stage) {
	for _, m := range e {
		stages = append(stages, m)
	}
	return stages
}

// Settings are none, but it refuses models whose vocabularies are known to differ before any is trained.
func (e Ensemble) Settings(lab *Lab) (any, error) {
	if len(e) == 0 {
		return nil, errors.New("an ensemble needs at least one model")
	}
	first, _ := lab.Key(e[0].Vocab) // the models report any error
	for _, m := range e {
		if key, _ := lab.Key(m.Vocab); key != first && m.Vocab.Corpora() != nil && e[0].Vocab.Corpora() != nil {
			return nil, fmt.Errorf("an ensemble needs one vocabulary, and %s and %s have different ones", e[0], m)
		}
	}
	return nil, nil
}

// TrainedOn returns each model's corpora.
func (e Ensemble) TrainedOn() (corpora []Corpus) {
	for _, m := range e {
		corpora = append(corpora, m.TrainedOn()...)
	}
	return corpora
}

// Reseed reseeds each model.
func (e Ensemble) Reseed(n uint64) Translator {
	e = slices.Clone(e)
	for i, m := range e {
		e[i] = m.Reseeded(n)
	}
	return e
}

// Decoder searches with the checkpoint averages that training kept.
func (e Ensemble) Decoder(lab *Lab, o search.Options) (Decoder, error) {
	return decoderOf(lab, e, train.ModelFile, o)
}
