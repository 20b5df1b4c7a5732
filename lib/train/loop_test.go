package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// capitals is the task of writing a few of eight words in capitals.
func capitals(n int, seed uint64) corpus.Corpus {
	r, c := rand.New(rand.NewPCG(seed, 0)), make(corpus.Corpus, n)
	for i := range c {
		words := strings.Fields("kala maja kana puu meri tuli vesi kivi")
		r.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		line := strings.Join(words[:2+r.IntN(3)], " ")
		c[i] = corpus.Pair{Source: line, Target: strings.ToUpper(line)}
	}
	return c
}

// newJob scores a validation by one of its weights, which is arbitrary but repeatable.
func newJob() Job {
	return Job{
		Recipe: Recipe{
			Model:     transformer.Config{Layers: 1, Width: 32, FeedForward: 32, Heads: 2},
			Optimizer: Optimizer{"adam", 40, 0.04, 0.98, 0}, Dropout: transformer.Dropout{Residual: 0.1}, Smoothing: 0.1,
			BatchTokens: 100, Accumulate: 1, MaxLength: 20, AverageCheckpoints: 2, ValidateEvery: 6, MaxSteps: 20, Seed: 1,
		},
		Dataset: textOf(capitals(150, 1)),
		Dev: func(ctx context.Context, w transformer.DeviceWeights) (float64, error) {
			return 9 + float64(onHost(w[:1])[0][99]), ctx.Err()
		},
	}
}

func onHost(on transformer.DeviceWeights) (w transformer.Weights) {
	for _, t := range on {
		w = append(w, tensors.MustCopyFlatData[float32](t))
	}
	return w
}

// stepOnce returns the moments after one update, and its loss.
func stepOnce(b *backend.Backend, state *State, r Recipe, batches ...Batch) transformer.Weights {
	s, after := NewStepper(b, state, r), *state
	defer s.Close()
	loss := s.Run([]Update{s.Update(1, batches)})
	s.Download(&after)
	return append(after.Moments, loss)
}

func capitalsVocab() *wordpiece.Vocab {
	c := capitals(50, 1)
	return wordpiece.Build(append(c.Sources(), c.Targets()...), 100)
}

func textOf(c corpus.Corpus) Dataset {
	text := InMemory(Encode(c, capitalsVocab(), 20))
	text.Hash, text.Vocab = c.Hash(), capitalsVocab()
	return text
}

func newState(job Job) *State {
	return NewState(capitalsVocab(), job.Recipe)
}

func train(t *testing.T, state *State, job Job) *State {
	t.Helper()
	return must(Run(t.Context(), must(backend.Open()), state, job))
}

func equal(a, b *State) bool {
	return a.Step == b.Step && reflect.DeepEqual(a.Weights, b.Weights) && reflect.DeepEqual(a.Moments, b.Moments) &&
		reflect.DeepEqual(a.Progress, b.Progress)
}

func distance(a, b transformer.Weights) (most float64) {
	for i := range a {
		for j := range a[i] {
			most = max(most, math.Abs(float64(a[i][j]-b[i][j])))
		}
	}
	return most
}

func TestItLearns(t *testing.T) {
	for _, c := range []struct {
		Optimizer
		precision dtypes.DType
	}{
		{newJob().Optimizer, dtypes.Float32},
		{newJob().Optimizer, dtypes.BFloat16},
		{Optimizer{Name: "adafactor", Warmup: 400, Rate: 1}, dtypes.Float32},
	} {
		job, b := newJob(), must(backend.Open())
		job.Optimizer, b.Precision = c.Optimizer, c.precision
		job.Dataset, job.MaxSteps, job.AverageCheckpoints, job.ValidateEvery = textOf(capitals(600, 1)), 700, 5, 100
		state, dev := newState(job), capitals(50, 2)
		searcher := must(search.New(b, state.Trained, search.Options{Beam: 1, Extra: 2}))
		defer searcher.Close()
		job.Dev = func(ctx context.Context, w transformer.DeviceWeights) (right float64, err error) {
			err = searcher.SetWeights(w)
			for i, line := range must(searcher.Translate(ctx, dev.Sources())) {
				if line == dev[i].Target {
					right++
				}
			}
			return right, err
		}
		p := must(Run(t.Context(), b, state, job)).Progress
		if p.Curve[Recipe{Patience: 1}.KeptValidation(p)].Dev < 45 {
			t.Errorf("%s in %s gets too few of 50 unseen sentences right: %v", c.Name, c.precision, p.Curve)
		}
		if n := b.Compilations(); !b.CompilesQuickly() && n > 3 {
			t.Errorf("%d compilations, want one each for training, averaging and search", n)
		}
	}
}

