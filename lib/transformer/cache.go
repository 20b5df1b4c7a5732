package transformer

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
)

// Decoding one token at a time, with a key-value cache. Each of R sentences has B hypotheses, which take the place of the T axis.
//
// Both caches are a list: a mask, then keys and values for each decoder layer. The target's fills B slots at each
// step. Hypotheses that share a prefix share its slots, and the mask tells which slots lie on whose path. So when
// the beam is reordered only the mask moves, and the keys and values stay where they were written.

// CacheTensors is the length of either list.
func (c Config) CacheTensors() int { return 1 + 2*len(c.layers("decoder")) }

// ReadSource encodes uploaded Rows of one sentence each, and returns the source's cache.
func (m *Model) ReadSource(source *Node) []*Node {
	m.forSearch()
	t := readRows(source)
	encoded := m.encode(t)
	cache := []*Node{ExpandAxes(IsPositive(t.segment), 1, 2)} // [R, 1, 1, S]
	for _, layer := range m.layers("decoder") {
		kv := m.keysAndValues(layer+"/cross", encoded, mask{})
		cache = append(cache, kv.keys, kv.values)
	}
	return cache
}

// EmptyTarget returns a target cache with the given number of slots.
func (m *Model) EmptyTarget(g *Graph, sentences, beam, slots int) []*Node {
	cache := []*Node{Zeros(g, shapes.Make(dtypes.Bool, sentences, 1, beam, slots))}
	for range m.CacheTensors() - 1 {
		cache = append(cache, Zeros(g, shapes.Make(m.Precision, sentences, m.Heads, slots, m.Width/m.Heads)))
	}
	return cache
}

// A Step says which hypotheses to go on with: each is one of the last step's R·B, extended by a token.
type Step struct {
	Parent, Token *Node // [R, B]
	Position      *Node // a scalar, counted from 0 and below Limit
	Slot          *Node // a scalar: the first of the B that this step fills
	Limit         int
}

// Next returns the logits of each hypothesis's next token, [R, B, V], and the updated target cache.
func (m *Model) Next(source, target []*Node, s Step) (*Node, []*Node) {
	m.forSearch()
	rows, beam, slots := s.Parent.Shape().Dim(0), s.Parent.Shape().Dim(1), target[0].Shape().Dim(-1)
	zero, positions := ZerosLike(s.Slot), BroadcastToShape(s.Position, s.Token.Shape())

	// Each hypothesis sees what its parent saw, and its own new slot.
	visible := InsertAxes(Gather(Reshape(target[0], -1, slots), InsertAxes(s.Parent, -1)), 1)
	visible = DynamicUpdateSlice(visible, BroadcastPrefix(Diagonal(zero.Graph(), beam), rows, 1), []*Node{zero, zero, zero, s.Slot})
	self, cross := mask{visible: visible}, mask{visible: source[0]}
	if m.parts.Attention != nil { // which is promised whole masks, and positions
		self, cross = withPositions(visible, positions), withPositions(BroadcastToDims(source[0], rows, 1, beam, source[0].Shape().Dim(3)), positions)
	}

	updated := []*Node{visible}
	x := m.decode(m.embed(s.Token, positions, s.Limit),
		func(name string, x *Node) keyValues {
			kv, at := m.keysAndValues(name, x, self), []*Node{zero, zero, s.Slot, zero}
			kv.keys = DynamicUpdateSlice(target[len(updated)], kv.keys, at)
			kv.values = DynamicUpdateSlice(target[len(updated)+1], kv.values, at)
			updated = append(updated, kv.keys, kv.values)
			return kv
		},
		func(string) keyValues { return keyValues{source[len(updated)-2], source[len(updated)-1], cross} })
	return m.project(x), updated
}

// withPositions completes a mask. A key's position is the number of those before it on its path.
func withPositions(visible, queryPositions *Node) mask {
	seen := ConvertDType(visible, dtypes.Int32)
	return mask{visible, ExpandAxes(queryPositions, 1, 3), ReduceAndKeep(Mul(Sub(CumSum(seen, 3), seen), seen), ReduceMax, 2)}
}

// Select makes a tensor of either cache anew from some of its rows, [R'], and for each of them some slots, [R', L'],
// in order. A slot of -1 is empty.
func Select(x, rows, slots *Node) *Node {
	d, isMask := x.Shape().Dimensions, x.DType() == dtypes.Bool
	if isMask {
		d = []int{d[0], d[2], d[3], 1} // the hypotheses take the place of the heads
	}
	shape := shapes.Make(dtypes.Int32, rows.Shape().Dim(0), d[1], slots.Shape().Dim(1))
	first := MulScalar(Add(MulScalar(ExpandAxes(rows, 1, 2), d[1]), Iota(x.Graph(), shape, 1)), d[2])
	x = Gather(Reshape(x, -1, d[3]), InsertAxes(Add(first, InsertAxes(MaxScalar(slots, 0), 1)), -1))
	if isMask {
		return InsertAxes(And(Squeeze(x, -1), InsertAxes(IsNonNegative(slots), 1)), 1)
	}
	return x
}
