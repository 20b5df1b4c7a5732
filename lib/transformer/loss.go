package transformer

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
)

// Loss sums, over the target's pieces, the divergence KL(q‖p) of the model's prediction p from the smoothed label
// q, which gives 1-smoothing to the right piece and shares the rest evenly. source and target are uploaded Rows.
//
// With ln p = logit - normaliser, the sum over the vocabulary has a closed form, so q is never built:
//
//	-Σ q·ln p = normaliser - (right - other)·(the right piece's logit) - other·Σ logits
func (m *Model) Loss(source, target *Node, smoothing float64) *Node {
	t := readRows(target)
	output := Reshape(m.forward(readRows(source), t), -1, m.Width) // [N, D], for all N = R·T places
	ids := Reshape(t.ids, -1, 1)

	embedding, x := m.weights["embedding"], ConvertDType(output, m.dtype)
	logit := ReduceSum(Mul(x, Gather(embedding, ids)), -1)
	allLogits := ReduceSum(Mul(x, ReduceAndKeep(embedding, ReduceSum, 0)), -1)
	normaliser := logNormaliser(output, ConvertDType(embedding, m.Precision), ids, logit)

	right, other := 1-smoothing, smoothing/float64(m.Vocab-1)
	loss := Sub(normaliser, Add(MulScalar(logit, right-other), MulScalar(allLogits, other)))
	if smoothing > 0 {
		loss = AddScalar(loss, right*math.Log(right)+smoothing*math.Log(other)) // less the entropy of q
	}
	isPiece := ConvertDType(IsPositive(Squeeze(ids, -1)), m.dtype)
	return ReduceAllSum(Mul(loss, isPiece))
}
