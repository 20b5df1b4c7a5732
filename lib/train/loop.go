package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Job is training on one corpus.
type Job struct {
	Recipe
	Dataset Dataset
	// Dev scores averaged weights on the dev set, and must not keep them. Higher is better.
	Dev func(context.Context, transformer.DeviceWeights) (float64, error)

	// Checkpoint, if set, is the file to which the state is saved: every SaveEvery, when interrupted, and at the end.
	Checkpoint string
	SaveEvery  time.Duration
	// OnStep, if set, is called after each execution, which makes one update or on XLA many, with the recent loss of a token.
	OnStep func(p Progress, loss float64)
}

// SaveInterval is the usual SaveEvery. Large models take long to write.
func SaveInterval(c transformer.Config) time.Duration {
	return 30 * time.Second * time.Duration(1+c.Size()/transformer.Large)
}

// ErrDiverged means that the loss or the weights stopped being finite.
var ErrDiverged = errors.New("training diverged")

// ErrOtherJob means that a checkpoint cannot be resumed by this job.
var ErrOtherJob = errors.New("the checkpoint comes from another corpus or recipe: resume it with its own, or transfer it")

// Run trains from state, which is new, transferred or a checkpoint of this job, until the dev score stops rising.
// However often it is interrupted and resumed, the result is that of an unbroken run.
func Run(ctx context.Context, b *backend.Backend, state *State, job Job) (*State, error) {
	l := &loop{Job: job, State: *state, saved: time.Now()}
	if err := l.admit(); err != nil {
		return nil, err
	}
	if job.Dataset.Pairs == 0 {
		return nil, fmt.Errorf("nothing to train on: none of the %d pairs fits in %d tokens", job.Dataset.Dropped, job.MaxLength)
	}
	var err error
	failure := backend.Try(func() {
		l.stepper = NewStepper(b, &l.State, job.Recipe)
		defer l.stepper.Close()
		l.forgetTensors()
		err = l.run(ctx)
	})
	if err = cmp.Or(failure, err); err != nil {
		return nil, err
	}
	return &l.State, nil
}

type loop struct {
	Job
	State
	stepper *Stepper
	loss    float64       // a moving average
	pace    time.Duration // of an update, in the last execution
	saved   time.Time
}

func (l *loop) run(ctx context.Context) error {
	p := &l.Progress
	next, stop := iter.Pull(l.stepper.Updates(l.Dataset))
	defer stop()
	for resumedAt := p.Steps; ; {
		// Validation comes first in the loop so that a run interrupted in the middle of it resumes there.
		if l.validationIsDue() {
			if err := l.validate(ctx); err != nil && ctx.Err() == nil {
				return err
			}
		}
		finished := !l.validationIsDue() && p.Steps >= l.EarliestEnd(*p)
		if !finished && ctx.Err() != nil && p.Steps == resumedAt {
			return ctx.Err() // there is nothing new to save
		}
		if finished || ctx.Err() != nil || l.Checkpoint != "" && time.Since(l.saved) >= l.SaveEvery {
			if err := l.save(); err != nil || finished {
				return err
			}
			l.forgetTensors()
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}

		updates := make([]Update, l.stride())
		for i := range updates {
			updates[i], _ = next()
		}
		if err := l.advance(updates); err != nil {
			return err
		}
		if l.AverageCheckpoints > 0 && (p.Steps%l.checkpointEvery() == 0 || p.Steps == l.MaxSteps) {
			l.stepper.addCheckpoint()
		}
		if l.OnStep != nil {
			l.OnStep(*p, l.loss)
		}
	}
}

// stride is the number of updates for the next execution: as many as can go before the host is needed again,
// and few enough that an interruption is soon answered.
func (l *loop) stride() int {
	longest := 3 * time.Second
	if l.Checkpoint != "" {
		longest = min(longest, l.SaveEvery)
	}
	done, timely := l.Progress.Steps, max(1, int(longest/cmp.Or(l.pace, time.Hour)))
	return min(timely, l.stepper.Most(), l.checkpointEvery()-done%l.checkpointEvery(), l.MaxSteps-done)
}

