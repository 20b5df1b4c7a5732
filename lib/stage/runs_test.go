package stage

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// makeNewer gives a stage the record of a later format.
func (f *fake) makeNewer(step Step) {
	f.t.Helper()
	text, err := Record{Format: Format + 1, Key: step.Key}.marshal()
	must(f.t, err)
	f.overwrite(step, recordFile, string(text))
}

func TestStates(t *testing.T) {
	f := newFake(t)
	if got := f.states(); len(got) > 0 {
		t.Errorf("a store that does not exist has %v", got)
	}
	current, outdated, own, old, newer, unfinished := f.step("a"), f.step("b"), f.step("c"), f.step("d"), f.step("e"), f.step("f")
	current.Code = map[string]string{"lib/a.T.Compute": newIndex().Current("lib/a.T.Compute")}
	outdated.Code, own.Code = map[string]string{"lib/a.T.Compute": "0"}, map[string]string{"mine.Compute": "0"}
	child := f.step("g", outdated)
	f.fill(current, outdated, own, old, newer, child)
	f.interrupt(unfinished)
	f.overwrite(old, recordFile, `{"format": 1, "name": "d", "kind": "d", "version": 1, "needs": null}`)
	f.makeNewer(newer)
	must(t, writeText(filepath.Join(f.Dir, "notes", "mine.txt"), "not a stage"))
	want := map[string]State{current.Key: Finished, outdated.Key: OtherCode, child.Key: OtherCode, own.Key: Finished,
		old.Key: OtherCode, newer.Key: Newer, unfinished.Key: Unfinished}
	if got := f.states(); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	before := f.contents()
	if err := f.Fill(t.Context(), newer); err == nil || !strings.Contains(err.Error(), "update Heirloom") || !maps.Equal(before, f.contents()) {
		t.Errorf("filling a newer stage: got %v, and the store has %v", err, f.states())
	}
}

func TestPick(t *testing.T) {
	now := time.Now()
	runs := []Run{
		{Key: "a", State: Finished, Changed: now.Add(-2 * time.Hour)}, {Key: "b", State: Finished, Changed: now, Needs: []string{"a"}},
		{Key: "c", State: Finished, Changed: now, Needs: []string{"b"}}, {Key: "u", State: Unfinished, Changed: now},
		{Key: "v", State: Finished, Changed: now, Needs: []string{"u"}}, {Key: "r", State: Running},
	}
	for want, pruning := range map[string]Pruning{
		"": {}, "bc": {Keys: []string{"b"}}, "abc": {OlderThan: time.Hour}, "u": {States: []State{Unfinished}}, "abcuv": {All: true},
	} {
		picked, err := pruning.Pick(runs)
		got := ""
		for _, run := range picked {
			got += run.Key
		}
		if err != nil || got != want {
			t.Errorf("%+v: got %q and %v, want %q", pruning, got, err, want)
		}
	}
	if _, err := (Pruning{Keys: []string{"../a"}}).Pick(runs); err == nil {
		t.Error("an unknown key is picked")
	}
}

func TestPrune(t *testing.T) {
	f := newFake(t)
	a, b, c := f.chain()
	late := f.step("late")
	f.interrupt(late)
	list := func(p Pruning) (runs, picked []Run) {
		runs, err := f.List(newIndex())
		must(t, err)
		picked, err = p.Pick(runs)
		must(t, err)
		return runs, picked
	}

	lock, err := f.acquire(t.Context(), late.Key, late.Name)
	must(t, err)
	if err := f.Prune(list(Pruning{Keys: []string{b.Key}})); err == nil || !f.Has(c.Key) {
		t.Errorf("pruning beside a running stage: got %v", err)
	}
	must(t, lock.Close())

	runs, picked := list(Pruning{States: []State{Unfinished}})
	f.fill(late)
	if err := f.Prune(runs, picked); err == nil || !f.Has(late.Key) {
		t.Errorf("pruning a stage that has finished meanwhile: got %v", err)
	}

	must(t, f.Prune(list(Pruning{Keys: []string{b.Key}})))
	if got := slices.Sorted(maps.Keys(f.states())); !slices.Equal(got, []string{a.Key, late.Key}) {
		t.Errorf("left %v", got)
	}
	if f.fill(b); f.read(b, first) != "b(a)" {
		t.Errorf("a pruned stage comes back as %q", f.read(b, first))
	}
}
