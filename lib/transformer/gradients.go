package transformer

import (
	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/nn"
)

// The model's building blocks, with their gradients written out. Autodiff would find the same values more slowly.
// Most of GoMLX's fused gradients add up in an order that depends on the threads, so with them one seed would not give
// one result.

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

// affine is x·w + b for x of [N, in], in x's precision. b may be nil.
func affine(x, w, b *Node) *Node {
	inputs := []*Node{x, ConvertDType(w, x.DType())}
	if fusedIsExact(x, w) {
		fused := func(b []*Node) *Node { return nn.Dense(x, w, append(b, nil)[0], compute.DenseLayoutInputOutputs) }
		if b == nil {
			return fused(nil)
		}
		return withGradient([]*Node{b}, fused, func(_, dy *Node) []*Node { return []*Node{ReduceSum(dy, 0)} })
	}
	if b != nil {
		inputs = append(inputs, b)
	}
	return withGradient(inputs,
		func(in []*Node) *Node {
			if b == nil {
				return Product(in[0], in[1], 0)
			}
			bias := ConvertDType(in[2], x.DType())
			if isSmall(x, w) {
				return Add(Product(in[0], in[1], 0), InsertAxes(bias, 0))
			}
			return onEvenRows(in[0], func(x *Node) *Node {
				return nn.Dense(x, in[1], bias, compute.DenseLayoutInputOutputs) // the same in one pass
			})
		},
		func(_, dy *Node) []*Node {
			return []*Node{Product(dy, inputs[1], 1), sumOfOuterProducts(x, dy), ReduceSum(ConvertDType(dy, w.DType()), 0)}
		})
}

// sumOfOuterProducts is aᵀ·b. Transposing is slow, so it transposes whichever of the two is narrower.
func sumOfOuterProducts(a, b *Node) *Node {
	if a.Shape().Dim(1) > b.Shape().Dim(1) {
		return Transpose(sumOfOuterProducts(b, a), 0, 1)
	}
	return Product(Transpose(a, 0, 1), b, 0)
}

// times is a·b for each row and head, and timesTransposed is a·bᵀ. Their gradients need one transpose, and autodiff's four.
func times(a, b *Node) *Node {
	return withGradient([]*Node{a, b},
		func(in []*Node) *Node { return headProduct(in[0], in[1], 0) },
		func(_, dy *Node) []*Node {
			return []*Node{headProduct(dy, b, 1), headProduct(Transpose(a, 2, 3), dy, 0)}
		})
}

func timesTransposed(a, b *Node) *Node {
	return withGradient([]*Node{a, b},
		func(in []*Node) *Node { return headProduct(in[0], in[1], 1) },
		func(_, dy *Node) []*Node {
			return []*Node{headProduct(dy, b, 0), headProduct(Transpose(dy, 2, 3), a, 0)}
		})
}

// softmax normalises along the last axis.
func softmax(x *Node) *Node {
	return withGradient([]*Node{x},
		func(in []*Node) *Node { return Softmax(in[0]) },
		func(p, dp *Node) []*Node { return []*Node{Mul(p, Sub(dp, ReduceAndKeep(Mul(p, dp), ReduceSum, -1)))} })
}

// layerNorm gives each row of x, [N, D], a mean of 0 and a variance of 1, and then applies gain and bias, [1, D].
func layerNorm(x, gain, bias *Node, epsilon float64) *Node {
	mean := func(x *Node) *Node { return ReduceAndKeep(x, ReduceMean, 1) }
	var normal, scale *Node
	return withGradient([]*Node{x, gain, bias},
		func(in []*Node) *Node {
			centred := Sub(in[0], mean(in[0]))
			scale = Rsqrt(AddScalar(mean(Square(centred)), epsilon))
			normal = Mul(centred, scale)
			return Add(Mul(normal, in[1]), in[2])
		},
		func(_, dy *Node) []*Node {
			d := Mul(dy, gain)
			dx := Mul(Sub(Sub(d, mean(d)), Mul(normal, mean(Mul(d, normal)))), scale)
			return []*Node{dx, ReduceAndKeep(Mul(dy, normal), ReduceSum, 0), ReduceAndKeep(dy, ReduceSum, 0)}
		})
}

// logNormaliser is ln Σ exp(logits) for each of N positions, given the decoder's output x, [N, D], and the
// embedding, [V, D]. It needs one known token at each position, as ids, [N, 1], and that token's logit, [N].
//
// Its gradient with respect to the logits is their softmax, so the [N, V] tensor is written once, normalised in
// place, and then read only by two matrix products.
func logNormaliser(x, embedding, ids, logit *Node) *Node {
	var p *Node
	return withGradient([]*Node{x, embedding},
		func(in []*Node) *Node {
			p = Softmax(ConvertDType(Product(in[0], in[1], 1), logit.DType()))
			known := Gather(p, Concatenate([]*Node{IotaLike(ids, 0), ids}, 1))
			return Sub(StopGradient(logit), Log(AddScalar(known, 1e-30))) // since p = exp(logit) / Σ exp(logits)
		},
		func(_, dy *Node) []*Node {
			p, dy := ConvertDType(p, x.DType()), InsertAxes(ConvertDType(dy, x.DType()), -1)
			return []*Node{Mul(Product(p, embedding, 0), dy), sumOfOuterProducts(p, Mul(x, dy))}
		})
}