func TestOneSeedGivesOneResult(t *testing.T) {
	job := newJob()
	first := train(t, newState(job), job)
	if !equal(first, train(t, newState(job), job)) {
		t.Error("two runs with one seed differ")
	}
	state := newState(job)
	job.Seed = 2
	if distance(first.Weights, train(t, state, job).Weights) < 1e-3 {
		t.Error("the seed changes neither batches nor dropout")
	}
}

func TestResumedRunEqualsUnbroken(t *testing.T) {
	job := newJob()
	job.Optimizer, job.Accumulate = Optimizer{Name: "adafactor", Warmup: 400, Rate: 1}, 2
	want := train(t, newState(job), job)

	job.Checkpoint, job.SaveEvery = filepath.Join(t.TempDir(), "checkpoint.npz"), time.Hour
	state := newState(job)
	for _, stop := range []int{1, 9, 12, 20} { // before and at a checkpoint, during a validation, and at the very end
		ctx, cancel := context.WithCancel(t.Context())
		job.OnStep = func(p Progress, _ float64) {
			if p.Steps == stop {
				cancel()
			}
		}
		_, err := Run(ctx, must(backend.Open()), state, job)
		cancel()
		if state = must(Load(job.Checkpoint)); !errors.Is(err, context.Canceled) || state.Step != stop {
			t.Fatalf("stopping at step %d: saved step %d, with %v", stop, state.Step, err)
		}
	}
	if got := train(t, state, job); !equal(got, want) || !equal(must(Load(job.Checkpoint)), want) {
		t.Errorf("the resumed run differs:\n%v\n%v", got.Progress.Curve, want.Progress.Curve)
	}
}

func TestKilledRunResumesToTheUnbrokenResult(t *testing.T) {
	job := newJob()
	if job.Checkpoint = os.Getenv("HEIRLOOM_TEST_DOOMED"); job.Checkpoint != "" { // in the process to be killed
		job.OnStep = func(p Progress, _ float64) {
			if p.Steps == 10 {
				go func() { _ = must(os.FindProcess(os.Getpid())).Kill() }() // most likely in the middle of saving
			}
		}
		train(t, newState(job), job)
		select {}
	}
	path := filepath.Join(t.TempDir(), "checkpoint.npz")
	doomed := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	doomed.Env = append(doomed.Environ(), "HEIRLOOM_TEST_DOOMED="+path)
	if out, err := doomed.CombinedOutput(); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Fatalf("the run was not killed: %v\n%s", err, out)
	}
	if state := must(Load(path)); state.Step < 9 || !equal(train(t, state, job), train(t, newState(job), job)) {
		t.Errorf("the run resumed from step %d differs", state.Step)
	}
}

// Each size of tensor has its own kernels, which split their work among threads in their own way.
func TestThreadsChangeNothing(t *testing.T) {
	job := newJob()
	job.MaxSteps, job.Dropout = 3, transformer.Dropout{Residual: 0.1, Attention: 0.1, ReLU: 0.1}
	vocab := newState(job).Vocab
	var sources []transformer.Sentence
	for _, p := range Encode(capitals(30, 1), vocab, 20) {
		sources = append(sources, p.Source)
	}
	for _, size := range []struct{ width, tokens int }{{32, 405}, {48, 1515}, {64, 215}, {128, 105}, {128, 800}} {
		job.BatchTokens = size.tokens
		job.Model = transformer.Config{Layers: 1, Width: size.width, FeedForward: 4 * size.width, Heads: 4}
		state := NewState(vocab, job.Recipe)
		on := func(threads int) (*State, []search.Hypothesis) {
			b := must(backend.New(fmt.Sprintf("go:parallelism=%d", threads)))
			trained := must(Run(t.Context(), b, state, job))
			searcher := must(search.New(b, trained.Trained, search.Options{Beam: 3, Alpha: 1}))
			defer searcher.Close()
			return trained, must(searcher.Search(t.Context(), sources))
		}
		want, wantFound := on(1)
		for _, threads := range []int{2, 7} {
			if got, found := on(threads); !equal(got, want) {
				t.Errorf("%+v: training on %d threads differs", size, threads)
			} else if !slices.EqualFunc(found, wantFound, func(a, b search.Hypothesis) bool { return slices.Equal(a.IDs, b.IDs) }) {
				t.Errorf("%+v: search on %d threads differs", size, threads)
			}
		}
	}
}

