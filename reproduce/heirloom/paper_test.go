package main

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/reproduce/cells"
)

func declared(notebooks []cells.Notebook) (values []any) {
	for _, notebook := range notebooks {
		values = append(values, notebook.Declared)
	}
	return values
}

func TestThePaperScaleHasThePublishedSettings(t *testing.T) {
	lab := experiment.NewLab(t.Context(), must(recipe.LoadScale("paper")), 1, report.Display{})
	size := lab.Scale.Recipe.Model
	size.Vocab = lab.Scale.Vocab
	// Tensor2Tensor's count has 32 rows of the target space, of which one is used.
	if body := size.Size() - size.Vocab*size.Width + 31*size.Width; body != 176_320_512 || size != must(transformer.Preset("big", 32768)) || lab.Scale.Search != search.Paper() {
		t.Errorf("%+v has %d weights without the embeddings, and searches with %+v", size, body, lab.Scale.Search)
	}
	models := map[string]experiment.Model{}
	for _, s := range must(lab.Plan(declared(must(findNotebooks([]string{"3", "5", "6"}))))).Stages {
		if m, ok := s.(experiment.Model); ok {
			r, batch := must(lab.Recipe(m)), 2300
			if strings.Contains(m.String(), "IU") || r.Optimizer.Name == "adafactor" {
				batch = 4500
			}
			if models[m.String()] = m; r.BatchTokens*r.Accumulate != batch || r.MaxLength != 100 || r.Smoothing != 0.1 || r.Dropout.Attention != 0.1 || r.Dropout.ReLU != 0.1 {
				t.Errorf("%s: %+v", m, r)
			}
		}
	}
	for name, steps := range map[string]int{"ENFI baseline": 800_000, "FIEN baseline": 800_000, "ENET mix (synthetic: all)": 600_000, "ENET mix (synthetic: equal size)": 600_000} {
		if r := must(lab.Recipe(models[name])); r.MaxSteps != steps || r.Patience != 0 || r.Dropout.Residual != 0.1 {
			t.Errorf("%s: %+v", name, r)
		}
	}
	for name, rates := range map[string]map[int]float64{
		"ENET child of ENFI": {32_000: 3.49386e-4, 200_000: 1.3975e-4, 800_000: 6.9877e-5, 1_000_000: 6.25e-5},
		"IUEN child of CSEN": {1: 0.00790569, 16_001: 0.00790569, 100_001: 0.0031623, 1_000_001: 0.001},
	} {
		for step, want := range rates {
			if got := must(lab.Recipe(models[name])).Optimizer.LearningRate(step, size.Width); math.Abs(got/want-1) > 1e-4 {
				t.Errorf("%s, step %d: a rate of %g, want %g", name, step, got, want)
			}
		}
	}
	if beta2 := must(lab.Recipe(models["ENET child of ENFI"])).Optimizer.Beta2; beta2 != 0.998 {
		t.Errorf("beta2 is %g", beta2)
	}
}

