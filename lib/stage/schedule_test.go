package stage

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
)

// run returns each plan's error, and requires that done is called for all in order.
func (f *fake) run(ctx context.Context, slots int, plans ...Plan) (errs []error) {
	f.t.Helper()
	f.Run(ctx, plans, Machine{Slots: slots}, func(plan int, err error) {
		if plan != len(errs) {
			f.t.Errorf("plan %d is done after %d others", plan, len(errs))
		}
		errs = append(errs, err)
	})
	if len(errs) != len(plans) {
		f.t.Fatalf("%d of %d plans are done", len(errs), len(plans))
	}
	return errs
}

func TestRunSharesStepsWithinItsSlots(t *testing.T) {
	for _, slots := range []int{0, 1, 3} {
		f := newFake(t)
		a := f.step("a")
		var plans []Plan
		var running, excess atomic.Int32
		for _, name := range []string{"b", "c", "d", "e", "f"} {
			step := f.step(name, a)
			compute := step.Compute
			step.Compute = func(ctx context.Context, dir string, r *Record) error {
				if now := running.Add(1); int(now) > max(1, slots) {
					excess.Add(1)
				}
				defer running.Add(-1)
				return compute(ctx, dir, r)
			}
			plans = append(plans, Plan{a, step})
		}
		must(t, errors.Join(f.run(t.Context(), slots, append(plans, nil)...)...))
		if len(f.written) != 12 || excess.Load() > 0 || f.read(plans[4][1], first) != "f(a)" {
			t.Errorf("%d slots, exceeded %d times: wrote %v", slots, excess.Load(), f.written)
		}
	}
}

func TestFailedPlanHoldsUpNoOther(t *testing.T) {
	f, failure := newFake(t), errors.New("no data")
	endless, bad, good := f.step("endless"), f.step("bad"), f.step("good")
	endless.Compute = func(ctx context.Context, _ string, _ *Record) error { <-ctx.Done(); return ctx.Err() }
	bad.Compute = func(context.Context, string, *Record) error { return failure }
	errs := f.run(t.Context(), 2, Plan{endless, bad}, Plan{good}, Plan{bad, f.step("child", bad)})
	if !errors.Is(errs[0], failure) || errs[1] != nil || !errors.Is(errs[2], failure) || len(f.written) != 2 {
		t.Errorf("got %v, and wrote %v", errs, f.written)
	}
	if got := f.states()[endless.Key]; got == Running {
		t.Error("Run returned while a step was running")
	}
}

func TestCancelledRunEndsEveryPlan(t *testing.T) {
	f := newFake(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	a := f.step("a")
	a.Compute = func(ctx context.Context, _ string, _ *Record) error { cancel(); return ctx.Err() }
	for i, err := range f.run(ctx, 1, Plan{a}, Plan{a, f.step("b", a)}, Plan{f.step("c")}) {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("plan %d: got %v", i, err)
		}
	}
}

func TestRunSkipsStoredStepsAndTrainsLast(t *testing.T) {
	f := newFake(t)
	stored, model := f.step("stored"), f.step("model")
	stored.Stored, model.GPU = true, true
	must(t, f.run(t.Context(), 1, Plan{stored, model, f.step("data")})[0])
	if !slices.Equal(f.written, []string{"data/" + first, "data/" + second, "model/" + first, "model/" + second}) {
		t.Errorf("wrote %v", f.written)
	}
}

func TestSmallStepsShareAGPUAndLargeOnesDoNot(t *testing.T) {
	for _, c := range []struct {
		whole    bool
		together int
	}{{true, 2}, {false, 2 * SharesOfGPU}} {
		f := newFake(t)
		var plan Plan
		var on [2]atomic.Int32
		var arrived atomic.Int32
		full := make(chan struct{})
		for i := range 3 * SharesOfGPU {
			step := f.step(string(rune('a' + i)))
			step.GPU, step.WholeGPU = true, c.whole
			step.Compute = func(ctx context.Context, _ string, _ *Record) error {
				defer on[PlaceOf(ctx).GPU].Add(-1)
				if n := int(on[PlaceOf(ctx).GPU].Add(1)); n > c.together/2 {
					t.Errorf("%+v: %d steps on one GPU", c, n)
				}
				if int(arrived.Add(1)) == c.together {
					close(full)
				}
				<-full
				return nil
			}
			plan = append(plan, step)
		}
		f.Run(t.Context(), []Plan{plan}, Machine{Slots: 100, GPUs: 2}, func(_ int, err error) { must(t, err) })
	}
}
