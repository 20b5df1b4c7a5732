package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/reproduce/cells"
	"github.com/heirloom-mt/heirloom/reproduce/internal/origin"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// emptyLab has a record's settings, and neither a store nor a corpus.
func emptyLab(t *testing.T, r origin.Record, out string) *experiment.Lab {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	t.Setenv("HEIRLOOM_DATA", "")
	t.Setenv("HEIRLOOM_PRECISION", r.Precision)
	scale := must(recipe.LoadScale(r.Scale))
	scale.Seeds = r.Seeds
	return experiment.NewLab(t.Context(), scale, r.Seed, report.NewDisplay(out, nil, nil))
}

// stale names the stages whose keys are only in the record, or only in what the code would now do.
func stale(t *testing.T, r origin.Record, n cells.Notebook) (names []string) {
	either := must(stagesOf(emptyLab(t, r, ""), n))
	for key, name := range r.Stages {
		if _, both := either[key]; both {
			delete(either, key)
		} else {
			either[key] = name
		}
	}
	return slices.Compact(slices.Sorted(maps.Values(either)))
}

func TestTheFiguresAreFromThisCode(t *testing.T) {
	for _, n := range all() {
		r, err := origin.Read(os.DirFS("../../.."), "figures/"+n.Name)
		if err != nil {
			t.Errorf("%v; run make reproduce and make tune", err)
			continue
		}
		if names := stale(t, r, n); names != nil {
			t.Errorf("figures/%s is stale, as %d stages have other keys, such as %q; run make reproduce, make tune and make notebooks", n.Name, len(names), names[0])
		}
		if prose, _ := os.ReadFile("../../../notebooks/" + n.Name + ".ipynb"); r.Scale != "laptop" && !strings.Contains(string(prose), "outputs are from the "+r.Scale+" scale") {
			t.Errorf("figures/%s is from the %s scale, and its notebook does not say so", n.Name, r.Scale)
		}
	}
}

func TestAFolderIsReplacedAndItsRecordTellsWhenItIsStale(t *testing.T) {
	const name = "09-your-language" // its plan has a file, and ids that a stored model does not need
	out := t.TempDir()
	lab, old := emptyLab(t, origin.Record{Scale: "smoke", Seed: 1, Seeds: 1}, out), filepath.Join(out, name, "old.md")
	must(0, os.Mkdir(filepath.Dir(old), 0o755))
	must(0, os.WriteFile(old, nil, 0o600))
	must(0, remake(lab, []string{name}))

	if _, err := os.Stat(old); err == nil {
		t.Error("an old table stayed")
	}
	must(os.Stat(filepath.Join(out, name, "your-language/exported/model.safetensors")))
	r, n := must(origin.Read(os.DirFS(out), name)), all()[slices.IndexFunc(all(), func(n cells.Notebook) bool { return n.Name == name })]
	if names := stale(t, r, n); names != nil || len(r.Backends) != 1 {
		t.Errorf("a new record has the backends %q, and differs in %q", r.Backends, names)
	}
	if r.Seed++; !slices.Contains(stale(t, r, n), "transfer") {
		t.Error("another seed went unnoticed")
	}
}
