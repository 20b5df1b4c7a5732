package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// training warms up, and gives use a timer of a short run that ends with a validation and a checkpoint.
func (w *Workload) training(ctx context.Context, b *backend.Backend, use func(timer) error) error {
	dir, err := os.MkdirTemp("", "heirloom-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	state := train.Untrained(w.Config, w.Recipe)
	state.Vocab = wordpiece.Build(nil, 0) // a checkpoint must hold one
	searcher, err := search.New(b, state.Trained, toSourceLength(1))
	if err != nil {
		return err
	}
	defer searcher.Close()

	var times runTimes
	job := train.Job{Recipe: w.Recipe, Dataset: train.InMemory(w.Pairs)}
	job.SaveEvery = train.SaveInterval(w.Config)
	job.OnStep = func(p train.Progress, _ float64) {
		if times.validated.IsZero() {
			times.marks = append(times.marks, mark{time.Now(), p.Steps, p.Tokens})
		}
	}
	job.Dev = func(ctx context.Context, weights transformer.DeviceWeights) (float64, error) {
		err := searcher.SetWeights(weights)
		if err == nil {
			_, err = searcher.Search(ctx, w.Dev)
		}
		times.validated = time.Now()
		return 0, err
	}

	if job.MaxSteps = w.Steps; b.CompilesQuickly() { // otherwise the whole run warms up, so that every graph is compiled
		job.MaxSteps = w.Warmup
	}
	if _, err := train.Run(ctx, b, state, job); err != nil {
		return err
	}
	job.MaxSteps, job.Checkpoint = w.Steps, filepath.Join(dir, "checkpoint.npz")
	return use(func() (Measurement, error) {
		times = runTimes{marks: []mark{{at: time.Now()}}}
		if _, err := train.Run(ctx, b, state, job); err != nil {
			return Measurement{}, err
		}
		times.saved = time.Now()
		return times.inALongRun(job), nil
	})
}

// runTimes say when a run reached some steps, and then had validated, and then had saved.
type runTimes struct {
	marks            []mark
	validated, saved time.Time
}

type mark struct {
	at            time.Time
	steps, tokens int
}

// inALongRun charges the validation and the checkpoint as often as the job has them. A large model's checkpoint takes
// longer than all the steps that are timed, but comes once in tens of thousands.
func (t runTimes) inALongRun(job train.Job) Measurement {
	first, last := t.marks[0], t.marks[len(t.marks)-1]
	if len(t.marks) > 2 {
		first = t.marks[1] // before it, the state is uploaded
	}
	stepping, validation, checkpoint := last.at.Sub(first.at).Seconds(), t.validated.Sub(last.at).Seconds(), t.saved.Sub(t.validated).Seconds()
	steps, tokens := float64(last.steps-first.steps), float64(last.tokens-first.tokens)
	seconds := (stepping + validation*steps/float64(job.ValidateEvery)) * (1 + checkpoint/job.SaveEvery.Seconds())
	return Measurement{Rate: tokens / seconds, Note: fmt.Sprintf("%.1f ms a step of %.0f tokens; %.2f s to validate, every %d steps; %.2f s to save, every %.0f s",
		1000*stepping/steps, tokens/steps, validation, job.ValidateEvery, checkpoint, job.SaveEvery.Seconds())}
}
