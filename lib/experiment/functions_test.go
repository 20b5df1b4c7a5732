package experiment

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

func TestEachFunctionOfAModelIsUsed(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	usual, seen := parent.WithSteps(3), map[string]Model{}
	for _, m := range []Model{
		usual,
		usual.WithSchedule(func(int) float64 { return 0.01 }),
		usual.WithLoss(func(logits, _ *graph.Node) *graph.Node { return graph.ReduceSum(graph.Square(logits), -1) }),
		usual.WithFeedForward(func(x *graph.Node, l transformer.Layer) *graph.Node { return l.Out(graph.Tanh(l.In(x))) }),
		usual.WithPositions(func(length, width int) [][]float32 { return slices.Repeat([][]float32{make([]float32, width)}, length) }),
		usual.WithAttention(func(h transformer.Heads) (_, _ *graph.Node) {
			h.Queries = graph.Neg(h.Queries)
			return transformer.ScaledDotProduct(h)
		}),
	} {
		weights := fmt.Sprint(must(lab.Trained(m)).Weights[0])
		if other, same := seen[weights]; same {
			t.Errorf("%s has the weights of %s", m, other)
		}
		seen[weights] = m
	}
}

func TestOnlyAModelWithThePapersForwardPassIsExported(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	lab.Display.Dir = t.TempDir()
	own := parent.WithAttention(transformer.ScaledDotProduct)
	for _, m := range []Model{own, own.Transfer(eten)} {
		wantError(t, lab.RunCell(func(lab *Lab) { lab.Export(m) }), "its own attention function")
	}
	if files := must(os.ReadDir(lab.Display.Dir)); len(files) > 0 {
		t.Errorf("a refusal wrote %v", files)
	}
	scheduled := parent.WithSteps(2).WithSchedule(func(int) float64 { return 1e-3 })
	lab.Export(scheduled)
	if got := must(train.LoadModel(filepath.Join(lab.Display.Dir, "model", train.ModelFile))); !slices.Equal(got.Weights[0], must(lab.Trained(scheduled)).Weights[0]) {
		t.Error("the exported model has other weights")
	}
}
