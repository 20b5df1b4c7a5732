package stage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestTwoStoresComputeOnce(t *testing.T) {
	f := newFake(t)
	step, computing, waiting := f.step("a"), make(chan bool), make(chan bool)
	slow := step
	slow.Compute = func(ctx context.Context, dir string, r *Record) error {
		close(computing)
		<-waiting
		return step.Compute(ctx, dir, r)
	}
	result := make(chan error)
	go func() { result <- f.Fill(t.Context(), slow) }()
	<-computing
	if got := f.states()[step.Key]; got != Running {
		t.Errorf("it is %s while it is computed", got)
	}
	other, again := &Store{Dir: f.Dir, Log: func(string, ...any) { close(waiting) }}, step
	again.Compute = func(context.Context, string, *Record) error { return errors.New("computed twice") }
	must(t, errors.Join(other.Fill(t.Context(), again), <-result))
	if got := f.read(step, second); got != "a" {
		t.Errorf("got %q", got)
	}
}

func TestInterruptedStepResumes(t *testing.T) {
	f := newFake(t)
	a := f.step("a")
	f.interrupt(a)
	if _, err := f.Path(a.Key, first); f.Has(a.Key) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an unfinished stage is served, with the error %v", err)
	}
	if !f.SavedSince(a.Key, time.Time{}) || f.SavedSince(a.Key, time.Now().Add(time.Hour)) {
		t.Error("SavedSince does not tell when work was saved")
	}
	f.overwrite(a, ".first.txt123", "half")
	f.overwrite(a, "sub/.second.npz123", "half")
	f.fill(a)
	if record, _ := f.Record(a.Key); len(f.written) != 2 || len(record.Files) != 2 {
		t.Errorf("wrote %v, and recorded %v", f.written, record.Files)
	}
	for name := range f.contents() {
		if strings.Contains(name, "123") || strings.Contains(name, Scratch) {
			t.Errorf("%s is left", name)
		}
	}
}

func TestParts(t *testing.T) {
	f := newFake(t)
	a := f.step("a")
	var together, parts sync.WaitGroup
	together.Add(2)
	a.ComputePart = func(_ context.Context, dir string, part int) error {
		together.Done()
		together.Wait() // so no part holds the lock
		return writeText(filepath.Join(dir, Scratch, fmt.Sprint(part)), "")
	}
	a.Compute = func(_ context.Context, dir string, _ *Record) error {
		done, err := os.ReadDir(filepath.Join(dir, Scratch))
		return errors.Join(err, writeText(filepath.Join(dir, first), fmt.Sprint(len(done), " parts")))
	}
	errs := make([]error, 2)
	for part := range errs {
		parts.Go(func() { errs[part] = f.FillPart(t.Context(), a, part) })
	}
	parts.Wait()
	must(t, errors.Join(errs...))
	f.fill(a)
	a.ComputePart = func(context.Context, string, int) error { return errors.New("a stored step's part is computed") }
	must(t, f.FillPart(t.Context(), a, 0))
	if got := f.read(a, first); got != "2 parts" {
		t.Errorf("got %q", got)
	}
}

func TestEveryDamageIsNamedAndRepaired(t *testing.T) {
	for file, rewritten := range map[string][]string{first: {"b/" + first}, second: {"b/" + second}, recordFile: nil} {
		f := newFake(t)
		a, b, c := f.chain()
		sound, err := os.ReadFile(f.file(b, file))
		must(t, err)
		for _, text := range append(damaged(sound), string(sound)+"\n") {
			f.overwrite(b, file, text)
			_, err := f.Path(b.Key, "")
			if damage, ok := errors.AsType[*Damage](err); !ok || *damage != (Damage{b.Key, file}) {
				t.Fatalf("%s as %q: got %v", file, text, err)
			}
		}
		if runs, _ := f.List(newIndex()); !slices.ContainsFunc(runs, func(r Run) bool {
			return r.Name == "b" && r.State == Damaged && slices.Equal(r.Damage, []string{file})
		}) {
			t.Errorf("%s: the list is %v", file, runs)
		}
		must(t, f.Repair(t.Context(), b))
		f.fill(a, b, c)
		if !slices.Equal(f.written, rewritten) || f.read(b, first) != "b(a)" || f.read(b, second) != "b(a)" || len(f.states()) != 3 {
			t.Errorf("%s: wrote %v, and the store has %v", file, f.written, f.states())
		}
	}
}

