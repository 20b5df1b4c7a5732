package transformer

import (
	"math"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/nn"
)

// A Model adds the Transformer's computations to one graph.
type Model struct {
	Config
	// Precision is the type of the matrix products. The residual stream, norms and softmaxes keep the weights' type.
	Precision dtypes.DType

	weights   map[string]*Node
	dtype     dtypes.DType // of the weights
	rates     Dropout
	random    *Node // the state of the dropout generator
	searching bool  // no gradient will be taken, so GoMLX's fused kernels will do

	lastShares *Node // of the latest attention, [R, H, L, T], for pictures
}

// New returns the model with these weights, in the order of c.Params. It has no dropout until WithDropout.
func New(c Config, weights []*Node) *Model {
	m := &Model{Config: c, Precision: weights[0].DType(), dtype: weights[0].DType(), weights: map[string]*Node{}}
	for i, p := range c.Params() {
		weights[i].AssertDims(p.Dims...)
		m.weights[p.Name] = weights[i]
	}
	return m
}

// Logits scores every wordpiece at every target place, given the source and the target before it: [R, T, V].
// source and target are uploaded Rows.
func (m *Model) Logits(source, target *Node) *Node {
	return m.project(m.forward(readRows(source), readRows(target)))
}

// forward runs the encoder, and the decoder on the whole target at once: [R, T, D].
func (m *Model) forward(source, target text) *Node {
	encoded := m.encode(source)
	past := And(sameSentence(target, target), notLater(target))
	own := sameSentence(target, source)

	x := m.embed(target.previous, target.position, target.ids.Shape().Dim(1))
	return m.decode(x,
		func(name string, x *Node) memory { return m.remember(name, x, past) },
		func(name string) memory { return m.remember(name, encoded, own) })
}

// encode reads the source: [R, S, D].
func (m *Model) encode(source text) *Node {
	own := sameSentence(source, source)
	x := m.embed(source.ids, source.position, source.ids.Shape().Dim(1))
	x = m.dropout(Add(x, ExpandLeftToRank(m.weights["target_space"], 3)), m.rates.Residual)
	for _, layer := range m.layers("encoder") {
		x = m.sublayer(layer+"/self", x, func(name string, x *Node) *Node {
			return m.attention(name, x, m.remember(name, x, own))
		})
		x = m.sublayer(layer+"/ffn", x, m.feedForward)
	}
	return m.norm("encoder", x)
}

// decode runs the decoder on embedded pieces, [R, T, D]. Training and search differ only in where each layer gets
// its memory of the target so far and of the source: training computes them, search keeps them in a cache.
func (m *Model) decode(x *Node, target func(name string, x *Node) memory, source func(name string) memory) *Node {
	x = m.dropout(x, m.rates.Residual)
	for _, layer := range m.layers("decoder") {
		x = m.sublayer(layer+"/self", x, func(name string, x *Node) *Node { return m.attention(name, x, target(name, x)) })
		x = m.sublayer(layer+"/cross", x, func(name string, x *Node) *Node { return m.attention(name, x, source(name)) })
		x = m.sublayer(layer+"/ffn", x, m.feedForward)
	}
	return m.norm("decoder", x)
}

// embed turns ids and their positions, which are below limit, into [R, T, D]. Id 0 is the zero vector.
func (m *Model) embed(ids, positions *Node, limit int) *Node {
	ids = InsertAxes(ids, -1)
	scale := MulScalar(ConvertDType(IsPositive(ids), m.dtype), math.Sqrt(float64(m.Width)))
	signal := ConvertDType(Const(ids.Graph(), PositionSignal(limit, m.Width)), m.dtype)
	return Add(Mul(Gather(m.weights["embedding"], ids), scale), Gather(signal, InsertAxes(positions, -1)))
}

// PositionSignal is [length][width]: at each position a block of sines, then a block of cosines.
func PositionSignal(length, width int) [][]float32 {
	half := width / 2
	signal := make([][]float32, length)
	for p := range signal {
		signal[p] = make([]float32, width)
		for k := range half {
			sin, cos := math.Sincos(float64(p) * math.Pow(10000, -float64(k)/float64(half-1)))
			signal[p][k], signal[p][half+k] = float32(sin), float32(cos)
		}
	}
	return signal
}

// sublayer is x + dropout(f(norm(x))). Tensor2Tensor normalises before f, where Vaswani et al. do so after the sum.
func (m *Model) sublayer(name string, x *Node, f func(name string, x *Node) *Node) *Node {
	y := ConvertDType(f(name, m.norm(name, x)), m.dtype)
	return Add(x, m.dropout(y, m.rates.Residual))
}

