package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// richJob has all that a user's model is trained with.
func richJob() Job {
	job := newJob()
	job.Optimizer.Name, job.Optimizer.WeightDecay, job.AverageCheckpoints = "muon", 0.3, 0
	job.Dropout.Word, job.Dropout.Subword, job.CopiedTargets = 0.1, 0.05, 0.3
	return job
}

func TestTheRunningAverageFollowsItsFormulaAndRestartsWithAChild(t *testing.T) {
	job := richJob()
	parent := train(t, newState(job), job)
	job.Checkpoint = filepath.Join(t.TempDir(), "checkpoint.npz") // saved before every step
	want, steps := 0.0, 0
	take := func(s *State) {
		steps++
		want += (float64(s.Weights[4][5]) - want) * 9 / float64(steps+8)
	}
	job.OnStep = func(p Progress, _ float64) {
		if p.Steps > 1 {
			take(must(Load(job.Checkpoint)))
		}
	}
	child := train(t, parent.Transfer(), job)
	take(child)
	if got := float64(child.BestModel().Weights[4][5]); steps != 20 || math.Abs(got-want) > 1e-6 || got == float64(child.Weights[4][5]) {
		t.Errorf("after %d steps the average is %g, want %g", steps, got, want)
	}
}

func TestAUsersRecipeResumesExactlyOnAnyThreads(t *testing.T) {
	job := richJob()
	on := func(ctx context.Context, threads int, s *State) (*State, error) {
		return Run(ctx, must(backend.New(fmt.Sprint("go:parallelism=", threads))), s, job)
	}
	job.Model.Width, job.Model.FeedForward = 192, 384 // for the kernel of large products
	want := must(on(t.Context(), 1, newState(job)))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job.Checkpoint, job.SaveEvery = filepath.Join(t.TempDir(), "checkpoint.npz"), 1<<62
	job.OnStep = func(p Progress, _ float64) {
		if p.Steps == 9 {
			cancel()
		}
	}
	if _, err := on(ctx, 3, newState(job)); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if got := must(on(t.Context(), 2, must(Load(job.Checkpoint)))); !equal(got, want) {
		t.Error("the resumed run differs")
	}
}

func TestEachEpochCopiesSomeTargets(t *testing.T) {
	job, copied, all := richJob(), 0, 0
	job.Dropout.Subword = 0
	for batch, err := range job.Batches(job.Dataset) {
		must(0, err)
		for i, source := range slices.Concat(batch.Source.Sentences...) {
			if all++; slices.Equal(source, slices.Concat(batch.Target.Sentences...)[i]) {
				copied++
			}
		}
		if all > 5000 {
			break
		}
	}
	if got := float64(copied) / float64(all-copied); math.Abs(got-0.3) > 0.03 {
		t.Errorf("%.2f copies for each pair", got)
	}
}

func TestEachSettingChangesTheResult(t *testing.T) {
	base := richJob()
	want := train(t, newState(base), base)
	for name, change := range map[string]func(*Job){
		"word dropout":    func(j *Job) { j.Dropout.Word = 0.5 },
		"subword dropout": func(j *Job) { j.Dropout.Subword = 0.5 },
		"weight decay":    func(j *Job) { j.Optimizer.WeightDecay = 0 },
		"schedule":        func(j *Job) { j.Schedule = func(int) float64 { return 1e-3 } },
	} {
		job := base
		if change(&job); distance(train(t, newState(job), job).Weights, want.Weights) < 1e-4 {
			t.Errorf("%s changes nothing", name)
		}
	}
}

func TestANewSubwordStartsAsTheMeanOfItsSpelling(t *testing.T) {
	for _, optimizer := range []Optimizer{{"muon", 40, 0.04, 0.98, 0}, {Name: "adafactor", Warmup: 40, Rate: 1}} {
		job := newJob()
		job.Optimizer = optimizer
		parent := train(t, newState(job), job)
		vocab := wordpiece.Extend(parent.Vocab, wordpiece.Build(slices.Repeat([]string{"kalamaja"}, 9), 100))
		child, width := parent.Transfer().WithVocab(vocab), parent.Config.Width
		want, spelling := make([]float32, width), parent.Vocab.Encode("kalamaja")
		for _, id := range spelling {
			for j := range want {
				want[j] += parent.Weights[0][int(id)*width+j] / float32(len(spelling))
			}
		}
		id := int(vocab.Encode("kalamaja")[0])
		if id < parent.Vocab.Size() || distance(transformer.Weights{child.Weights[0][id*width:][:width]}, transformer.Weights{want}) > 1e-6 ||
			!slices.Equal(child.Weights[0][:len(parent.Weights[0])], parent.Weights[0]) || !reflect.DeepEqual(child.Weights[1:], parent.Weights[1:]) {
			t.Errorf("%s: the new row is not the mean, or an old one has changed", optimizer.Name)
		}
		if got := train(t, child, job); got.Step != 40 {
			t.Errorf("%s: the child ended at step %d", optimizer.Name, got.Step)
		}
	}
}
