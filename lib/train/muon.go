package train

import (
	"math"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// muon is Jordan et al. (2024): each of the layers' matrices takes a step along its momentum made nearly orthogonal,
// so that rare directions move as far as common ones. The embedding and the vectors use Adam, whose schedule it shares.
type muon struct{ adam }

func init() { algorithms["muon"] = muon{} }

const muonMomentum, newtonSchulzSteps = 0.95, 3

func isLayerMatrix(p transformer.Param) bool { return len(p.Dims) == 2 && p.Name != "embedding" }

func (m muon) moments(p transformer.Param) []transformer.Param {
	if !isLayerMatrix(p) {
		return m.adam.moments(p)
	}
	return []transformer.Param{moment(p, "momentum", p.Dims...)}
}

func (m muon) update(p transformer.Param, x, gradient *Node, moments []*Node, c coefficients) (*Node, []*Node) {
	if !isLayerMatrix(p) {
		return m.adam.update(p, x, gradient, moments, c)
	}
	momentum := Add(MulScalar(moments[0], muonMomentum), gradient)
	step := orthogonalise(Add(gradient, MulScalar(momentum, muonMomentum)), c.precision) // Nesterov's
	size := MulScalar(c.learningRate, 0.2*math.Sqrt(float64(max(p.Dims[0], p.Dims[1])))) // about that of Adam's steps
	return Sub(x, Mul(step, size)), []*Node{momentum}
}

// orthogonalise pushes a matrix's singular values towards 1 by the Newton-Schulz iteration X ← aX + (bA + cA²)·X, with A = X·Xᵀ.
func orthogonalise(x *Node, precision dtypes.DType) *Node {
	const a, b, c = 3.4445, -4.775, 2.0315
	if x.Shape().Dim(0) > x.Shape().Dim(1) { // A is then the smaller square
		return Transpose(orthogonalise(Transpose(x, 0, 1), precision), 0, 1)
	}
	dtype := x.DType()
	x = ConvertDType(Mul(x, Rsqrt(AddScalar(ReduceAllSum(Square(x)), 1e-14))), precision)
	for range newtonSchulzSteps {
		square := transformer.Product(x, x, 1)
		x = Add(MulScalar(x, a), transformer.Product(Add(MulScalar(square, b), MulScalar(transformer.Product(square, square, 0), c)), x, 0))
	}
	return ConvertDType(x, dtype)
}
