package transformer

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
)

// Loss is the label-smoothed cross-entropy less its minimum, summed over the target's tokens: the divergence KL(q‖p)
// of the model's prediction p from the label q, which gives 1-smoothing to the right token and spreads the rest evenly.
// source and target are uploaded Rows.
//
// With ln p = logit - normaliser, the sum over the vocabulary has a closed form, so q is never built:
//
//	-Σ q·ln p = normaliser - (right - other)·(the right token's logit) - other·Σ logits
func (m *Model) Loss(source, target *Node, smoothing float64) *Node {
	t := readRows(target)
	output := Reshape(m.forward(readRows(source), t), -1, m.Width) // [N, D], for all N = R·T positions
	ids := Reshape(t.ids, -1, 1)

	embedding := m.weights["embedding"]
	if m.Marian { // a bias is the weight of an input that is always 1; eight columns keep the rows aligned
		output = GrowRight(output, 1, 8, 1)
		embedding = GrowRight(Concatenate([]*Node{embedding, InsertAxes(m.weights["logits_bias"], -1)}, 1), 1, 7, 0)
	}
	x := ConvertDType(output, m.dtype)
	logit := ReduceSum(Mul(x, Gather(embedding, ids)), -1)
	allLogits := ReduceSum(Mul(x, ReduceAndKeep(embedding, ReduceSum, 0)), -1)
	normaliser := logNormaliser(output, ConvertDType(embedding, m.Precision), ids, logit)

	right, other := 1-smoothing, smoothing/float64(m.Vocab-1)
	loss := Sub(normaliser, Add(MulScalar(logit, right-other), MulScalar(allLogits, other)))
	if smoothing > 0 {
		loss = AddScalar(loss, right*math.Log(right)+smoothing*math.Log(other)) // less the entropy of q
	}
	return m.sumOverTokens(loss, Squeeze(ids, -1))
}

// A Loss maps logits, [N, V], and the right tokens' ids, [N], to the loss at each of N positions: [N].
type Loss func(logits, labels *Node) *Node

// LossOf sums another loss over the target's tokens.
func (m *Model) LossOf(loss Loss, source, target *Node) *Node {
	ids := Reshape(readRows(target).ids, -1)
	return m.sumOverTokens(loss(Reshape(m.Logits(source, target), -1, m.Vocab), ids), ids)
}

// sumOverTokens leaves out padding.
func (m *Model) sumOverTokens(loss, ids *Node) *Node {
	loss.AssertDims(ids.Shape().Dim(0))
	return ReduceAllSum(Mul(loss, ConvertDType(IsPositive(ids), m.dtype)))
}
