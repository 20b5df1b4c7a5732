package experiment

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// Resolve computes the stages behind values that are not yet stored. Independent ones run side by side if the
// machine has the cores for it.
func (lab *Lab) Resolve(values ...any) error {
	plan, err := lab.Plan(values...)
	if err = cmp.Or(err, lab.Obtain(plan)); err != nil {
		return err
	}
	lab.ResolveEach([][]any{values}, func(_ int, failure error) { err = failure })
	return err
}

// ResolveEach resolves several groups of values, such as notebooks, and calls done for each in order as soon as it
// can. Cores that an early group leaves idle go to a later one. A stage that fails stops only the groups that need it.
func (lab *Lab) ResolveEach(groups [][]any, done func(group int, err error)) {
	ctx, cancel := context.WithCancel(lab.ctx)
	worker := *lab
	worker.ctx = ctx
	s := schedule{lab: &worker, started: map[string]bool{}, ended: map[string]bool{}, results: make(chan result)}
	for _, values := range groups {
		plan, err := lab.Plan(values...)
		s.plans, s.failures = append(s.plans, slices.DeleteFunc(plan, func(s Step) bool { return s.Stored })), append(s.failures, err)
	}
	slots := lab.sideBySide(slices.Concat(s.plans...))
	for next := 0; next < len(groups); {
		s.start(slots)
		if s.failures[next] != nil || !slices.ContainsFunc(s.plans[next], s.pending) {
			done(next, s.failures[next])
			next++
		} else {
			s.await()
		}
	}
	for cancel(); s.running > 0; { // only failed groups wanted these, which save their work
		s.await()
	}
}

// sideBySide is how many stages may run at once. A GPU's memory is for one.
func (lab *Lab) sideBySide(plan []Step) int {
	if !slices.ContainsFunc(plan, Step.RunsModel) {
		return 1
	}
	if b, err := lab.backend(); err != nil || b.IsGPU() {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), 4)
}

type schedule struct {
	lab      *Lab
	plans    [][]Step // what each group lacked at the start
	failures []error  // of each group

	started, ended map[string]bool // by key
	running        int
	results        chan result
}

type result struct {
	key string
	err error
}

func (s *schedule) pending(step Step) bool { return !s.ended[step.Key] }

// start fills the free slots with stages that have all they need. Text goes first, so that no model is trained for
// a group whose corpus turns out to be missing.
func (s *schedule) start(slots int) {
	missing := func(key string) bool { return !s.lab.store.has(key) }
	for _, text := range []bool{true, false} {
		for group, plan := range s.plans {
			for _, step := range plan {
				if s.running == slots || s.failures[group] != nil {
					break
				}
				if step.RunsModel() != text && !s.started[step.Key] && !slices.ContainsFunc(step.Needs, missing) {
					s.started[step.Key], s.running = true, s.running+1
					go func() { s.results <- result{step.Key, s.lab.compute(step.Stage)} }()
				}
			}
		}
	}
}

// await waits for one stage to end.
func (s *schedule) await() {
	r := <-s.results
	s.ended[r.key], s.running = true, s.running-1
	for group, plan := range s.plans {
		if slices.ContainsFunc(plan, func(step Step) bool { return step.Key == r.key }) {
			s.failures[group] = cmp.Or(s.failures[group], r.err)
		}
	}
}

// compute stores the result of a stage whose needs are stored.
func (lab *Lab) compute(s Stage) error {
	key, id, err := lab.identify(s)
	if err = cmp.Or(err, lab.ctx.Err()); err != nil {
		return err
	}
	waiting := func() { lab.Display.Logf("Waiting for another process, which is working on: %s", s) }
	err = lab.store.fill(lab.ctx, key, waiting, func(dir string) (Record, error) {
		record, start := Record{Format: RecordFormat, Name: s.String(), identity: id, Seed: lab.Seed}, time.Now()
		err := writeLines(filepath.Join(dir, nameFile), []string{record.Name})
		if err == nil {
			err = s.compute(lab, dir, &record)
		}
		record.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
		return record, err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", s, err)
	}
	return nil
}
