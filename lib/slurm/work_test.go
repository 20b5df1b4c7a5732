package slurm

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

func TestPartsRunAtOnce(t *testing.T) {
	f, plan := newFake(t), chain()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var started atomic.Int32
	all, write := make(chan struct{}), plan[1].ComputePart
	plan[1].ComputePart = func(ctx context.Context, dir string, part int) error {
		if started.Add(1) == 3 {
			close(all)
		}
		select {
		case <-all:
			return write(ctx, dir, part)
		case <-ctx.Done():
			return errors.New("the other parts did not start")
		}
	}
	var parts sync.WaitGroup
	errs := make([]error, 3)
	for i := range errs {
		parts.Go(func() { errs[i] = f.work(ctx, plan, "b", i+1) })
	}
	parts.Wait()
	f.must(errors.Join(errs...))
	f.must(f.work(ctx, plan, "b", 0))
	if got := f.read("stages/b/result"); got != "012" || !f.Store.Has("b") {
		t.Errorf("the joined result is %q, want 012", got)
	}
}

func TestABacktranslationInPartsIsTheLocalOne(t *testing.T) {
	f := newFake(t)
	t.Setenv("HEIRLOOM_HOME", f.dir)
	scale, err := recipe.LoadScale("smoke")
	f.must(err)
	enfi := experiment.Pairs("en", "fi").ApartFromMono()
	model := experiment.Baseline(enfi.Reverse(), experiment.BalancedVocab(enfi, enfi)).WithSteps(10)
	synthetic := model.Backtranslate(enfi.Mono()).Sampled() // each shard's draws must not depend on who makes them
	newLab := func() *experiment.Lab { return experiment.NewLab(t.Context(), scale, 1, report.Display{}) }
	key, err := newLab().Key(synthetic)
	f.must(err)
	f.must(newLab().Resolve(synthetic))
	want := f.read("stages/" + key + "/translation.txt")
	f.must(os.RemoveAll(f.Store.Folder(key)))

	work := func(part int) error {
		return Work(t.Context(), key, part, func() (*stage.Store, stage.Plan, error) {
			lab := newLab()
			plan, err := lab.Plan(synthetic)
			return lab.Store, plan.Steps, err
		})
	}
	var parts sync.WaitGroup
	errs := make([]error, synthetic.Parts(newLab()))
	for i := range errs {
		parts.Go(func() { errs[i] = work(i + 1) })
	}
	parts.Wait()
	f.must(errors.Join(errs...))
	if shards, _ := filepath.Glob(filepath.Join(f.Store.Folder(key), stage.Scratch, "shard-*")); min(len(errs), len(shards)) < 2 {
		t.Fatalf("%d parts wrote %d shards, which tests no split", len(errs), len(shards))
	}
	t.Setenv("GOMLX_BACKEND", "none-such") // joining must open none
	f.must(work(0))
	if got := f.read("stages/" + key + "/translation.txt"); got != want || strings.TrimSpace(want) == "" {
		t.Errorf("the parts gave %d bytes, which differ from the local %d", len(got), len(want))
	}
}

func TestAPartOfAnotherResultIsDoneAgain(t *testing.T) {
	f, plan := newFake(t), chain()
	f.must(f.work(t.Context(), plan, "b", 1))
	f.must(os.RemoveAll(f.Store.Folder("a")))
	plan[0].Compute = func(_ context.Context, _ string, r *stage.Record) error { r.Counts["other"] = 1; return nil }
	f.must(f.work(t.Context(), plan, "a", 0))
	f.submit(plan)
	f.expect(f.job(101), "--array=1,2,3 ")
}

func TestNearTheTimeLimit(t *testing.T) {
	for name, test := range map[string]struct {
		part            int
		saves           bool
		requeued, error string
	}{
		"a job":         {0, true, "[scontrol requeue 60]", "context canceled"},
		"the last task": {2, true, "[scontrol requeue 60_2]", "context canceled"},
		"nothing saved": {2, false, "[]", "before step a, part 2 of 2 could save any work"},
	} {
		t.Run(name, func(t *testing.T) {
			f, s := newFake(t), step("a", test.part)
			t.Setenv("SLURM_JOB_ID", "60")
			t.Setenv("SLURM_ARRAY_JOB_ID", "60")
			write := s.ComputePart
			s.ComputePart = func(ctx context.Context, dir string, _ int) error {
				f.must(syscall.Kill(os.Getpid(), syscall.SIGUSR1))
				if <-ctx.Done(); test.saves {
					f.must(write(ctx, dir, 0))
					f.must(os.Chtimes(filepath.Join(dir, stage.Scratch, "0"), time.Time{}, time.Now().Add(time.Minute))) // a file's clock is coarse
				}
				return ctx.Err()
			}
			s.Compute = func(ctx context.Context, dir string, _ *stage.Record) error { return s.ComputePart(ctx, dir, 0) }

			ctx, end := context.WithTimeout(t.Context(), time.Minute)
			defer end()
			go func() { // as Slurm ends a job that it requeues
				for ctx.Err() == nil && len(f.calls("scontrol")) == 0 {
					time.Sleep(5 * time.Millisecond)
				}
				end()
			}()
			f.expect(f.work(ctx, stage.Plan{s}, "a", test.part), test.error)
			f.expect(f.calls("scontrol"), test.requeued)
		})
	}
}

func TestAJobForWhatIsNotPlanned(t *testing.T) {
	f := newFake(t)
	f.expect(f.work(t.Context(), chain(), "z", 0), "has no stage z")
	f.expect(f.work(t.Context(), chain(), "b", 4), "step b has no part 4")
}
