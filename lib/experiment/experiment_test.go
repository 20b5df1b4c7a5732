package experiment

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

var (
	fien, eten = Pairs("fi", "en"), Pairs("et", "en").Sample(0.25)
	vocab      = BalancedVocab(fien, eten)
	parent     = Parent(fien, vocab).WithSteps(30)
	child      = parent.Transfer(eten).WithSteps(20)
	output     = child.Translate(eten, Test)
)

// newLab is at smoke scale, on the store in home.
func newLab(ctx context.Context, t *testing.T, home string) (*Lab, *bytes.Buffer) {
	t.Setenv("HEIRLOOM_HOME", home)
	log := new(bytes.Buffer)
	return NewLab(ctx, must(recipe.LoadScale("smoke")), 1, report.NewDisplay("", nil, log)), log
}

func TestThePlanIsKnownBeforeAnythingRuns(t *testing.T) {
	home := t.TempDir()
	lab, _ := newLab(t.Context(), t, home)
	lab.Scale = must(recipe.LoadScale("laptop")) // whose text would have to be downloaded
	plan := must(lab.Plan("not a stage", output, child, Baseline(eten, vocab))).Steps
	var keys []string
	for _, step := range plan {
		if step.Stored || slices.ContainsFunc(step.After, func(need string) bool { return !slices.Contains(keys, need) }) {
			t.Errorf("%s is stored, or comes before what it needs", step.Name)
		}
		keys = append(keys, step.Key)
	}
	if files := must(os.ReadDir(home)); len(plan) != 10 || len(files) > 0 {
		t.Errorf("planned %v, and wrote %v", keys, files)
	}
}

func TestImpossibleStagesAreRefused(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	for want, stage := range map[string]Stage{
		`must be "en"`:            Pairs("fi", "et"),
		"xx":                      Pairs("xx", "en"),
		"a fraction of the pairs": fien.Sample(2000),
		"below 1":                 parent.WithDropout(30),
		"opposite direction":      parent.Backtranslate(fien.Mono()),
		"are for ENFI":            fien.Plus(synthetic, All),
		"no amount":               enfi.Plus(synthetic, "half"),
		"train, dev or test":      child.Translate(eten, "exam"),
	} {
		wantError(t, lab.Resolve(stage), want)
	}
}

func TestAStageIsComputedOnceAndTheStoreCanBeCopied(t *testing.T) {
	home := t.TempDir()
	first, firstLog := newLab(t.Context(), t, home)
	second, secondLog := newLab(t.Context(), t, home)
	var group sync.WaitGroup
	for _, lab := range []*Lab{first, second} {
		group.Go(func() {
			if err := lab.Resolve(output); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if log := firstLog.String() + secondLog.String(); strings.Count(log, "greedy dev BLEU") != 2 {
		t.Errorf("two labs must train two models between them:\n%s", log)
	}
	record := must(first.Record(child))
	if record.Training.Curve[len(record.Training.Curve)-1].Step != 50 || record.Backend == "" || record.Hashes["train"] != must(first.Text(eten, Train)).Hash() {
		t.Errorf("the child's record is %+v, with %+v", record, record.Training)
	}

	elsewhere := t.TempDir()
	if err := os.CopyFS(elsewhere, os.DirFS(home)); err != nil {
		t.Fatal(err)
	}
	copied, log := newLab(t.Context(), t, elsewhere)
	if got := must(copied.Lines(output)); len(got) != 60 || !slices.Equal(got, must(first.Lines(output))) || log.Len() > 0 {
		t.Errorf("the copy gave %d lines, and logged %q", len(got), log)
	}
	for _, file := range must(fs.Glob(os.DirFS(home), "stages/*/*")) {
		if bytes.Contains(must(os.ReadFile(filepath.Join(home, file))), []byte(home)) {
			t.Errorf("%s holds an absolute path", file)
		}
	}
}

// interrupter cancels when training is about to start.
type interrupter func()

func (cancel interrupter) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("subwords")) {
		cancel()
	}
	return len(line), nil
}

func TestAnInterruptedStageIsNotServedAndLaterFinishes(t *testing.T) {
	home := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	lab, _ := newLab(ctx, t, home)
	lab.Display = report.NewDisplay("", nil, interrupter(cancel))
	if err := lab.RunCell(func(lab *Lab) { lab.Export(child) }); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	dir := lab.Store.Folder(must(lab.Key(parent)))
	leftover := filepath.Join(dir, ".checkpoint.npz123")
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(leftover, nil, 0o644)); err != nil {
		t.Fatal(err)
	}

	resumed, _ := newLab(t.Context(), t, home)
	unbroken, _ := newLab(t.Context(), t, t.TempDir())
	if !reflect.DeepEqual(must(resumed.Trained(child)).Weights, must(unbroken.Trained(child)).Weights) {
		t.Error("the models differ")
	}
	if _, err := os.Stat(leftover); err == nil {
		t.Error("a half-written file was left")
	}
	if got := must(train.Load(must(resumed.Path(child, checkpointFile)))).Step; got != 50 {
		t.Errorf("the child ended at step %d, want the parent's 30 and its own 20", got)
	}
}

