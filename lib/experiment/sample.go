package experiment

import (
	"cmp"
	"fmt"
	"math"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// Sample keeps a fraction of the training pairs. For one seed, a smaller sample lies within a larger.
func (c Corpus) Sample(fraction float64) Corpus {
	if fraction == 1 {
		return c
	}
	return c.Then(sample{fraction: fraction})
}

// AsLargeAs keeps a sample of the training pairs with as many as the catalogue gives another corpus.
func (c Corpus) AsLargeAs(other Corpus) Corpus { return c.Then(sample{1, &other}) }

type sample struct {
	fraction float64
	most     *Corpus
}

func (sample) isSymmetric()       {}
func (sample) Needs(*Lab) []Stage { return nil }

func (s sample) String() string {
	if s.most != nil {
		return "as large as " + s.most.Direction()
	}
	return fmt.Sprintf("%.3g%%", 100*s.fraction)
}

func (s sample) resize(lab *Lab, _ Corpus, n int) int {
	if s.most != nil {
		n = min(n, s.most.size(lab))
	}
	return max(1, int(math.Round(float64(n)*s.fraction)))
}

func (s sample) Settings(lab *Lab) (any, error) {
	if !(s.fraction > 0 && s.fraction <= 1) {
		return nil, fmt.Errorf("a sample is a fraction of the pairs, above 0 and up to 1, not %g", s.fraction)
	}
	if s.most != nil {
		_, err := s.most.Entry(lab)
		return map[string]any{"pairs": s.most.size(lab), "seed": lab.Seed}, err
	}
	return map[string]any{"fraction": s.fraction, "seed": lab.Seed}, nil
}

func (s sample) Apply(lab *Lab, before Corpus, _ *stage.Record) (Splits, error) {
	splits, err := before.Splits(lab)
	record, recordErr := lab.Record(before)
	n := record.Counts["train"]
	splits.Train = splits.Train.Pick(corpus.Draw(s.resize(lab, before, n), n, lab.Seed))
	return splits, cmp.Or(err, recordErr)
}
