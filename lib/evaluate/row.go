package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// Level is the papers' significance level.
const Level = 0.05

// A Row is translations of one test set, which one metric judges.
type Row struct {
	Metric score.Metric
	Text   corpus.Corpus // with the first system's sources
	Lines  [][]string    // by system
}

// Load reads some outputs, and refuses them unless they have the same references.
func Load(lab *experiment.Lab, outputs ...Output) (r Row, err error) {
	if len(outputs) == 0 {
		return r, errors.New("a row needs at least one system")
	}
	for i, o := range outputs {
		text, lines, err := o.load(lab)
		if err != nil {
			return r, err
		}
		if r.Lines = append(r.Lines, lines); i == 0 {
			r.Text = text
		} else if !slices.Equal(text.Targets(), r.Text.Targets()) {
			return r, fmt.Errorf("%s and %s have different references, and cannot be compared; have both Translate one corpus, in one domain", outputs[0].Of, o.Of)
		}
	}
	r.Metric, err = metricOf(lab, outputs)
	return r, err
}

// A Score is one system's in a row.
type Score struct {
	score.Sampled         // by the row's metric
	BLEU, ChrF    float64 // one of them is its Value
	// P is the fraction of the resamples in which it does not beat the system that it is tested against. The first has NaN.
	P float64
}

// Scores tests each system against the first, or if chained against the one before it.
func (r Row) Scores(chained bool) ([]Score, error) {
	references := r.Text.Targets()
	sampled, err := r.Metric.Resample(references, r.Lines...)
	scores := make([]Score, len(sampled))
	for i := 0; i < len(sampled) && err == nil; i++ {
		s := Score{Sampled: sampled[i], BLEU: sampled[i].Value, P: math.NaN()}
		if i > 0 && chained {
			s.P, _ = s.Minus(sampled[i-1]).P()
		} else if i > 0 {
			s.P, _ = s.Minus(sampled[0]).P()
		}
		if r.Metric.Name() == "BLEU" {
			s.ChrF, err = score.ChrF().Corpus(r.Lines[i], references)
		} else {
			s.ChrF = s.Value
			s.BLEU, err = score.BLEU(false).WithTokeniser(score.TokeniserFor(references)).Corpus(r.Lines[i], references)
		}
		scores[i] = s
	}
	return scores, err
}

// A Change is by how much chrF the last system leads the first on one sentence.
type Change struct {
	Sentence int
	Gain     float64
}

// Changes returns the sentences that gain and those that lose, each from the highest gain down.
func (r Row) Changes() (better, worse []Change) {
	for i, p := range r.Text {
		gain := score.ChrF().Sentence(r.Lines[len(r.Lines)-1][i], p.Target) - score.ChrF().Sentence(r.Lines[0][i], p.Target)
		if gain > 0 {
			better = append(better, Change{i, gain})
		} else if gain < 0 {
			worse = append(worse, Change{i, gain})
		}
	}
	for _, changes := range [][]Change{better, worse} {
		slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.Gain, a.Gain) })
	}
	return better, worse
}
