package evaluate

import (
	"cmp"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// A Run is how the training of one model went.
type Run struct {
	train.Progress
	Start          int // the step at which it left its parent, from which its curve goes on
	KeptAt         int // counted from Start
	Dev            float64
	PeakRate       float64
	Dropout        float64
	StoppedEarly   bool
	Pairs, TooLong int
}

// RunOf returns nil for a model that was trained elsewhere.
func RunOf(lab *experiment.Lab, m experiment.Model) (*Run, error) {
	record, err := lab.Record(m)
	if err != nil || record.Training == nil {
		return nil, err
	}
	r, _ := lab.Recipe(m) // Record has reported any error
	p := *record.Training
	kept, start := p.Curve[r.KeptValidation(p)], p.Curve[len(p.Curve)-1].Step-p.Steps
	run := &Run{Progress: p, Start: start, KeptAt: kept.Step - start, Dev: kept.Dev, Dropout: r.Dropout.Residual,
		StoppedEarly: p.Steps < r.MaxSteps, Pairs: record.Counts["pairs"], TooLong: record.Counts["too_long"]}
	for step := range p.Steps {
		run.PeakRate = max(run.PeakRate, r.LearningRate(start+1+step, r.Model.Width))
	}
	return run, nil
}

// TrainedPairs counts the authentic pairs that a system was trained on, which leaves out those that were too long.
// It is -1 for a system from elsewhere.
func TrainedPairs(lab *experiment.Lab, system experiment.Translator) (int, error) {
	corpora := system.TrainedOn()
	if len(corpora) == 0 {
		return -1, nil
	}
	if m, ok := modelIn(lab, system); ok {
		record, err := lab.Record(m)
		if err != nil || m.Corpus.Mixes() == nil {
			return record.Counts["pairs"], err
		}
		if record.Counts["too_long"] > 0 { // the record does not say how many of those are authentic
			return shortEnough(lab, m, m.Corpus.Authentic())
		}
	}
	record, err := lab.Record(corpora[0].Authentic())
	return record.Counts["train"], err
}

// modelIn returns the model that a system is, or the first that it decodes with, as an unaveraged one does.
func modelIn(lab *experiment.Lab, system experiment.Translator) (experiment.Model, bool) {
	if m, ok := system.(experiment.Model); ok {
		return m, true
	}
	for _, s := range system.Needs(lab) {
		if m, ok := s.(experiment.Model); ok && m.Trains() {
			return m, true
		}
	}
	return experiment.Model{}, false
}

// shortEnough counts the training pairs of c that are within m's limit.
func shortEnough(lab *experiment.Lab, m experiment.Model, c experiment.Corpus) (n int, _ error) {
	vocab, err := lab.Wordpieces(m.Vocab)
	r, recipeErr := lab.Recipe(m)
	if err = cmp.Or(err, recipeErr); err != nil {
		return 0, err
	}
	err = corpus.Chunks(lab.Stream(c, experiment.Train), 1<<16)(func(pairs []corpus.Pair) error {
		n += len(train.Encode(pairs, vocab, r.MaxLength))
		return nil
	})
	return n, err
}