// With these lengths some thread's share of a product is a single row.
func TestThreadsChangeNothingInRowsOfOddLength(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	r, recipe := rand.New(rand.NewPCG(1, 2)), newJob().Recipe
	state := Untrained(transformer.Config{Vocab: 1000, Layers: 1, Width: 128, FeedForward: 512, Heads: 4}, recipe)
	full := func(rows, length int) transformer.Rows {
		side := transformer.Rows{Length: length}
		for range rows {
			ids := make(transformer.Sentence, length)
			for i := range ids {
				ids[i] = 2 + r.Int32N(998)
			}
			side.Sentences = append(side.Sentences, []transformer.Sentence{ids})
		}
		return side
	}
	for _, batch := range []Batch{{full(9, 89), full(9, 81)}, {full(1, 97), full(1, 65)}, {full(8, 97), full(8, 97)}} {
		on := func(threads int) transformer.Weights {
			return stepOnce(must(backend.New(fmt.Sprintf("go:parallelism=%d", threads))), state, recipe, batch)
		}
		want := on(1)
		for _, threads := range []int{2, 3, 8} {
			if !slices.EqualFunc(on(threads), want, slices.Equal) {
				t.Errorf("rows of %d and %d tokens: the gradients on %d threads differ", batch.Source.Length, batch.Target.Length, threads)
			}
		}
	}
}

func TestTransferKeepsAllButTheCorpus(t *testing.T) {
	job := newJob()
	parent := train(t, newState(job), job)
	child := parent.Transfer()
	if !equal(child, &State{Trained: parent.Trained, Moments: parent.Moments, Step: 20}) || parent.Progress.Best == nil {
		t.Error("Transfer must keep weights, moments and step, forget the rest, and leave the parent alone")
	}

	job.Dataset = textOf(capitals(10, 3))
	if _, err := Run(t.Context(), must(backend.Open()), parent, job); err == nil || !strings.Contains(err.Error(), "another corpus") {
		t.Errorf("resuming on another corpus: %v", err)
	}
	if p := train(t, child, job).Progress; p.Steps != 20 || p.Curve[0].Step != 26 || p.Curve[0].Loss > parent.Progress.Curve[0].Loss {
		t.Errorf("the child did not go on from the parent: %v", p.Curve)
	}
	job.Optimizer.Name = "adafactor"
	if _, err := Run(t.Context(), must(backend.Open()), child, job); err == nil || !strings.Contains(err.Error(), "trained with adam") {
		t.Errorf("changing the optimiser: %v", err)
	}
}

