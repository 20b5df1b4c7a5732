package exercise

import (
	"slices"
	"strings"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/probe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// The test of the notebooks gives each of these checks a right function. Here they get likely mistakes.

func greedy(next probe.Next, _, limit int) [][]search.Hypothesis {
	var ids []int32
	for len(ids) < limit && !slices.Contains(ids, wordpiece.EOS) {
		logP := next(ids)
		ids = append(ids, int32(slices.Index(logP, slices.Max(logP))))
	}
	return [][]search.Hypothesis{{{IDs: ids}}}
}

func TestPartsAreComparedWithTheLibrarys(t *testing.T) {
	const wrong = "Not yet: value number"
	for name, c := range map[string]struct {
		check experiment.View
		want  string
	}{
		"the same positions": {Positions(transformer.PositionSignal), "Correct: it agrees with the library's positional encoding."},
		"other frequencies":  {Positions(transformer.MarianPositionSignal), wrong},
		"no scaling and no mask": {Attention(func(q, k, v, _ *Node) (output, weights *Node) {
			weights = Softmax(MatMul(q, Transpose(k, -1, -2)))
			return MatMul(weights, v), weights
		}), wrong},
		"only the future": {CausalMask(func(g *Graph, n int) *Node { return Transpose(LowerTriangular(g, n), 0, 1) }), wrong},
		"another's gain":  {LayerNorm(func(w probe.Weights, x *Node) *Node { return w.Model().LayerNorm("encoder", x) }), wrong},
		"a wrong name":    {LayerNorm(func(w probe.Weights, _ *Node) *Node { return w.Get("gain") }), `no weights called "encoder/0/self/gain"`},
		"a wrong shape":   {MultiHead(func(_ probe.Weights, _, memory, _ *Node) (_, _ *Node) { return memory, nil }), "gives the shape"},
		"no encoder":      {Encoder(func(w probe.Weights, ids []int32) *Node { return probe.Random(w.Graph, 1, len(ids), 12) }), wrong},
		"no model":        {Transformer(func(w probe.Weights, _, ids []int32) *Node { return probe.Random(w.Graph, 1, len(ids), 9) }), wrong},
		"no smoothing": {SmoothedLoss(func(logits, labels *Node) *Node {
			return Neg(ReduceSum(Mul(LogSoftmax(logits), OneHot(labels, 9, logits.DType())), -1))
		}, 0.1), wrong},
		"no epsilon":        {UnitLength(func(x *Node) *Node { return Div(x, L2Norm(x, -1)) }), "NaN"},
		"no beam":           {BeamSearch(greedy), "with a beam of 64"},
		"a whole word":      {Wordpieces("ab ab", 2, map[string]bool{"ab_": true}), "Correct"},
		"a missing subword": {Wordpieces("ab ab", 2, nil), `lacks the subword "ab_"`},
		"a spare subword":   {Wordpieces("ab ab", 2, map[string]bool{"ab_": true, "ab": true}), `not have the subword "ab"`},
	} {
		if item, err := c.check.Render(nil); err != nil || !strings.Contains(string(item.(report.Text)), c.want) {
			t.Errorf("%s: got %v, %v; want %q", name, item, err, c.want)
		}
	}
}
