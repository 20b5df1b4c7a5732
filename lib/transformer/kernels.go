package transformer

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/nn"
)

// kernels are the implementations of the model's operations. All sets compute the same functions.
type kernels struct {
	dense     func(x, w, b *Node) *Node // b may be nil
	logits    func(x, embedding, b *Node) *Node
	layerNorm func(x, gain, bias *Node, epsilon float64) *Node
	relu      func(x *Node) *Node
	attention Attention
}

// xlaKernels leave fusing to the compiler.
var xlaKernels = kernels{
	dense: denseByRows,
	logits: func(x, embedding, b *Node) *Node { // in bfloat16 they would have two or three digits, and often tie
		exact := dtypes.Float32
		if x.DType() == dtypes.Float64 {
			exact = x.DType()
		}
		logits := Dot(x, embedding).WithAccumulatorDType(exact).WithOutputDType(exact).Einsum("rtd,vd->rtv")
		if b == nil {
			return logits
		}
		return Add(logits, ExpandLeftToRank(b, 3))
	},
	layerNorm: normByRows,
	relu:      relu,
	attention: ScaledDotProduct,
}

// trainingKernels have fast gradients on the Go backend, with the same bits on any number of threads.
var trainingKernels = kernels{
	dense:     denseByRows,
	logits:    func(x, embedding, b *Node) *Node { return denseByRows(x, Transpose(embedding, 0, 1), b) },
	layerNorm: normByRows,
	relu:      relu,
	attention: ScaledDotProduct,
}

// searchKernels are the Go backend's fused ones, which are faster where no gradient is taken.
var searchKernels = kernels{
	dense:  func(x, w, b *Node) *Node { return nn.Dense(x, w, b, compute.DenseLayoutInputOutputs) },
	logits: func(x, embedding, b *Node) *Node { return nn.Dense(x, embedding, b, compute.DenseLayoutOutputsInput) },
	layerNorm: func(x, gain, bias *Node, epsilon float64) *Node {
		return nn.LayerNorm(x, []int{2}, epsilon, gain, bias, nil)
	},
	relu: func(x *Node) *Node { return MaxScalar(x, 0) },
	attention: func(h Heads) (output, _ *Node) {
		return nn.FusedScaledDotProductAttention(h.Queries, h.Keys, h.Values, compute.AttentionAxesLayoutBHSD, &nn.FusedSDPAConfig{Mask: h.Mask}), nil
	},
}

func (m *Model) forSearch() {
	if onGo(m.weights["embedding"]) {
		m.kernels = searchKernels
	}
}

func denseByRows(x, w, b *Node) *Node {
	d := x.Shape().Dimensions
	return Reshape(affine(Reshape(x, -1, d[2]), w, b), d[0], d[1], -1)
}

func normByRows(x, gain, bias *Node, epsilon float64) *Node {
	return ReshapeLike(layerNorm(Reshape(x, -1, x.Shape().Dim(-1)), InsertAxes(gain, 0), InsertAxes(bias, 0), epsilon), x)
}

func relu(x *Node) *Node { return activation.Apply(activation.TypeRelu, x) }

// maskedSoftmax turns scores, [R, H, T, L], into attention weights that are 0 where visible, [R, 1, T, L], is false.
func maskedSoftmax(scores, visible *Node) *Node {
	exact := scores
	if scores.DType() == dtypes.BFloat16 {
		exact = ConvertDType(scores, dtypes.Float32)
	}
	hide := Where(visible, ConstAs(exact, 0), ConstAs(exact, -1e9))
	return ConvertDType(softmax(Add(exact, hide)), scores.DType())
}
