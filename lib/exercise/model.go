package exercise

import (
	"fmt"
	"math"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/probe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// The parts of the Transformer, each checked against the library's on a tiny model. They take one sentence, with no axis R.

var source, target = transformer.Sentence{5, 2, 7, 3, 1}, transformer.Sentence{4, 4, 6, 1}

// tiny has noise on all its weights, so that a gain or a bias that is left out shows.
func tiny() transformer.Trained {
	c, r := transformer.Config{Vocab: 9, Layers: 2, Width: 12, FeedForward: 10, Heads: 3}, rand.New(rand.NewPCG(1, 0))
	weights := c.Init(1)
	for _, values := range weights {
		for i := range values {
			values[i] += float32(0.2 * r.NormFloat64())
		}
	}
	return transformer.Trained{Config: c, Weights: weights}
}

// An agreement is a check that says what it compared with.
type agreement struct {
	check
	with string
}

func (a agreement) Render(lab *experiment.Lab) (report.Item, error) {
	result, err := a.check.Render(lab)
	if result == report.Text("Correct.") {
		result = report.Text("Correct: it agrees with the library's " + a.with + ".")
	}
	return result, err
}

// agrees checks a tensor against the library's.
func agrees(with string, build func(w probe.Weights) (got, want *Node)) experiment.View {
	return agreement{func() string { return difference(build) }, with}
}

func difference(build func(w probe.Weights) (got, want *Node)) string {
	values, err := probe.EvalWith(tiny(), func(w probe.Weights) []*Node {
		got, want := build(w)
		if !got.Shape().Equal(want.Shape()) {
			panic(fmt.Errorf("it gives the shape %s, and should give %s", got.Shape(), want.Shape()))
		}
		return []*Node{Reshape(got, -1), Reshape(want, -1)}
	})
	if err != nil {
		return err.Error()
	}
	for i, want := range values[1][0] {
		if got := values[0][0][i]; !(math.Abs(got-want) < 1e-3) {
			return fmt.Sprintf("value number %d is %.4g, and should be %.4g", i, got, want)
		}
	}
	return ""
}

// Positions checks a sinusoidal positional encoding.
func Positions(f transformer.Positions) experiment.View {
	return agrees("positional encoding", func(w probe.Weights) (got, want *Node) {
		return Const(w.Graph, f(7, 12)), Const(w.Graph, transformer.PositionSignal(7, 12))
	})
}

// someVisible is a mask that hides about a third of the keys.
func someVisible(g *Graph, dims ...int) *Node {
	return IsPositive(AddScalar(probe.Random(g, 4, dims...), 0.5))
}

// Attention checks scaled dot-product attention, on a batch with several heads.
func Attention(f func(q, k, v, visible *Node) (output, weights *Node)) experiment.View {
	return agrees("scaled dot-product attention", func(w probe.Weights) (got, want *Node) {
		h := transformer.Heads{Queries: probe.Random(w.Graph, 1, 2, 3, 4, 6), Keys: probe.Random(w.Graph, 2, 2, 3, 8, 6),
			Values: probe.Random(w.Graph, 3, 2, 3, 8, 6), Mask: someVisible(w.Graph, 2, 1, 4, 8), Dropout: func(x *Node) *Node { return x }}
		join := func(output, weights *Node) *Node { return Concatenate([]*Node{output, weights}, -1) }
		return join(f(h.Queries, h.Keys, h.Values, h.Mask)), join(transformer.ScaledDotProduct(h))
	})
}

// CausalMask checks which of so many positions each may see.
func CausalMask(f func(g *Graph, length int) *Node) experiment.View {
	return agrees("causal mask", func(w probe.Weights) (got, want *Node) {
		return f(w.Graph, len(target)), transformer.CausalMask(probe.Rows(w.Graph, probe.Alone(target)))
	})
}

// LayerNorm checks a layer norm of x, [T, D], with a sublayer's weights.
func LayerNorm(f func(w probe.Weights, x *Node) *Node) experiment.View {
	return agrees("layer norm", func(w probe.Weights) (got, want *Node) {
		x := probe.Random(w.Graph, 1, 4, w.Config.Width)
		return f(w.In("encoder/0/self"), x), w.Model().LayerNorm("encoder/0/self", x)
	})
}

// MultiHead checks the attention of x, [T, D], to memory, [L, D], with a sublayer's weights.
func MultiHead(f func(w probe.Weights, x, memory, visible *Node) (output, weights *Node)) experiment.View {
	return agrees("multi-head attention", func(w probe.Weights) (got, want *Node) {
		x, memory, visible := probe.Random(w.Graph, 1, 4, w.Config.Width), probe.Random(w.Graph, 2, 8, w.Config.Width), someVisible(w.Graph, 4, 8)
		got, _ = f(w.In("decoder/0/cross"), x, memory, visible)
		return got, w.Model().MultiHead("decoder/0/cross", x, memory, visible)
	})
}

// Encoder checks the vectors of a source, [S, D].
func Encoder(f func(w probe.Weights, source []int32) *Node) experiment.View {
	return agrees("encoder", func(w probe.Weights) (got, want *Node) {
		return f(w, source), w.Model().Encoded(probe.Rows(w.Graph, probe.Alone(source)))
	})
}

// Transformer checks the logits of each token of a target, [T, V], given the source and the tokens before it.
func Transformer(f func(w probe.Weights, source, target []int32) *Node) experiment.View {
	return agrees("whole model", func(w probe.Weights) (got, want *Node) {
		return f(w, source, target), Squeeze(w.Model().Logits(probe.Rows(w.Graph, probe.Alone(source)), probe.Rows(w.Graph, probe.Alone(target))), 0)
	})
}

// SmoothedLoss checks a label-smoothed cross-entropy. The library subtracts its minimum, which has no gradient.
func SmoothedLoss(f transformer.Loss, smoothing float64) experiment.View {
	return agrees("loss, but for a constant", func(w probe.Weights) (got, want *Node) {
		from, to, minimum := probe.Rows(w.Graph, probe.Alone(source)), probe.Rows(w.Graph, probe.Alone(target)), 0.0
		if smoothing > 0 {
			minimum = -(1-smoothing)*math.Log(1-smoothing) - smoothing*math.Log(smoothing/float64(w.Config.Vocab-1))
		}
		return w.Model().LossOf(f, from, to), AddScalar(w.Model().Loss(from, to, smoothing), minimum*float64(len(target)))
	})
}

// UnitLength checks a function that scales each vector along the last axis to a length of 1, and leaves zeros finite.
func UnitLength(f func(x *Node) *Node) experiment.View {
	return check(func() string {
		return difference(func(w probe.Weights) (got, want *Node) {
			x := GrowRight(probe.Random(w.Graph, 1, 2, 3, 4, 6), 2, 1, 0)
			return f(x), L2NormalizeWithEpsilon(x, 1e-9, -1)
		})
	})
}