const normEpsilon = 1e-6

func (m *Model) norm(name string, x *Node) *Node {
	gain, bias := m.weights[name+"/norm/gain"], m.weights[name+"/norm/bias"]
	if m.searching {
		x = nn.LayerNorm(x, []int{2}, normEpsilon, gain, bias, nil) // the same in one kernel
	} else {
		x = ReshapeLike(layerNorm(Reshape(x, -1, m.Width), InsertAxes(gain, 0), InsertAxes(bias, 0)), x)
	}
	return ConvertDType(x, m.Precision)
}

func (m *Model) feedForward(name string, x *Node) *Node {
	// Dropping before the ReLU is the same as after it, and leaves one tensor fewer to keep for the gradient.
	x = m.dropout(m.dense(name+"/in", x), m.rates.ReLU)
	if m.searching {
		x = MaxScalar(x, 0) // GoMLX's ReLU has the faster gradient, but is the slower without one
	} else {
		x = activation.Apply(activation.TypeRelu, x)
	}
	return m.dense(name+"/out", x)
}

// A memory is what attention looks at: keys and values, [R, H, L, K], and a mask, [R, 1, T, L], that tells
// which of them each of the T places may see.
type memory struct{ keys, values, mask *Node }

// remember projects x, [R, L, D], to keys and values.
func (m *Model) remember(name string, x, mask *Node) memory {
	return memory{m.splitHeads(m.dense(name+"/key", x)), m.splitHeads(m.dense(name+"/value", x)), mask}
}

// attention lets each place of x, [R, T, D], take a weighted mean of the values, by how well their keys match it.
func (m *Model) attention(name string, x *Node, mem memory) *Node {
	queries := m.splitHeads(m.dense(name+"/query", x))
	var mean *Node // [R, H, T, K]
	if m.searching {
		// The same as below in one kernel, which is faster but has no gradient of its own.
		mean = nn.FusedScaledDotProductAttention(queries, mem.keys, mem.values,
			compute.AttentionAxesLayoutBHSD, &nn.FusedSDPAConfig{Mask: mem.mask})
	} else {
		// Keys come before queries, as a softmax down columns suits vector instructions better than one along rows.
		queries = MulScalar(queries, 1/math.Sqrt(float64(m.Width/m.Heads)))
		scores := ConvertDType(einsum("rhlk,rhtk->rhlt", mem.keys, queries), m.dtype)
		hide := Where(Transpose(mem.mask, 2, 3), ConstAs(scores, 0), ConstAs(scores, -1e9))
		shares := ConvertDType(softmax(Add(scores, hide), 2), m.Precision)
		m.lastShares = shares
		mean = einsum("rhlt,rhlk->rhtk", m.dropout(shares, m.rates.Attention), mem.values)
	}
	return m.dense(name+"/output", ReshapeLike(Transpose(mean, 1, 2), x))
}

// splitHeads turns [R, T, D] into [R, H, T, K].
func (m *Model) splitHeads(x *Node) *Node {
	d := x.Shape().Dimensions
	return Transpose(Reshape(x, d[0], d[1], m.Heads, m.Width/m.Heads), 1, 2)
}

// dense multiplies x, [R, T, in], by the named matrix, and adds its bias if it has one.
func (m *Model) dense(name string, x *Node) *Node {
	d, w, b := x.Shape().Dimensions, m.weights[name], m.weights[name+"_bias"]
	if m.searching {
		return nn.Dense(x, w, b, compute.DenseLayoutInputOutputs)
	}
	return Reshape(affine(Reshape(x, -1, d[2]), w, b), d[0], d[1], -1)
}

// project turns the decoder's output, [..., D], into logits, [..., V], with the same matrix that embeds.
func (m *Model) project(x *Node) *Node {
	embedding := ConvertDType(m.weights["embedding"], m.Precision)
	return ConvertDType(nn.Dense(x, embedding, nil, compute.DenseLayoutOutputsInput), m.dtype)
}

// sameSentence is the mask by which each place of a sees the places of b that belong to its own pair.
func sameSentence(a, b text) *Node {
	return Equal(ExpandAxes(a.segment, 1, 3), ExpandAxes(b.segment, 1, 2))
}

// notLater is the mask that hides each place's future.
func notLater(t text) *Node {
	return GreaterOrEqual(ExpandAxes(t.position, 1, 3), ExpandAxes(t.position, 1, 2))
}
