package transformer

import (
	. "github.com/gomlx/gomlx/core/graph" //nolint:staticcheck // formulas read better without the prefix
)

// The gradients that are written out by hand. Autodiff would find the same values, but by repeating the forward
// pass piece by piece over the largest tensors of the model.

// withGradient returns f(inputs), and has autodiff ask backward for the inputs' gradients, given the output y
// and its gradient dy.
//
// GoMLX can replace the gradient only of an identity. So one identity on the output hands dy to backward, and
// one on each input swaps in the result. What autodiff derives between them is unused, and is never run.
func withGradient(inputs []*Node, f func(inputs []*Node) *Node, backward func(y, dy *Node) []*Node) *Node {
	var gradients []*Node
	marked := make([]*Node, len(inputs))
	for i, x := range inputs {
		marked[i] = IdentityWithCustomGradient(x, func(_, _ *Node) *Node { return gradients[i] })
	}
	return IdentityWithCustomGradient(f(marked), func(y, dy *Node) *Node {
		gradients = backward(y, dy)
		return dy
	})
}

// softmax is over the last axis.
func softmax(x *Node) *Node {
	return withGradient([]*Node{x},
		func(in []*Node) *Node { return Softmax(in[0]) },
		func(p, dp *Node) []*Node { return []*Node{Mul(p, Sub(dp, ReduceAndKeep(Mul(p, dp), ReduceSum, -1)))} })
}

// logNormaliser is ln Σ exp(logits) for each of N places, given the decoder's output x, [N, D], and the
// embedding, [V, D]. It needs one known piece at each place, as ids, [N, 1], and that piece's logit, [N].
//
// Its gradient with respect to the logits is their softmax, so the [N, V] tensor is written once, normalised in
// place, and then read only by two matrix products.
func logNormaliser(x, embedding, ids, logit *Node) *Node {
	var p *Node
	return withGradient([]*Node{x, embedding},
		func(in []*Node) *Node {
			p = Softmax(ConvertDType(Einsum("nd,vd->nv", in[0], in[1]), logit.DType()))
			known := Gather(p, Concatenate([]*Node{IotaLike(ids, 0), ids}, 1))
			return Sub(StopGradient(logit), Log(AddScalar(known, 1e-30))) // since p = exp(logit) / Σ exp(logits)
		},
		func(_, dy *Node) []*Node {
			p, dy := ConvertDType(p, x.DType()), InsertAxes(ConvertDType(dy, x.DType()), -1)
			return []*Node{
				Mul(MatMul(p, embedding), dy),
				Transpose(MatMul(Transpose(Mul(x, dy), 0, 1), p), 0, 1), // pᵀ·(x·dy), without transposing p
			}
		})
}
