package evaluate

import (
	"cmp"
	"slices"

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
	Rates          []float64 // the learning rate of each step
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
		run.Rates = append(run.Rates, r.LearningRate(start+1+step, r.Model.Width))
	}
	run.PeakRate = slices.Max(run.Rates)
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

// ScoresByStep returns the step at which each model was kept, and its score on c's dev set. It passes over a model that
// was kept no later than the one before it.
func ScoresByStep(lab *experiment.Lab, c experiment.Corpus, models ...experiment.Model) (steps, scores []float64, _ error) {
	for _, m := range models {
		run, err := RunOf(lab, m)
		if err != nil {
			return nil, nil, err
		}
		if run == nil || steps != nil && float64(run.KeptAt) <= steps[len(steps)-1] {
			continue
		}
		e, err := Value(Output{Of: m.Translate(c, experiment.Dev)}, 1).Test(lab)
		if err != nil {
			return nil, nil, err
		}
		steps, scores = append(steps, float64(run.KeptAt)), append(scores, e.Mean().Value)
	}
	return steps, scores, nil
}
