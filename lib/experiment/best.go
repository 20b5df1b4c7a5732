package experiment

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/stage"
)

// Best is the choice, among models of one corpus, of the first that scores highest on the dev set.
type Best struct{ Among []Model }

func (b Best) String() string {
	names := make([]string, len(b.Among))
	for i, m := range b.Among {
		names[i] = m.String()
	}
	return "the best of: " + strings.Join(names, "; ")
}

// Needs returns each model's translation of the dev set.
func (b Best) Needs(*Lab) (stages []Stage) {
	for _, m := range b.Among {
		stages = append(stages, m.On(Dev))
	}
	return stages
}

// Settings are the metric.
func (b Best) Settings(lab *Lab) (any, error) {
	if len(b.Among) == 0 {
		return nil, errors.New("there is no model to choose")
	}
	return map[string]any{"metric": b.Among[0].Corpus.Metric(lab).Signature()}, nil
}

// Compute notes the choice in the record.
func (b Best) Compute(lab *Lab, _ string, r *stage.Record) error {
	scores := make([]float64, len(b.Among))
	for i, m := range b.Among {
		dev, err := lab.Text(m.On(Dev).Corpus, Dev)
		lines, linesErr := lab.Lines(m.On(Dev))
		if err = cmp.Or(err, linesErr); err == nil {
			scores[i], err = b.Among[0].Corpus.Metric(lab).Corpus(lines, dev.Targets())
		}
		if err != nil {
			return err
		}
	}
	r.Counts["chosen"] = slices.Index(scores, slices.Max(scores))
	return nil
}

// Chosen returns the model that is best on the dev set.
func (b Best) Chosen(lab *Lab) (Model, error) {
	record, err := lab.Record(b)
	if err != nil {
		return Model{}, err
	}
	return b.Among[record.Counts["chosen"]], nil
}