func TestOnlyTheDamagedFileIsWithheld(t *testing.T) {
	f := newFake(t)
	a, _, _ := f.chain()
	must(t, os.Remove(f.file(a, first)))
	if f.read(a, second) != "a" || !strings.Contains(f.read(a, first), "damaged") || !strings.Contains(f.read(a, "../x"), "has no file") {
		t.Errorf("got %q and %q", f.read(a, first), f.read(a, second))
	}
}

// remake computes a stage again on a machine where it comes out otherwise.
func (f *fake) remake(step Step) {
	f.t.Helper()
	f.overwrite(step, first, "")
	f.machine = "'"
	must(f.t, f.Repair(f.t.Context(), step))
	f.machine = ""
}

func TestAnotherResultIsNeverMixed(t *testing.T) {
	f := newFake(t)
	a, b, c := f.chain()
	unfinished := f.step("d", a)
	f.interrupt(unfinished)
	f.remake(a)
	if states := f.states(); f.Has(b.Key) || states[b.Key] != Replaced || states[c.Key] != Replaced {
		t.Errorf("the states are %v", states)
	}
	f.fill(b, c, unfinished)
	if f.read(c, second) != "c(b(a'))" || f.read(unfinished, second) != "d(a')" {
		t.Errorf("got %q and %q", f.read(c, second), f.read(unfinished, second))
	}
	var aside []string
	for key, state := range f.states() {
		if text, _ := os.ReadFile(filepath.Join(f.Folder(key), second)); state == Replaced {
			aside = append(aside, string(text))
		}
	}
	if slices.Sort(aside); !slices.Equal(aside, []string{"a", "b(a)", "c(b(a))", "d(a)"}) {
		t.Errorf("set aside: %v", aside)
	}
}

func TestNeedThatChangesDuringAStep(t *testing.T) {
	f := newFake(t)
	a, _, _ := f.chain()
	d := f.step("d", a)
	d.Compute = func(context.Context, string, *Record) error { f.remake(a); return nil }
	if err := f.Fill(t.Context(), d); err == nil || !strings.Contains(err.Error(), "came out otherwise") {
		t.Errorf("got %v", err)
	}
}

// A folder in the way of a file stops setAside at that file, and leaves what a kill would.
func TestKillWhileSettingAside(t *testing.T) {
	for _, at := range []string{lockFile, first, second, nameFile, recordFile} {
		for want, harm := range map[string]func(f *fake, a, b Step){
			"b(a)":  func(f *fake, _, b Step) { f.overwrite(b, second, "wrong") },
			"b(a')": func(f *fake, a, b Step) { f.remake(a); must(t, os.Remove(f.file(b, inputsFile))) },
		} {
			f := newFake(t)
			a, b, _ := f.chain()
			record, _ := f.Record(b.Key)
			harm(f, a, b)
			obstacle := filepath.Join(f.Folder(b.Key+replacedMark+record.Digest()), at)
			must(t, os.MkdirAll(filepath.Join(obstacle, "x"), 0o755))
			if f.Repair(t.Context(), b) == nil {
				t.Fatalf("setAside did not stop at %s", at)
			}
			must(t, os.RemoveAll(obstacle))
			must(t, f.Repair(t.Context(), b))
			if f.read(b, first) != want || f.read(b, second) != want {
				t.Errorf("killed at %s: got %q and %q, want %q", at, f.read(b, first), f.read(b, second), want)
			}
		}
	}
}

func TestKillBeforeTheRecordOfARepair(t *testing.T) {
	f := newFake(t)
	a, b, c := f.chain()
	f.overwrite(a, first, "wrong")
	killed := a
	killed.Compute = func(ctx context.Context, dir string, r *Record) error {
		return errors.Join(a.Compute(ctx, dir, r), context.Canceled)
	}
	if f.Repair(t.Context(), killed) == nil {
		t.Fatal("the repair ended")
	}
	f.fill(a, b, c)
	if !slices.Equal(f.written, []string{"a/" + first}) || len(f.states()) != 3 {
		t.Errorf("wrote %v, and the store has %v", f.written, f.states())
	}
}
