package transformer

import (
	"math"
	"math/rand/v2"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
)

// Dropout gives the probability of each kind. The first three are Tensor2Tensor's.
type Dropout struct {
	Residual  float64 `json:"residual" setting:"dropout"`            // the embeddings, and each sublayer's output
	Attention float64 `json:"attention" setting:"attention_dropout"` // the attention weights
	ReLU      float64 `json:"relu" setting:"relu_dropout"`           // the feed-forward layer's hidden values

	Word    float64 `json:"word,omitzero" setting:"word_dropout"`       // the decoder's input tokens, so that it must rely on the source
	Subword float64 `json:"subword,omitzero" setting:"subword_dropout"` // the longest matches, as the batches are made
}

// WithDropout turns dropout on, for training. random is an uploaded Randomness.
func (m *Model) WithDropout(rates Dropout, random *Node) *Model {
	m.rates, m.random = rates, random
	return m
}

// Randomness is the dropout generator's state for one batch. As it depends on nothing but the seed and the
// batch's number, a resumed run has nothing to restore.
func Randomness(seed, batch uint64) []uint64 {
	r := rand.NewPCG(seed, batch)
	return []uint64{r.Uint64(), r.Uint64()}
}

// dropout zeroes values at random and scales up the rest.
func (m *Model) dropout(x *Node, rate float64) *Node {
	if rate == 0 {
		return x
	}
	return MulScalar(m.zeroSome(x, rate), 1/(1-rate))
}

// zeroSome draws sixteen bits a value, which are fine enough for any rate.
func (m *Model) zeroSome(x *Node, rate float64) *Node {
	if rate == 0 {
		return x
	}
	bits := m.randomBits(shapes.Make(dtypes.Uint16, x.Shape().Dimensions...))
	keep := GreaterOrEqual(bits, ConstAs(bits, math.Round(rate*math.MaxUint16)))
	return Where(keep, x, ScalarZero(x.Graph(), x.DType()))
}

// randomBits uses the Go backend's generator. XLA's writes its bits to memory, so there a hash of each value's index
// takes its place, which is computed inside the kernel that needs it.
func (m *Model) randomBits(shape shapes.Shape) (bits *Node) {
	if onGo(m.random) {
		m.random, bits = RNGBitGenerator(compute.RNGSplitMix64, m.random, shapes.Make(dtypes.Uint64, (shape.Size()+3)/4)) // four values from each draw
		return Reshape(Slice(Reshape(Bitcast(bits, shape.DType), -1), AxisRange(0, shape.Size())), shape.Dimensions...)
	}
	g := m.random.Graph()
	seed := func(i int) *Node { return ConvertDType(Reshape(Slice(m.random, AxisElem(i))), dtypes.Uint32) }
	mix := func(x *Node, shift int, factor uint32) *Node { // a round of MurmurHash3's finaliser
		return Mul(BitwiseXor(x, BitwiseShiftRightLogicalScalar(x, shift)), Const(g, factor))
	}
	index := Add(IotaFull(g, shapes.Make(dtypes.Uint32, shape.Dimensions...)), Const(g, m.drawn))
	m.drawn += uint32(shape.Size())
	hash := mix(Add(mix(Add(index, seed(0)), 16, 0x85ebca6b), seed(1)), 13, 0xc2b2ae35)
	return ConvertDType(BitwiseShiftRightLogicalScalar(hash, 16), shape.DType)
}
