package transformer

import (
	"math"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
)

// A Model adds the Transformer's computations to one graph.
type Model struct {
	Config

	// Precision is the type of the matrix products. The residual stream, norms and softmaxes keep the weights' type.
	Precision dtypes.DType

	weights map[string]*Node
	dtype   dtypes.DType // of the vectors
	parts   Parts
	kernels kernels
	rates   Dropout
	random  *Node  // the state of the dropout generator
	drawn   uint32 // how many values it has given
}

// New returns the model with these weights, in the order of c.Params. It has no dropout until WithDropout.
// Its matrices may be in a lower precision than its vectors, as they are for search on a GPU.
func New(c Config, weights []*Node) *Model {
	m := &Model{Config: c, Precision: weights[0].DType(), dtype: weights[1].DType(), weights: map[string]*Node{}, kernels: xlaKernels}
	if onGo(weights[0]) {
		m.kernels = trainingKernels
	}
	for i, p := range c.Params() {
		weights[i].AssertDims(p.Dims...)
		m.weights[p.Name] = weights[i]
	}
	return m
}

// Logits scores every subword at every target position, given the source and the target before it: [R, T, V].
// source and target are uploaded Rows.
func (m *Model) Logits(source, target *Node) *Node {
	return m.project(m.forward(readRows(source), readRows(target)))
}

// forward runs the encoder, and the decoder on the whole target at once (teacher forcing): [R, T, D].
func (m *Model) forward(source, target tokens) *Node {
	encoded := m.encode(source)
	self, cross := causalMask(target), segmentMask(target, source)

	x := m.embed(m.zeroSome(target.previous, m.rates.Word), target.position, target.ids.Shape().Dim(1))
	return m.decode(x,
		func(name string, x *Node) keyValues { return m.keysAndValues(name, x, self) },
		func(name string) keyValues { return m.keysAndValues(name, encoded, cross) })
}

// encode reads the source with layers of self-attention and feed-forward networks: [R, S, D].
func (m *Model) encode(source tokens) *Node {
	self := segmentMask(source, source)
	x := m.embed(source.ids, source.position, source.ids.Shape().Dim(1))
	if !m.Marian {
		x = Add(x, ExpandLeftToRank(m.weights["target_space"], 3))
	}
	x = m.dropout(x, m.rates.Residual)
	for _, layer := range m.layers("encoder") {
		x = m.sublayer(layer+"/self", x, func(name string, x *Node) *Node {
			return m.attention(name, x, m.keysAndValues(name, x, self))
		})
		x = m.sublayer(layer+"/ffn", x, m.feedForward)
	}
	return m.lastNorm("encoder", x)
}

// decode runs the decoder on embedded tokens, [R, T, D]: self-attention, cross-attention to the source, and a
// feed-forward network. Training computes each layer's keys and values, and search keeps them in a cache.
func (m *Model) decode(x *Node, target func(name string, x *Node) keyValues, source func(name string) keyValues) *Node {
	x = m.dropout(x, m.rates.Residual)
	for _, layer := range m.layers("decoder") {
		x = m.sublayer(layer+"/self", x, func(name string, x *Node) *Node { return m.attention(name, x, target(name, x)) })
		x = m.sublayer(layer+"/cross", x, func(name string, x *Node) *Node { return m.attention(name, x, source(name)) })
		x = m.sublayer(layer+"/ffn", x, m.feedForward)
	}
	return m.lastNorm("decoder", x)
}

// embed turns ids and their positions, which are below limit, into [R, T, D]. Id 0 is the zero vector, or Marian's start.
func (m *Model) embed(ids, positions *Node, limit int) *Node {
	ids = InsertAxes(ids, -1)
	isToken, scale, encoding := ConvertDType(IsPositive(ids), m.dtype), math.Sqrt(float64(m.Width)), PositionSignal
	x := Mul(ConvertDType(Gather(m.weights["embedding"], ids), m.dtype), MulScalar(isToken, scale))
	if m.Marian {
		start := ExpandLeftToRank(StopGradient(m.weights["start"]), 3)
		x, encoding = Add(x, Mul(start, MulScalar(OneMinus(isToken), scale))), MarianPositionSignal
	}
	signal := ConvertDType(Const(ids.Graph(), or(m.parts.Positions, encoding)(limit, m.Width)), m.dtype)
	signal.AssertDims(limit, m.Width)
	return Add(x, Gather(signal, InsertAxes(positions, -1)))
}

// PositionSignal is the sinusoidal positional encoding, [length][width]: a block of sines, then a block of cosines.
func PositionSignal(length, width int) [][]float32 { return sinusoids(length, width, width/2-1) }

// MarianPositionSignal spaces its frequencies as Vaswani et al. do, and so stops one short of the lowest.
func MarianPositionSignal(length, width int) [][]float32 { return sinusoids(length, width, width/2) }

// sinusoids has frequencies that fall from 1 to 1/10000 in so many steps.
func sinusoids(length, width, steps int) [][]float32 {
	half := width / 2
	signal := make([][]float32, length)
	for p := range signal {
		signal[p] = make([]float32, width)
		for k := range half {
			sin, cos := math.Sincos(float64(p) * math.Pow(10000, -float64(k)/float64(steps)))
			signal[p][k], signal[p][half+k] = float32(sin), float32(cos)
		}
	}
	return signal
}

