package experiment

import (
	"math"
	"slices"
	"time"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// Estimate guesses how long the models in a plan that are not stored will take to train, and bounds that by their
// step limits. It times a few steps on this machine.
func (lab *Lab) Estimate(plan []Step) (likely, most time.Duration, err error) {
	var step time.Duration
	for _, s := range plan {
		m, trains := s.Stage.(Model)
		if !trains || s.Stored {
			continue
		}
		r := lab.Recipe(m)
		if step == 0 {
			if step, err = lab.timeStep(r); err != nil {
				return 0, 0, err
			}
		}
		steps := r.MaxSteps
		if r.Patience > 0 { // a rough fit to the runs in figures/
			steps = min(steps, int(80*math.Sqrt(float64(m.Corpus.size(lab)))))
		}
		likely, most = likely+time.Duration(steps)*step, most+time.Duration(r.MaxSteps)*step
	}
	return likely, most, nil
}

// timeStep times an update on a full batch, after one that compiles it.
func (lab *Lab) timeStep(r train.Recipe) (took time.Duration, err error) {
	b, err := lab.backend()
	if err != nil {
		return 0, err
	}
	const length = 32
	sentence := slices.Repeat(transformer.Sentence{2}, length)
	rows := transformer.Rows{Length: length, Sentences: slices.Repeat([][]transformer.Sentence{{sentence}}, max(1, r.BatchTokens/length))}
	err = backend.Try(func() {
		stepper := train.NewStepper(b, train.Untrained(lab.Scale.Model, r), r)
		defer stepper.Close()
		update := func() {
			backend.Download[float32](b, stepper.Step(stepper.Upload(1, slices.Repeat([]train.Batch{{Source: rows, Target: rows}}, r.Accumulate))))
		}
		update()
		start, steps := time.Now(), 0
		for ; steps < 10 && time.Since(start) < time.Second; steps++ {
			update()
		}
		took = time.Since(start) / time.Duration(steps)
	})
	return took, err
}
