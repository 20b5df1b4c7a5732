package train

import (
	"context"
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

func TestALoopOfStepsEqualsStepsOneByOne(t *testing.T) {
	for _, c := range []struct {
		Optimizer
		accumulate int
	}{{newJob().Optimizer, 1}, {Optimizer{Name: "adafactor", Warmup: 400, Rate: 1}, 2}, {Optimizer{"muon", 40, 0.04, 0.98, 0.1}, 3}} {
		job, b := newJob(), must(backend.Open())
		job.Optimizer, job.Accumulate, job.AverageCheckpoints = c.Optimizer, c.accumulate, 0
		if !b.CompilesQuickly() {
			job.Dropout = transformer.Dropout{} // whose bits differ between backends
		}
		want, got := newState(job), newState(job)
		one, many := NewStepper(must(backend.New("go")), want, job.Recipe), NewStepper(b, got, job.Recipe)
		var losses transformer.Weights
		var updates []Update
		for u := range one.Updates(job.Dataset) {
			if updates, losses = append(updates, u), append(losses, one.Run([]Update{u})); len(updates) == 5 {
				break
			}
		}
		looped := slices.Concat(many.runMany(updates[:1], 3), many.runMany(updates[1:4], 3), many.runMany(updates[4:], 3))
		one.Download(want)
		many.Download(got)
		all := func(s *State, losses []float32) transformer.Weights {
			return slices.Concat(s.Weights, s.Moments, s.Progress.Average, transformer.Weights{losses})
		}
		if d := distance(all(got, looped), all(want, slices.Concat(losses...))); !(d < 2e-4) || distance(got.Weights, newState(job).Weights) < 1e-3 {
			t.Errorf("%s: they differ by %g", c.Name, d)
		}
		one.Close()
		many.Close()
	}
}

func TestOnXLAStepsShareExecutionsAndRunsShareAGraph(t *testing.T) {
	job, b := newJob(), must(backend.Open())
	if b.CompilesQuickly() {
		t.Skip("set GOMLX_BACKEND=xla:cpu")
	}
	job.AverageCheckpoints, job.ValidateEvery, job.MaxSteps = 0, 200, 400
	job.Dev = func(context.Context, transformer.DeviceWeights) (float64, error) { return 1, nil }
	parent := must(Run(t.Context(), b, newState(job), job))
	job.Dataset, job.Seed, job.Optimizer.Rate = textOf(capitals(20, 5)), 2, 0.01
	must(Run(t.Context(), b, parent.Transfer(), job))
	if b.Executions() > 800/25 || b.Compilations() != 2 {
		t.Errorf("800 steps took %d executions and %d compilations", b.Executions(), b.Compilations())
	}
}

func TestPartsOfABatchHoldEachRowOnce(t *testing.T) {
	for _, c := range []struct{ rows, length, parts int }{{26, 32, 2}, {13, 64, 2}, {4, 100, 1}, {3, 600, 3}, {71, 32, 5}} {
		side := transformer.Rows{Length: c.length}
		for i := range c.rows {
			side.Sentences = append(side.Sentences, []transformer.Sentence{{int32(i)}})
		}
		parts, next := Batch{side, side}.split(), int32(0)
		for _, part := range parts {
			for i, row := range part.Source.Sentences {
				if row[0][0] != next || part.Target.Sentences[i][0][0] != next {
					t.Errorf("%+v: row %d is out of place", c, next)
				}
				next++
			}
		}
		if len(parts) != c.parts || int(next) != c.rows {
			t.Errorf("%+v: %d parts of %d rows", c, len(parts), next)
		}
	}
}
