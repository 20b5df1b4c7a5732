package experiment_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// These types are outside the package, as a cell's are.

var (
	eten  = experiment.Pairs("et", "en").Sample(0.25)
	vocab = experiment.BalancedVocab(eten, eten)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A prefixer is a Translator that copies its source after a prefix.
type prefixer struct{ prefix string }

func (prefixer) String() string                                                        { return "prefixer" }
func (prefixer) Needs(*experiment.Lab) []experiment.Stage                              { return nil }
func (prefixer) TrainedOn() []experiment.Corpus                                        { return nil }
func (prefixer) Close()                                                                {}
func (p prefixer) Reseed(uint64) experiment.Translator                                 { return p }
func (p prefixer) Decoder(*experiment.Lab, search.Options) (experiment.Decoder, error) { return p, nil }

func (p prefixer) Translate(_ context.Context, lines []string, _ func(int, int)) (d experiment.Decoded, _ error) {
	for _, line := range lines {
		if p.prefix != "nothing" {
			d.Lines = append(d.Lines, p.prefix+line)
		}
	}
	return d, nil
}

func TestANewTranslator(t *testing.T) {
	lab, _ := experiment.SmokeLab(t.Context(), t, t.TempDir())
	sources := must(lab.Text(eten, experiment.Dev)).Sources()
	for _, prefix := range []string{"a ", "b "} {
		got := must(lab.Lines(experiment.Translate(prefixer{prefix}, eten, experiment.Dev)))
		if !slices.EqualFunc(got, sources, func(got, source string) bool { return got == prefix+source }) || lab.Translate(prefixer{prefix}, "tere") != prefix+"tere" {
			t.Errorf("with %q the first line is %q", prefix, got[0])
		}
	}
	experiment.WantError(t, lab.Resolve(experiment.Translate(prefixer{"two\nlines"}, eten, experiment.Dev)), "line break")
	experiment.WantError(t, lab.Resolve(experiment.Translate(prefixer{"nothing"}, eten, experiment.Dev)), "gave 0 lines for 60")
	experiment.WantError(t, lab.RunCell(func(lab *experiment.Lab) { lab.Translate(prefixer{"nothing"}, "tere") }), "gave 0 lines for 1")
}

// A constantStart sets the first embedding weight.
type constantStart struct{ weight float32 }

func (constantStart) Inherits(*experiment.Lab, experiment.Model) (*recipe.Resolved, error) {
	return nil, nil
}

func (c constantStart) State(_ *experiment.Lab, _ experiment.Model, random *train.State) (*train.State, error) {
	random.Weights[0][0] = c.weight
	return random, nil
}

func TestANewStart(t *testing.T) {
	lab, _ := experiment.SmokeLab(t.Context(), t, t.TempDir())
	for _, weight := range []float32{3, -3} {
		imported := experiment.Imported(constantStart{weight}, vocab)
		first, tuned := must(lab.Trained(imported)).Weights, must(lab.Trained(imported.Transfer(eten).WithSteps(2))).Weights
		if first[0][0] != weight || tuned[0][0]/weight < 0.9 || slices.Equal(first[0], tuned[0]) {
			t.Errorf("from %g the parent has %g and its child %g, or the child was not trained", weight, first[0][0], tuned[0][0])
		}
	}
}

// A suffix is a CorpusOp that ends each training source.
type suffix string

func (s suffix) String() string                         { return "with a suffix" }
func (suffix) Needs(*experiment.Lab) []experiment.Stage { return nil }

func (s suffix) Apply(lab *experiment.Lab, before experiment.Corpus, _ *stage.Record) (experiment.Splits, error) {
	splits, err := before.Splits(lab)
	splits.Train = corpus.Map(splits.Train, func(p corpus.Pair) corpus.Pair { p.Source += string(s); return p })
	return splits, err
}

// A storedSuffix is a stage as well.
type storedSuffix struct{ suffix }

func (storedSuffix) Compute(*experiment.Lab, string, *stage.Record) error { return nil }

func TestANewCorpusOp(t *testing.T) {
	lab, _ := experiment.SmokeLab(t.Context(), t, t.TempDir())
	first := must(lab.Text(eten, experiment.Train))[0]
	for _, end := range []suffix{" a", " b"} {
		for _, op := range []experiment.CorpusOp{end, storedSuffix{end}} {
			if got := must(lab.Text(eten.Then(op).Reverse(), experiment.Train))[0]; got.Target != first.Source+string(end) || got.Source != first.Target {
				t.Errorf("%T with %q gave %v", op, end, got)
			}
		}
	}
	experiment.WantError(t, lab.Resolve(eten.Then(suffix("\nmore"))), "line break")
}

// A head is a Stage that stores a corpus's first sources.
type head struct {
	of    experiment.Corpus
	lines int
}

func (h head) String() string                           { return fmt.Sprint("the head of the ", h.of) }
func (h head) Needs(*experiment.Lab) []experiment.Stage { return []experiment.Stage{h.of} }
func (head) Demands(*experiment.Lab) experiment.Demands {
	return experiment.Demands{Bytes: 123, Seconds: 45}
}

func (h head) Compute(lab *experiment.Lab, dir string, _ *stage.Record) error {
	pairs, err := lab.Text(h.of, experiment.Train)
	lab.Check(err)
	lab.Display.Logf("computing a head")
	return os.WriteFile(filepath.Join(dir, "head.txt"), []byte(strings.Join(pairs.Sources()[:h.lines], "\n")), 0o644)
}

func TestANewStage(t *testing.T) {
	lab, log := experiment.SmokeLab(t.Context(), t, t.TempDir())
	sources, plan := must(lab.Text(eten, experiment.Train)).Sources(), must(lab.Plan(head{eten, 2}))
	if missing := plan.Steps.Missing(); len(missing) != 1 || !strings.HasPrefix(missing[0].Key, "head-") || plan.Cost(experiment.Rates{}, missing...) != (experiment.Cost{123, 45, 45}) {
		t.Errorf("the plan lacks %v", missing)
	}
	for _, lines := range []int{2, 3, 2} {
		if got := string(must(os.ReadFile(must(lab.Path(head{eten, lines}, "head.txt"))))); got != strings.Join(sources[:lines], "\n") {
			t.Errorf("%d lines are %q", lines, got)
		}
	}
	if strings.Count(log.String(), "computing a head") != 2 {
		t.Errorf("two stages must be computed once each:\n%s", log)
	}
}
