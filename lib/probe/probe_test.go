package probe

import (
	"math"
	"reflect"
	"strings"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

var (
	size  = transformer.Config{Vocab: 7, Layers: 2, Width: 8, FeedForward: 4, Heads: 2}
	model = transformer.Trained{Config: size, Weights: size.Init(1)}
)

func TestEveryRankBecomesMatrices(t *testing.T) {
	got, err := Eval(func(g *Graph) []*Node {
		return []*Node{Const(g, true), Const(g, []int32{1, 2}), Const(g, [][][]float32{{{1}, {2}}, {{3}, {4}}})}
	})
	if want := []Matrix{{{1}}, {{1, 2}}, {{1}, {2}}, {{3}, {4}}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestWeightsAreFoundByName(t *testing.T) {
	got, err := EvalWith(model, func(w Weights) []*Node {
		return []*Node{Const(w.Graph, int32(len(w.Layers("decoder")))), w.Layers("encoder")[1].In("ffn").Get("in_bias")}
	})
	if want := []Matrix{{{2}}, {{0, 0, 0, 0}}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	_, err = EvalWith(model, func(w Weights) []*Node { return []*Node{w.In("encoder").Get("query")} })
	if err == nil || !strings.Contains(err.Error(), `"encoder/query"`) {
		t.Errorf("got %v for a name that the model lacks", err)
	}
}

func TestNextAgreesWithTeacherForcing(t *testing.T) {
	source, target := transformer.Sentence{3, 4, 1}, transformer.Sentence{2, 3, 4, 5, 6, 2, 3, 4, 5, 1}
	b, _ := goBackend()
	inside, err := model.Inspect(b, source, target)
	if err != nil {
		t.Fatal(err)
	}
	next := NextOf(model, source, func(err error) { t.Fatal(err) })
	for i, id := range target {
		logP := next(target[:i])
		if got, want := math.Exp(logP[id]), inside.Probabilities[i]; !(math.Abs(got-want) < 1e-5) {
			t.Errorf("token %d has the probability %g, want %g", i, got, want)
		}
		if !math.IsInf(logP[wordpiece.Pad], -1) || math.IsInf(logP[wordpiece.EOS], -1) != (i == 0) {
			t.Errorf("at token %d, padding and EOS have %v", i, logP[:2])
		}
	}
}
