package transformer

import (
	"github.com/gomlx/gomlx/core/graph"
)

// Parts replace functions of the papers' model. Those that are nil stay as they are.
type Parts struct {
	Attention   Attention   `json:"-" setting:"attention_function"`
	FeedForward FeedForward `json:"-" setting:"feed_forward_function"`
	Positions   Positions   `json:"-" setting:"position_function"`
}

// Attention maps queries, keys and values to each head's output, [R, H, T, K], and the attention weights, [R, H, T, L].
// The weights are only for pictures, and may be nil. The papers' is ScaledDotProduct.
type Attention func(Heads) (output, weights *graph.Node)

// FeedForward transforms each position of x, [R, T, D], with a layer's weights. The papers' is ReLUFeedForward.
type FeedForward func(x *graph.Node, l Layer) *graph.Node

// Positions returns what is added to the embedding at each position: [length][width]. A row must not depend on length.
// The papers' is PositionSignal.
type Positions func(length, width int) [][]float32

// WithParts replaces functions of the model.
func (m *Model) WithParts(p Parts) *Model {
	m.parts = p
	return m
}

// Replaced names the parts that are not the papers'.
func (p Parts) Replaced() (names []string) {
	if p.Attention != nil {
		names = append(names, "attention")
	}
	if p.FeedForward != nil {
		names = append(names, "feed-forward")
	}
	if p.Positions != nil {
		names = append(names, "position")
	}
	return names
}

func or[F Attention | FeedForward | Positions](own, papers F) F {
	if own != nil {
		return own
	}
	return papers
}

// Heads is the input of one multi-head attention: T queries, and L keys with their values.
//
// An index along T or L is not a position: a row holds several sentences in training, and several hypotheses in search.
type Heads struct {
	Name         string      // such as "encoder/0/self" or "decoder/1/cross"
	Queries      *graph.Node // [R, H, T, K]
	Keys, Values *graph.Node // [R, H, L, K]
	Mask         *graph.Node // [R, 1, T, L], true where the query may see the key

	QueryPositions *graph.Node // [R, 1, T, 1], int32, counted from 0 in each sentence
	KeyPositions   *graph.Node // [R, 1, 1, L]

	// Dropout applies the recipe's attention dropout, in training.
	Dropout func(weights *graph.Node) *graph.Node
}

func (m *Model) heads(name string, queries *graph.Node, kv keyValues) Heads {
	return Heads{name, queries, kv.keys, kv.values, kv.visible, kv.queryPositions, kv.keyPositions,
		func(weights *graph.Node) *graph.Node { return m.dropout(weights, m.rates.Attention) }}
}

// A Layer holds the weights of one feed-forward network, whose hidden size is F.
type Layer struct {
	model *Model
	Name  string // such as "encoder/0/ffn"
}

// In is x·W₁ + b₁, from [R, T, D] to [R, T, F].
func (l Layer) In(x *graph.Node) *graph.Node { return l.model.dense(l.Name+"/in", x) }

// Out is x·W₂ + b₂, from [R, T, F] to [R, T, D].
func (l Layer) Out(x *graph.Node) *graph.Node { return l.model.dense(l.Name+"/out", x) }

// ReLU is max(0, x).
func (l Layer) ReLU(x *graph.Node) *graph.Node { return l.model.kernels.relu(x) }

// Dropout applies the recipe's ReLU dropout, in training.
func (l Layer) Dropout(x *graph.Node) *graph.Node { return l.model.dropout(x, l.model.rates.ReLU) }
