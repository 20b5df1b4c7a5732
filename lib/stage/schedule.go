package stage

import (
	"cmp"
	"context"
	"slices"
)

// A Machine says how many steps may run at a time, and on how many GPUs.
type Machine struct{ Slots, GPUs int }

// SharesOfGPU is how many steps may run on one GPU, unless one takes it whole.
const SharesOfGPU = 8

// A Place is a GPU and one of its shares, both counted from 0.
type Place struct{ GPU, Share int }

// PlaceOf returns the one that the scheduler gave to the step with this context.
func PlaceOf(ctx context.Context) Place {
	place, _ := ctx.Value(Place{}).(Place)
	return place
}

// Run stores the missing steps of several plans, and calls done for each plan in order as soon
// as it can. Slots that an early plan leaves idle go to a later one. A step that fails stops only the plans that need it.
func (s *Store) Run(ctx context.Context, plans []Plan, m Machine, done func(plan int, err error)) {
	ctx, cancel := context.WithCancel(ctx)
	run := schedule{store: s, free: make([][]int, m.GPUs), failures: make([]error, len(plans)), started: map[string]bool{}, stored: map[string]bool{}, results: make(chan result)}
	for i := range m.GPUs * SharesOfGPU {
		run.free[i/SharesOfGPU] = append(run.free[i/SharesOfGPU], i%SharesOfGPU)
	}
	for _, plan := range plans {
		run.plans = append(run.plans, plan.Missing())
	}
	for next := 0; next < len(plans); {
		run.start(ctx, max(1, m.Slots))
		if run.failures[next] != nil || !slices.ContainsFunc(run.plans[next], func(step Step) bool { return !run.stored[step.Key] }) {
			done(next, run.failures[next])
			next++
		} else {
			run.await()
		}
	}
	for cancel(); run.running > 0; { // only failed plans wanted these, which save their work
		run.await()
	}
}

type schedule struct {
	store    *Store
	plans    []Plan  // what each lacked at the start
	failures []error // of each plan

	started, stored map[string]bool // by key
	running         int
	free            [][]int // the shares of each GPU, in order
	results         chan result
}

type result struct {
	key    string
	gpu    int
	shares []int
	err    error
}

// start fills the free slots with steps that have all they need. Those for a GPU go last, so that nothing is trained
// for a plan whose data turns out to be missing.
func (s *schedule) start(ctx context.Context, slots int) {
	for _, gpu := range []bool{false, true} {
		for i, plan := range s.plans {
			missing := func(key string) bool { _, lacked := plan.Find(key); return lacked && !s.stored[key] }
			for _, step := range plan {
				if s.running == slots || s.failures[i] != nil {
					break
				}
				if step.GPU == gpu && !s.started[step.Key] && !slices.ContainsFunc(step.After, missing) {
					s.launch(ctx, step)
				}
			}
		}
	}
}

// launch starts a step, on the least busy GPU if it needs one, unless that has no room.
func (s *schedule) launch(ctx context.Context, step Step) {
	r := result{key: step.Key}
	if step.GPU && len(s.free) > 0 {
		gpu, n := 0, 1
		for i, free := range s.free {
			if len(free) > len(s.free[gpu]) {
				gpu = i
			}
		}
		if step.WholeGPU {
			n = SharesOfGPU
		}
		if len(s.free[gpu]) < n {
			return
		}
		r.gpu, r.shares, s.free[gpu] = gpu, slices.Clone(s.free[gpu][:n]), s.free[gpu][n:]
		ctx = context.WithValue(ctx, Place{}, Place{gpu, r.shares[0]})
	}
	s.started[step.Key], s.running = true, s.running+1
	go func() {
		r.err = s.store.Fill(ctx, step)
		s.results <- r
	}()
}

// await waits for one step to end.
func (s *schedule) await() {
	r := <-s.results
	if s.stored[r.key], s.running = r.err == nil, s.running-1; r.shares != nil {
		s.free[r.gpu] = slices.Sorted(slices.Values(slices.Concat(s.free[r.gpu], r.shares)))
	}
	for i, plan := range s.plans {
		if _, needed := plan.Find(r.key); needed {
			s.failures[i] = cmp.Or(s.failures[i], r.err)
		}
	}
}
