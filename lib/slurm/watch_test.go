package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/heirloom-mt/heirloom/lib/stage"
)

func (f *fake) expectUnfinished(err error, wants ...string) {
	f.Helper()
	if _, ok := errors.AsType[*Unfinished](err); !ok {
		f.Fatalf("got %v, want an *Unfinished, after %q", err, f.log)
	}
	f.expect(err, wants...)
}

func TestAFailedPartIsNamedWithItsLog(t *testing.T) {
	f, plan := newFake(t), chain()
	f.on["Submitted"] = func() {
		f.must(f.work(t.Context(), plan, "b", 1))
		f.write("100% slurm/b.2.log", "starting\nheirloom: no room\n")
		f.queue("102_2 b OUT_OF_MEMORY", "102_3 b RUNNING", "103 b PENDING Dependency", "104 c PENDING Dependency")
	}
	f.on["[1 of 6 left] step b, part 3 of 3: job 102_3, running"] = func() { f.queue("102_3 b CANCELLED") }
	f.expectUnfinished(f.run(f.open(), plan), "2 that need them were not run", "!part 1",
		"step b, part 2 of 3 (job 102_2, out_of_memory)\n    "+filepath.Join(f.Dir, "b.2.log")+": heirloom: no room",
		"step b, part 3 of 3 (job 102_3, cancelled)\n    "+filepath.Join(f.Dir, "b.3.log")+": empty")
}

func TestManyFailedPartsAreCounted(t *testing.T) {
	f := newFake(t)
	f.expectUnfinished(f.run(f.open(), stage.Plan{step("a", 100)}), "part 3 of 100", "!part 4 of", "and 97 more of its parts")
}

func TestAJobThatWillNotStartIsNotAwaited(t *testing.T) {
	const never, held = "It can never start", "It is held until scontrol release 101."
	for state, want := range map[string]string{
		"PENDING PartitionTimeLimit": never, "PENDING PartitionConfig": never, "PENDING BadConstraints": never, "PENDING InvalidQOS": never,
		"PENDING QOSMaxWallDurationPerJobLimit": never, "PENDING AssocMaxMemPerNode": never, "PENDING QOSMinGRES": never,
		"PENDING AccountNotAllowed": never, "PENDING DependencyNeverSatisfied": never,
		"PENDING JobHeldUser": held, "PENDING JobHeldAdmin": held, "PENDING launch failed requeued held": held, "REQUEUE_HOLD": held, "SPECIAL_EXIT": held,
	} {
		t.Run(state, func(t *testing.T) {
			f := newFake(t)
			f.on["Submitted"] = func() { f.queue("101 a "+state, "102 b PENDING Dependency") }
			f.expectUnfinished(f.run(f.open(), stage.Plan{step("a", 0), step("b", 0, "a")}), "step a (job 101, ", want, "1 that need them")
			f.expect(f.read("calls"), "!scancel")
		})
	}
}

func TestAJobThatMayYetStartIsAwaitedWithItsReason(t *testing.T) {
	for reason, shown := range map[string]string{
		"QOSMaxJobsPerUserLimit": "QOSMaxJobsPerUserLimit", "AssocGrpGRES": "AssocGrpGRES", "PartitionDown": "PartitionDown",
		"QOSUsageThreshold": "QOSUsageThreshold", "ReqNodeNotAvail, Reserved for maintenance": "ReqNodeNotAvail, Reserved for maintenance",
		"PartitionTimeLimit in partitions short,long": "PartitionTimeLimit",
	} {
		t.Run(reason, func(t *testing.T) {
			f, plan := newFake(t), stage.Plan{step("a", 0)}
			f.on["Submitted"] = func() { f.queue("101 a PENDING " + reason) }
			f.on["[1 of 1 left] step a: job 101, pending: "+shown] = func() { f.must(f.work(t.Context(), plan, "a", 0)) }
			f.must(f.run(f.open(), plan))
			f.expect(f.log, "[0 of 1 left] step a: job 101, completed")
		})
	}
}

func TestAJobThatEndsWithNoResult(t *testing.T) {
	for _, queue := range [][]string{{"101 a COMPLETED"}, {"50 a FAILED"}, nil} { // remembered, or forgotten
		t.Run(fmt.Sprint(queue), func(t *testing.T) {
			f, plan := newFake(t), stage.Plan{step("a", 0)}
			f.on["Submitted"] = func() { f.queue(queue...) }
			f.expectUnfinished(f.run(f.open(), plan), "step a (job 101, ended with no result)", "a.log: empty")
		})
	}
}

func TestAResultMayShowLate(t *testing.T) {
	f, plan := newFake(t), stage.Plan{step("a", 0), step("b", 0), step("c", 0)}
	f.on["Submitted"] = func() { f.queue("101 a COMPLETED", "103 c RUNNING") }
	f.on["[3 of 3 left] step c"] = func() {
		for _, step := range plan {
			f.must(f.Store.Fill(t.Context(), step))
		}
	}
	c := f.open()
	c.lag = time.Hour
	f.must(f.run(c, plan))
}

func TestAStepIsAwaitedWhileItsNeedIsRemade(t *testing.T) {
	f, plan := newFake(t), stage.Plan{step("a", 0), step("b", 0, "a"), step("c", 0, "b")}
	f.must(f.work(t.Context(), plan, "c", 0))
	f.must(os.RemoveAll(f.Store.Folder("a")))
	f.submit(plan)
	f.expect(f.job(103), "afterok:102 ", "'--key' 'c'")
}

func TestStoppingLeavesTheJobs(t *testing.T) {
	f := newFake(t)
	ctx, cancel := context.WithCancel(t.Context())
	f.on["Submitted"] = cancel
	if err := f.open().Run(ctx, chain()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	f.expect(f.log, "The jobs go on")
	f.expect(f.read("calls"), "!scancel")
}

func TestASilentControllerEndsTheWatch(t *testing.T) {
	f := newFake(t)
	f.on["Submitted"] = func() { f.write("squeue.error", "Socket timed out") }
	c := f.open()
	c.patience = 0
	f.expect(f.run(c, chain()), "squeue failed: Socket timed out; the jobs go on")
}