func TestStopsWhenDevStopsRisingAndKeepsTheBestAverage(t *testing.T) {
	job, scores := newJob(), []float64{0, 0, 0, 5, 4, 6, 6, 5, 5, 9}
	job.MaxSteps, job.Patience = 1000, 2
	var averages []transformer.Weights
	job.Dev = func(_ context.Context, w transformer.DeviceWeights) (float64, error) {
		averages = append(averages, onHost(w))
		return scores[len(averages)-1], nil
	}
	var checkpoints []transformer.Weights
	job.Checkpoint = filepath.Join(t.TempDir(), "checkpoint.npz") // saved before every step
	job.OnStep = func(p Progress, _ float64) {
		if end := job.EarliestEnd(p); end < p.Steps || end > 54 || p.Steps > 42 && end != 54 {
			t.Errorf("at step %d the end is expected at %d", p.Steps, end)
		}
		if p.Steps-1 == 33 || p.Steps-1 == 36 {
			checkpoints = append(checkpoints, must(Load(job.Checkpoint)).Weights)
		}
	}
	got := train(t, newState(job), job)
	if got.Step != 9*6 || distance(got.BestModel().Weights, averages[5]) != 0 {
		t.Errorf("stopped at step %d with the best at validation %d, want 54 and 5", got.Step, job.KeptValidation(got.Progress))
	}
	mean := checkpoints[0]
	for i := range mean {
		for j := range mean[i] {
			mean[i][j] = (mean[i][j] + checkpoints[1][i][j]) / 2
		}
	}
	if d := distance(averages[5], mean); d > 1e-7 {
		t.Errorf("the sixth average is %g from the mean of steps 33 and 36", d)
	}
}

func TestAFixedNumberOfStepsKeepsTheLastAverage(t *testing.T) {
	job := newJob()
	job.AverageCheckpoints, job.ValidateEvery, job.Patience, job.MaxSteps = 2, 6, 0, 18
	var averages []transformer.Weights
	job.Dev = func(_ context.Context, w transformer.DeviceWeights) (float64, error) {
		averages = append(averages, onHost(w))
		return 10 - float64(len(averages)), nil
	}
	if got := train(t, newState(job), job); len(averages) != 3 || distance(got.BestModel().Weights, averages[2]) != 0 {
		t.Errorf("the model is not the last of %d averages", len(averages))
	}
}

func TestDivergenceKeepsTheLastGoodCheckpoint(t *testing.T) {
	for _, every := range []time.Duration{0, time.Hour} {
		job := newJob()
		job.Optimizer.Rate, job.SaveEvery, job.Checkpoint = 1e30, every, filepath.Join(t.TempDir(), "checkpoint.npz")
		state := newState(job)
		if err := state.Save(job.Checkpoint); err != nil {
			t.Fatal(err)
		}
		_, err := Run(t.Context(), must(backend.Open()), state, job)
		if !errors.Is(err, ErrDiverged) || !strings.Contains(err.Error(), "at step 2") {
			t.Errorf("got %v", err)
		}
		if kept := must(Load(job.Checkpoint)); !kept.Weights.Finite() || !kept.Moments.Finite() {
			t.Error("the checkpoint is spoilt")
		}
		if files := must(os.ReadDir(filepath.Dir(job.Checkpoint))); len(files) != 1 {
			t.Errorf("left %v", files)
		}
	}
}

func TestAccumulatedBatchesEqualOneLargeOne(t *testing.T) {
	job, b := newJob(), must(backend.Open())
	job.Dropout = transformer.Dropout{}
	state := newState(job)
	var two []Batch
	for batch, err := range (Recipe{BatchTokens: 100, Seed: 1}).Batches(job.Dataset) {
		must(batch, err)
		if two = append(two, batch); len(two) == 2 {
			break
		}
	}
	large := two[0]
	large.Source.Sentences = slices.Concat(two[0].Source.Sentences, two[1].Source.Sentences)
	large.Target.Sentences = slices.Concat(two[0].Target.Sentences, two[1].Target.Sentences)
	step := func(batches ...Batch) transformer.Weights { // Adam's moments are the gradient and its square
		return stepOnce(b, state, job.Recipe, batches...)
	}
	if d := distance(step(two...), step(large)); !(d < 1e-5) || distance(step(two[0]), step(large)) < 1e-3 {
		t.Errorf("they differ by %g", d)
	}
}

func TestImpossibleJobsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*Job){
		"none of the 150 pairs": func(j *Job) { j.Dataset = Dataset{Counts: Counts{Dropped: 150}} },
		"must be positive":      func(j *Job) { j.MaxSteps = 0 },
		"below 1":               func(j *Job) { j.Dropout.ReLU = 1 },
		"adafactor, adam, muon": func(j *Job) { j.Optimizer.Name = "sgd" },
	} {
		job := newJob()
		state := newState(job)
		change(&job)
		if _, err := Run(t.Context(), must(backend.Open()), state, job); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
