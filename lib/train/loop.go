package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Job is training on one corpus.
type Job struct {
	Recipe
	Dataset Dataset
	// Dev scores averaged weights on the dev set. Higher is better.
	Dev func(context.Context, transformer.Weights) (float64, error)

	// Checkpoint, if set, is the file to which the state is saved: every SaveEvery, when interrupted, and at the end.
	Checkpoint string
	SaveEvery  time.Duration
	// OnStep, if set, is called after every update, with the recent loss of a token, or 0 before any is known.
	OnStep func(p Progress, loss float64)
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
		l.Weights, l.Moments, l.Progress.Average = nil, nil, nil // they live on the device until they are saved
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
	unread  []*tensors.Tensor // the losses of the latest steps, still on the device
	loss    float64           // the mean of those that were read last
	saved   time.Time
}

func (l *loop) run(ctx context.Context) error {
	p := &l.Progress
	resumedAt := p.Steps
	for input := range l.stepper.Inputs(l.Dataset, p.Steps) {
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
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}

		l.unread = append(l.unread, l.stepper.Step(input))
		l.Step, p.Steps, p.Tokens = l.Step+1, p.Steps+1, p.Tokens+input.Tokens
		if l.AverageCheckpoints > 0 && (p.Steps%(l.ValidateEvery/l.AverageCheckpoints) == 0 || p.Steps == l.MaxSteps) {
			p.CheckpointSum = p.CheckpointSum.Plus(l.stepper.Weights())
		}
		if len(l.unread) == unreadLosses || l.validationIsDue() {
			if err := l.readLosses(); err != nil {
				return err
			}
		}
		if l.OnStep != nil {
			l.OnStep(*p, l.loss)
		}
	}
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
	mean := l.stepper.Average()
	if l.AverageCheckpoints > 0 {
		mean = p.CheckpointSum.Over((steps*l.AverageCheckpoints + l.ValidateEvery - 1) / l.ValidateEvery)
	}
	if !mean.Finite() {
		return l.diverged("the weights are", l.Step)
	}
	score, err := l.Dev(ctx, mean)
	if err != nil {
		return err
	}
	p.Curve = append(p.Curve, Point{Step: l.Step, Loss: p.IntervalLoss / float64(steps), Dev: score})
	p.CheckpointSum, p.IntervalLoss = nil, 0
	if l.KeptValidation(*p) == len(p.Curve)-1 {
		p.Best = mean
	}
	return nil
}

// unreadLosses is how many stay on the device. Fetching each at once would make a GPU wait.
const unreadLosses = 25

// readLosses fetches them.
func (l *loop) readLosses() error {
	defer func() { backend.Free(l.unread...); l.unread = nil }()
	for i, t := range l.unread {
		loss := float64(backend.Download[float32](l.stepper.backend, t)[0])
		if math.IsNaN(loss) || math.IsInf(loss, 0) {
			return l.diverged("the loss is", l.Step-len(l.unread)+i+1)
		}
		l.Progress.IntervalLoss += loss
		l.loss += (loss - l.loss) / float64(i+1)
	}
	return nil
}

// save brings the state up to date and writes the checkpoint, but never replaces a good one with a bad one.
func (l *loop) save() error {
	if err := l.readLosses(); err != nil {
		return err
	}
	l.Weights, l.Moments, l.Progress.Average, l.saved = l.stepper.Weights(), l.stepper.Moments(), l.stepper.Average(), time.Now()
	if !l.Weights.Finite() || !l.Moments.Finite() {
		return l.diverged("the weights are", l.Step)
	}
	if l.Checkpoint == "" {
		return nil
	}
	return l.Save(l.Checkpoint)
}

func (l *loop) diverged(what string, step int) error {
	return fmt.Errorf("%w: %s not finite at step %d, at a learning rate of %.3g; the last good checkpoint is kept; "+
		"try a lower learning rate, a longer warm-up or larger batches",
		ErrDiverged, what, step, l.LearningRate(step, l.Config.Width))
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