// sublayer is x + dropout(f(norm(x))). This is pre-norm, as in Tensor2Tensor; Vaswani et al. and Marian normalise after the sum.
func (m *Model) sublayer(name string, x *Node, f func(name string, x *Node) *Node) *Node {
	residual := func(y *Node) *Node {
		y.AssertDims(x.Shape().Dimensions...)
		return Add(x, m.dropout(ConvertDType(y, m.dtype), m.rates.Residual))
	}
	if m.Marian {
		return m.norm(name, residual(f(name, ConvertDType(x, m.Precision))))
	}
	return residual(f(name, ConvertDType(m.norm(name, x), m.Precision)))
}

// lastNorm ends a stack. Post-norm's last sublayer has done so already.
func (m *Model) lastNorm(stack string, x *Node) *Node {
	if !m.Marian {
		x = m.norm(stack, x)
	}
	return ConvertDType(x, m.Precision)
}

// norm is layer norm: each position's vector gets a mean of 0 and a variance of 1, and then a learnt gain and bias.
func (m *Model) norm(name string, x *Node) *Node {
	epsilon := 1e-6
	if m.Marian {
		epsilon = 1e-5
	}
	return m.kernels.layerNorm(x, m.weights[name+"/norm/gain"], m.weights[name+"/norm/bias"], epsilon)
}

// feedForward transforms each position of x by itself.
func (m *Model) feedForward(name string, x *Node) *Node {
	l := Layer{m, name}
	if m.Activation != "" && m.parts.FeedForward == nil {
		return l.Out(l.Dropout(activation.Apply(activations[m.Activation], l.In(x))))
	}
	return or(m.parts.FeedForward, ReLUFeedForward)(x, l)
}

// ReLUFeedForward is max(0, x·W₁ + b₁)·W₂ + b₂.
func ReLUFeedForward(x *Node, l Layer) *Node {
	// Dropping before the ReLU is the same as after it, and leaves one tensor fewer to keep for the gradient.
	return l.Out(l.ReLU(l.Dropout(l.In(x))))
}

// keyValues are what attention looks at: keys and values, [R, H, L, K], with the mask of which each query may see.
type keyValues struct {
	keys, values *Node
	mask
}

// keysAndValues projects x, [R, L, D], to keys and values.
func (m *Model) keysAndValues(name string, x *Node, mask mask) keyValues {
	return keyValues{m.splitHeads(m.dense(name+"/key", x)), m.splitHeads(m.dense(name+"/value", x)), mask}
}

// attention is multi-head attention: it projects x, [R, T, D], to queries, lets each head attend, and joins the heads.
func (m *Model) attention(name string, x *Node, kv keyValues) *Node {
	heads := m.heads(name, m.splitHeads(m.dense(name+"/query", x)), kv)
	output, _ := or(m.parts.Attention, m.kernels.attention)(heads)
	output.AssertDims(heads.Queries.Shape().Dimensions...)
	return m.dense(name+"/output", ReshapeLike(Transpose(output, 1, 2), x))
}

// ScaledDotProduct is softmax(Q·Kᵀ/√K)·V: each query takes a mean of the values, weighted by how well their keys match it.
func ScaledDotProduct(h Heads) (output, weights *Node) {
	queries := MulScalar(h.Queries, 1/math.Sqrt(float64(h.Queries.Shape().Dim(-1))))
	weights = maskedSoftmax(timesTransposed(queries, h.Keys), h.Mask) // [R, H, T, L]
	return times(h.Dropout(weights), h.Values), weights
}

// splitHeads turns [R, T, D] into [R, H, T, K].
func (m *Model) splitHeads(x *Node) *Node {
	d := x.Shape().Dimensions
	return Transpose(Reshape(x, d[0], d[1], m.Heads, m.Width/m.Heads), 1, 2)
}

// dense multiplies x, [R, T, in], by the named matrix, and adds its bias if it has one.
func (m *Model) dense(name string, x *Node) *Node {
	return m.kernels.dense(ConvertDType(x, m.Precision), m.weights[name], m.weights[name+"_bias"])
}

// project turns the decoder's output, [R, T, D], into logits, [R, T, V]. The embeddings are tied: one matrix embeds
// the source and the target, and scores the output.
func (m *Model) project(x *Node) *Node {
	return ConvertDType(m.kernels.logits(x, ConvertDType(m.weights["embedding"], m.Precision), m.weights["logits_bias"]), m.dtype)
}

// A mask tells which of L keys each of T queries may see, [R, 1, T, L], and the positions of both in their sentences.
type mask struct{ visible, queryPositions, keyPositions *Node }

// segmentMask lets each query see the keys of its own sentence pair, and so hides padding and the row's other pairs.
func segmentMask(queries, keys tokens) mask {
	return mask{Equal(ExpandAxes(queries.segment, 1, 3), ExpandAxes(keys.segment, 1, 2)),
		ExpandAxes(queries.position, 1, 3), ExpandAxes(keys.position, 1, 2)}
}

// causalMask also hides each position's future.
func causalMask(target tokens) mask {
	m := segmentMask(target, target)
	m.visible = And(m.visible, GreaterOrEqual(m.queryPositions, m.keyPositions))
	return m
}
