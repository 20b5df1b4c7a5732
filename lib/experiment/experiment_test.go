package experiment

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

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
	return NewLab(ctx, must(LoadScale("smoke")), 1, report.NewDisplay("", nil, log)), log
}

func TestThePlanIsKnownBeforeAnythingRuns(t *testing.T) {
	home := t.TempDir()
	lab, _ := newLab(t.Context(), t, home)
	lab.Scale = must(LoadScale("laptop")) // whose text would have to be downloaded
	plan := must(lab.Plan("not a stage", output, child, Baseline(eten, vocab)))
	var keys []string
	for _, step := range plan {
		if step.Stored || slices.ContainsFunc(step.Needs, func(need string) bool { return !slices.Contains(keys, need) }) {
			t.Errorf("%s is stored, or comes before what it needs", step.Stage)
		}
		keys = append(keys, step.Key)
	}
	if files := must(os.ReadDir(home)); len(plan) != 9 || len(files) > 0 {
		t.Errorf("planned %v, and wrote %v", keys, files)
	}
}

func TestKeysFollowAllThatMatters(t *testing.T) {
	key := func(s Stage, change func(*Lab)) string {
		lab, _ := newLab(t.Context(), t, t.TempDir())
		change(lab)
		return must(lab.Key(s))
	}
	same := func(*Lab) {}
	var copied Translation
	if err := json.Unmarshal(must(json.Marshal(output)), &copied); err != nil || key(copied, same) != key(output, same) {
		t.Errorf("a stage changes its key through JSON or with the store's place: %v", err)
	}
	keys := []string{
		key(output, same),
		key(output, func(l *Lab) { l.Seed++ }),
		key(output, func(l *Lab) { l.Scale.Corpora = "libreoffice" }),
		key(output, func(l *Lab) { l.Scale.Model.Vocab++ }),
		key(output, func(l *Lab) { l.Scale.Model.Layers++ }),
		key(output, func(l *Lab) { l.Scale.Recipe.Smoothing = 0 }),
		key(output, func(l *Lab) { l.Scale.Search.Beam++ }),
		key(child.Translate(eten, Dev), same),
		key(child.WithDropout(0).Translate(eten, Test), same),
		key(parent.WithRate(0.01).Transfer(eten).WithSteps(20).Translate(eten, Test), same),
		key(parent.Transfer(eten.Sample(0.5)).WithSteps(20).Translate(eten, Test), same),
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(keys))); len(distinct) != len(keys) {
		t.Errorf("some of these are equal: %v", keys)
	}
	if key(child, same) != key(child, func(l *Lab) { l.Scale.Search.Beam++ }) {
		t.Error("another beam would train the model again")
	}
}

func TestAChildKeepsItsParentsSchedule(t *testing.T) {
	for _, name := range []string{"smoke", "laptop", "paper"} {
		lab := NewLab(t.Context(), must(LoadScale(name)), 1, report.Display{})
		fast := parent.WithRate(0.5)
		if got, want := lab.Recipe(fast.Transfer(eten)).Optimizer, lab.Recipe(fast).Optimizer; got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestImpossibleStagesAreRefused(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	for want, stage := range map[string]Stage{
		`must be "en"`:         Pairs("fi", "et"),
		"xx":                   Pairs("xx", "en"),
		"a share of the pairs": fien.Sample(2000),
		"below 1":              parent.WithDropout(30),
		"opposite direction":   parent.Backtranslate(fien.Mono()),
		"are for ENFI":         fien.Plus(synthetic, All),
		"no amount":            enfi.Plus(synthetic, "half"),
		"train, dev or test":   child.Translate(eten, "exam"),
	} {
		if err := lab.Resolve(stage); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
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
	if record.Training.Curve[0].Step != 50 || record.Backend == "" || record.Hashes["train"] != must(first.Text(eten, Train)).Hash() {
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
	if bytes.Contains(line, []byte("pieces")) {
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
	dir := lab.store.dir(must(lab.Key(parent)))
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
		lab.Scale, lab.Catalog.Cache = must(LoadScale(scale)), os.Getenv("HEIRLOOM_TEST_CATALOG")
		trained := map[string]bool{}
		for _, p := range slices.Concat(must(lab.Text(fien, Train)), must(lab.Text(Pairs("en", "et"), Train))) {
			trained[strings.ToLower(p.Source)], trained[strings.ToLower(p.Target)] = true, true
		}
		held := slices.Concat(must(lab.Text(eten, Dev)), must(lab.Text(eten, Test)))
		for _, line := range slices.Concat(held.Sources(), held.Targets()) {
			if trained[strings.ToLower(line)] {
				t.Errorf("%s: %q is in a training text", scale, line)
			}
		}
		if len(held) < 100 {
			t.Errorf("%s: only %d pairs are held out", scale, len(held))
		}
	}
}

func TestTheStreamedVocabularyIsTheOneMadeInMemory(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	want := wordpiece.Balanced(lab.Scale.Model.Vocab, lab.Seed, must(lab.Text(fien, Train)), must(lab.Text(eten, Train)))
	if got := must(lab.Wordpieces(vocab)); got.Hash() != want.Hash() {
		t.Errorf("got %d pieces and want %d, or other ones", got.Size(), want.Size())
	}
}
