package slurm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/heirloom-mt/heirloom/lib/stage"
)

// Work is what a job does on its node: it stores the step with a key, or does one of its parts, which count from 1.
// Near the time limit it saves its work and goes back into the queue. It calls makePlan once it can hear of that limit.
func Work(ctx context.Context, key string, part int, makePlan func() (*stage.Store, stage.Plan, error)) error {
	inTime, stop := signal.NotifyContext(ctx, syscall.SIGUSR1)
	defer stop()
	store, plan, err := makePlan()
	if err != nil {
		return err
	}
	step, planned := plan.Find(key)
	switch {
	case step.Stored, !planned && store.Has(key):
		return nil
	case !planned:
		return fmt.Errorf("the plan on this node has no stage %s; if a file that it reads has changed, submit the jobs again", key)
	case part < 0 || part > step.Parts:
		return fmt.Errorf("%s has no part %d", step.Name, part)
	}
	j, start := &job{step: step, part: part}, time.Now()
	logf(store, "%s: starting %s", start.Format(time.DateTime), j.title())
	if err = j.fill(inTime, store, plan); !errors.Is(err, context.Canceled) || ctx.Err() != nil {
		return err
	}
	if !store.SavedSince(key, start) { // it would be queued again for ever
		return fmt.Errorf("the time limit came before %s could save any work; give a longer one, as in --sbatch=--time=24:00:00", j.title())
	}

	logf(store, "The time limit is near. The work is saved, and the job goes back into the queue.")
	self := os.Getenv("SLURM_JOB_ID") // it keeps its id, so those that wait for it go on waiting
	if part > 0 {                     // one task's id is the whole array's
		self = fmt.Sprintf("%s_%d", os.Getenv("SLURM_ARRAY_JOB_ID"), part)
	}
	if _, err := run(context.WithoutCancel(ctx), nil, "", "scontrol", "requeue", self); err != nil {
		return err
	}
	<-ctx.Done() // Slurm ends this run; leaving first would count as success
	return ctx.Err()
}

// fill does a job's work, after that of any need that has been pruned since it was queued.
func (j *job) fill(ctx context.Context, store *stage.Store, plan stage.Plan) error {
	for _, key := range j.step.After {
		if need, _ := plan.Find(key); !store.Has(key) {
			if err := (&job{step: need}).fill(ctx, store, plan); err != nil {
				return err
			}
		}
	}
	if j.part == 0 {
		return store.Fill(ctx, j.step)
	}
	if err := store.FillPart(ctx, j.step, j.part-1); err != nil || store.Has(j.step.Key) {
		return err
	}
	path, text := j.receipt(store)
	return stage.WriteFile(path, func(w io.Writer) error { _, err := io.WriteString(w, text); return err })
}
