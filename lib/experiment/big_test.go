package experiment

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/train"
)

func TestTheBigModelTrainsResumesAndTranslates(t *testing.T) {
	if os.Getenv("HEIRLOOM_TEST_BIG") == "" {
		t.Skip("HEIRLOOM_TEST_BIG is not set: make test-big runs this test, which takes minutes and 20 GB")
	}
	lab, log := newLab(t.Context(), t, t.TempDir())
	lab.Scale, lab.Catalog.Data = must(recipe.LoadScale("paper")), t.TempDir()
	lab.Scale.Search.Extra = 2 // an untrained model goes on to the limit
	held := czEngPart(lab, "held.gz", 2)
	lab.Catalog.Published = &data.Published{Texts: map[string]map[string]data.Text{"wmt18": {"cs": {Train: czEngPart(lab, "train.gz", 60_000), Dev: held, Test: held}}}}
	csen := Pairs("cs", "en")
	model := Parent(csen, BalancedVocab(csen, csen)).WithSteps(3)

	dir := lab.Store.Folder(must(lab.Key(model)))
	must(0, os.MkdirAll(dir, 0o755))
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	job := train.Job{Recipe: must(lab.Recipe(model)).Recipe, Dataset: must(model.ids(lab).dataset(lab)), Checkpoint: filepath.Join(dir, checkpointFile), SaveEvery: 1 << 62,
		OnStep: func(p train.Progress, _ float64) {
			if p.Steps == 2 {
				interrupt()
			}
		}}
	if _, err := train.Run(ctx, must(lab.Backend()), must(model.firstState(lab)), job); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	interrupted := must(train.LoadModel(job.Checkpoint)).Weights[1]

	lines, record := must(lab.Lines(model.On(Test))), must(lab.Record(model))
	curve, weights := record.Training.Curve, record.Counts["weights"]
	if len(lines) != 2 || lines[0] == "" || curve[0].Step != 3 || curve[0].Loss < 8 || curve[0].Loss > 12 || weights < 209e6 ||
		slices.Equal(interrupted, must(lab.Trained(model)).Weights[1]) {
		t.Errorf("%d weights gave %q after %+v", weights, lines, curve)
	}
	t.Logf("%d weights, a loss of %.4f, and a folder of %d bytes\n%s", weights, curve[0].Loss, folderSize(lab, model), log)
}