func TestADryRunAtPaperScaleTouchesNothing(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HEIRLOOM_HOME", home)
	t.Setenv("HEIRLOOM_DATA", "")
	args := []string{"reproduce", "--scale", "paper", "--dry-run", "--out", filepath.Join(home, "out"), "--rates"}
	out := strings.Join(strings.Fields(succeed(t, "", append(args, file(t, `{"train_tokens_per_s": 1955, "decode_tokens_per_s": 1000}`))...)), " ")
	for _, want := range []string{"czeng20-enmono.gz", "by hand", "CC-BY-4.0,", "246 MB", "9 days", "GB of disk"} { // 800,000 steps of a second
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
	if _, log, status := heirloom(t, "", append(args, file(t, "{}"))...); status != 1 || !strings.Contains(log, "bench --json") || len(must(os.ReadDir(home))) > 0 {
		t.Errorf("status %d, or files in the store: %s", status, log)
	}
}

func TestAMiniatureOfThePapersCorporaRunsEndToEnd(t *testing.T) {
	root, m := t.TempDir(), newMiniature(t)
	t.Setenv("HEIRLOOM_HOME", filepath.Join(root, "home"))
	t.Setenv("HEIRLOOM_DATA", filepath.Join(root, "data"))
	scale, smoke := must(recipe.LoadScale("paper")), must(recipe.LoadScale("smoke"))
	scale.Vocab, scale.Recipe, scale.Search = smoke.Vocab, smoke.Recipe, search.Options{Beam: 1, Extra: 2}
	scale.Rules, scale.Seeds = slices.Concat(smoke.Rules, []recipe.Rule{{Why: "a test", Set: []byte(`{"max_steps": 10}`)}}), 1
	scale.Chimera = smoke.Chimera
	scale.Chimera.Pairs = 500
	lab := experiment.NewLab(t.Context(), scale, 1, report.Display{Dir: filepath.Join(root, "out")})
	lab.Catalog.Published = &m.spec
	notebooks := must(findNotebooks([]string{"1", "3", "4", "5", "6", "7"}))
	plan := must(lab.Plan(declared(notebooks)))

	err := plan.Obtain()
	must(0, os.MkdirAll(lab.Catalog.Data, 0o755))
	for name, f := range m.spec.Files {
		if f.ByHand {
			if err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), lab.Catalog.Data) || m.requests.Load() > 0 {
				t.Fatalf("%s is missing: got %v after %d requests", name, err, m.requests.Load())
			}
			must(0, os.WriteFile(filepath.Join(lab.Catalog.Data, name), m.files[name], 0o644))
		}
	}
	must(0, plan.Obtain())
	requests := m.requests.Load()
	if err := reproduce(lab, notebooks); err != nil || m.requests.Load() != requests {
		t.Fatalf("%d more downloads: %v", m.requests.Load()-requests, err)
	}
	for _, table := range []string{"18-table1", "18-table2", "18-table3", "18-table4", "18-table5", "18-table6", "20-table1", "20-table2"} {
		must(os.Stat(filepath.Join(root, "out", "wmt"+table+".csv")))
	}

	iuen, csen := experiment.Pairs("iu", "en"), experiment.Pairs("cs", "en")
	for c, want := range map[*experiment.Corpus]corpus.Corpus{new(experiment.Pairs("et", "en")): m.toy["et"].Train, new(experiment.Pairs("fi", "en")): m.toy["fi"].Train,
		&iuen: m.toy["iu"].Train, &csen: m.toy["cs"].Train, new(csen.AsInWMT20().Avoiding(iuen)): m.toy["cs"].Train[:1800]} {
		if got := must(lab.Text(*c, experiment.Train)); !slices.Equal(got, want) {
			t.Errorf("%s: got %d pairs, want %d", c, len(got), len(want))
		}
	}
	if got := must(iuen.Mono().Lines(lab).Collect()); !slices.Equal(got, m.toy["iu"].MonoEnglish[:99]) {
		t.Errorf("got %d lines of English news", len(got))
	}
	must(0, filepath.WalkDir(filepath.Dir(root), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "escaped" {
			t.Errorf("an archive wrote %s", path)
		}
		return err
	}))

	t.Run("the estimate bounds a model's folder", func(t *testing.T) {
		runs := stored()
		for _, step := range plan.Steps {
			if _, trains := plan.Stages[step.Key].(experiment.Model); trains {
				got := runs[slices.IndexFunc(runs, func(r stage.Run) bool { return r.Key == step.Key })].Bytes
				if bound := plan.Cost(experiment.Rates{}, step).Bytes; got > bound || got < bound/2 {
					t.Errorf("%s takes %d bytes, and the estimate is %d", step.Name, got, bound)
				}
			}
		}
	})
	t.Run("the cells need no stage that is not declared", func(t *testing.T) {
		if runs := stored(); len(runs) != len(plan.Steps) {
			t.Errorf("%d stages were planned, and %d stored", len(plan.Steps), len(runs))
		}
	})
}

func TestPruningSparesANewerHeirloomsStages(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HEIRLOOM_HOME", home)
	for key, name := range map[string]string{"model-new": "record.json", "model-interrupted": "checkpoint.npz"} {
		dir := filepath.Join(home, "stages", key)
		must(0, os.MkdirAll(dir, 0o755))
		must(0, os.WriteFile(filepath.Join(dir, "lock"), nil, 0o644))
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(`{"format": 99, "name": {}}`), 0o644))
	}
	succeed(t, "", "runs", "prune", "--unfinished", "--outdated", "--yes")
	if runs := stored(); len(runs) != 1 || runs[0].Key != "model-new" || runs[0].State != stage.Newer {
		t.Errorf("left %+v", runs)
	}
}