func TestNoHeldOutSentenceIsTrainedOn(t *testing.T) {
	scales := []string{"smoke"}
	if os.Getenv("HEIRLOOM_TEST_CATALOG") != "" {
		scales = append(scales, "laptop")
	} else {
		t.Log("HEIRLOOM_TEST_CATALOG is not set: the real text is skipped")
	}
	for _, scale := range scales {
		lab, _ := newLab(t.Context(), t, t.TempDir())
		lab.Scale, lab.Catalog.Cache = must(recipe.LoadScale(scale)), os.Getenv("HEIRLOOM_TEST_CATALOG")
		trained := map[string]bool{}
		for _, p := range slices.Concat(must(lab.Text(fien, Train)), must(lab.Text(Pairs("en", "et"), Train))) {
			trained[strings.ToLower(p.Source)], trained[strings.ToLower(p.Target)] = true, true
		}
		held := slices.Concat(must(lab.Text(eten, Dev)), must(lab.Text(eten, Test)))
		for _, line := range slices.Concat(held.Sources(), held.Targets()) {
			if trained[strings.ToLower(line)] {
				t.Errorf("%s: %q is in a training corpus", scale, line)
			}
		}
		if len(held) < 100 {
			t.Errorf("%s: only %d pairs are held out", scale, len(held))
		}
	}
}

func TestTheStreamedVocabularyIsTheOneMadeInMemory(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	want := wordpiece.Balanced(lab.Scale.Vocab, lab.Seed, must(lab.Text(fien, Train)), must(lab.Text(eten, Train)))
	if got := must(lab.Wordpieces(vocab)); got.Hash() != want.Hash() {
		t.Errorf("got %d subwords and want %d, or other ones", got.Size(), want.Size())
	}
}

func TestAFailedPlanDoesNotHoldUpTheOthers(t *testing.T) {
	lab, log := newLab(t.Context(), t, t.TempDir())
	nothing := eten.Filter(func(corpus.Pair) bool { return false })
	var failures []error
	lab.Run([]*Plan{must(lab.Plan(nothing, Baseline(eten, vocab))), must(lab.Plan([]Model{parent}))}, func(_ int, err error) {
		failures = append(failures, err)
	})
	wantError(t, failures[0], "no pair is left")
	if failures[1] != nil || !lab.Store.Has(must(lab.Key(parent))) || strings.Contains(log.String(), "baseline:") {
		t.Errorf("failures: %v\n%s", failures, log)
	}
}

func TestAnInterruptedScheduleEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	lab, _ := newLab(ctx, t, t.TempDir())
	var interrupted []bool
	lab.Run([]*Plan{must(lab.Plan(output)), must(lab.Plan(synthetic))}, func(_ int, err error) {
		interrupted = append(interrupted, errors.Is(err, context.Canceled))
	})
	if !slices.Equal(interrupted, []bool{true, true}) {
		t.Errorf("the plans that were interrupted: %v", interrupted)
	}
}
