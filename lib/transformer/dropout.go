package transformer

import (
	"math"
	"math/rand/v2"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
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
func Randomness(b *backend.Backend, seed, batch uint64) *tensors.Tensor {
	r := rand.New(rand.NewPCG(seed, batch))
	state := make([]uint64, generator(b.Compute).StateShape().Size())
	for i := range state {
		state[i] = r.Uint64()
	}
	return backend.Upload(b, state, len(state))
}

// generator is the cheapest source of random bits that the backend has.
func generator(b compute.Backend) compute.RNGAlgorithm {
	if b.Capabilities().SupportsRNG(compute.RNGSplitMix64) {
		return compute.RNGSplitMix64
	}
	return compute.RNGPhilox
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
	g := x.Graph()
	var bits *Node
	m.random, bits = RNGBitGenerator(generator(g.Backend()), m.random, shapes.Make(dtypes.Uint16, x.Shape().Dimensions...))
	keep := GreaterOrEqual(bits, Scalar(g, dtypes.Uint16, math.Round(rate*math.MaxUint16)))
	return Where(keep, x, ScalarZero(g, x.DType()))
}