// checkpointEvery is the number of steps between the checkpoints that a validation averages.
func (l *loop) checkpointEvery() int { return l.ValidateEvery / max(l.AverageCheckpoints, 1) }

// advance makes some updates, and notes their losses.
func (l *loop) advance(updates []Update) error {
	p, start := &l.Progress, time.Now()
	for i, loss := range l.stepper.Run(updates) {
		l.Step, p.Steps, p.Tokens = l.Step+1, p.Steps+1, p.Tokens+updates[i].Tokens
		if math.IsNaN(float64(loss)) || math.IsInf(float64(loss), 0) {
			return l.diverged("the loss is")
		}
		p.IntervalLoss += float64(loss)
		l.loss = 0.96*cmp.Or(l.loss, float64(loss)) + 0.04*float64(loss)
	}
	l.pace = time.Since(start) / time.Duration(len(updates))
	return nil
}

// intervalSteps is the number of steps since the last point of the curve.
func (l *loop) intervalSteps() int {
	return l.Progress.Steps - min(len(l.Progress.Curve)*l.ValidateEvery, l.Progress.Steps)
}

func (l *loop) validationIsDue() bool {
	n := l.intervalSteps()
	return n == l.ValidateEvery || n > 0 && l.Progress.Steps == l.MaxSteps
}

// validate scores the average of the weights on the dev set, and keeps it if it is the best so far.
func (l *loop) validate(ctx context.Context) error {
	p, steps := &l.Progress, l.intervalSteps()
	mean, finite := l.stepper.mean((steps + l.checkpointEvery() - 1) / l.checkpointEvery())
	defer func() { backend.Free(mean...) }()
	if !finite {
		return l.diverged("the weights are")
	}
	score, err := l.Dev(ctx, mean)
	if err != nil {
		return err
	}
	p.Curve, p.IntervalLoss = append(p.Curve, Point{Step: l.Step, Loss: p.IntervalLoss / float64(steps), Dev: score}), 0
	if l.stepper.dropCheckpoints(); l.KeptValidation(*p) == len(p.Curve)-1 {
		l.stepper.best, mean = mean, l.stepper.best
	}
	return nil
}

// forgetTensors drops the host's copies, which are out of date after one update.
func (l *loop) forgetTensors() {
	l.Weights, l.Moments, l.Progress.Average, l.Progress.CheckpointSum, l.Progress.Best = nil, nil, nil, nil, nil
}

// save brings the state up to date and writes the checkpoint, but never replaces a good one with a bad one.
func (l *loop) save() error {
	defer func() { l.saved = time.Now() }()
	if l.stepper.Download(&l.State); !l.Weights.Finite() || !l.Moments.Finite() {
		return l.diverged("the weights are")
	}
	if l.Checkpoint == "" {
		return nil
	}
	return l.Save(l.Checkpoint)
}

func (l *loop) diverged(what string) error {
	return fmt.Errorf("%w: %s not finite at step %d, at a learning rate of %.3g; the last good checkpoint is kept; "+
		"try a lower learning rate, a longer warm-up or larger batches",
		ErrDiverged, what, l.Step, l.LearningRate(l.Step, l.Config.Width))
}

// admit refuses to resume on another corpus or recipe, and to carry moments over to another optimiser.
func (l *loop) admit() error {
	if err := cmp.Or(l.Check(), l.Config.Check()); err != nil {
		return err
	}
	if have, want := l.Optimizer.Name, l.Recipe.Optimizer.Name; have != want {
		return fmt.Errorf("the model was trained with %s and cannot go on with %s: the moments differ", have, want)
	}
	l.Optimizer, l.Trained.Parts = l.Recipe.Optimizer, l.Recipe.Parts
	id, err := jobHash(l.Recipe, l.Dataset)
	if err != nil {
		return err
	}
	if l.Progress.Job != "" && l.Progress.Job != id {
		return ErrOtherJob
	}
	l.Progress.Job, l.Progress.EpochSteps = id, l.epochSteps(l.Dataset)
	return nil
}
