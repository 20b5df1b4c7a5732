package transformer

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
)

// Decoding one token at a time, with a key-value cache. Each of R sentences has B hypotheses, which take the place of the T axis.
//
// Both caches are a list: a mask, then keys and values for each decoder layer. The target's has B slots for each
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

// EmptyTarget returns a target cache with room for the given number of steps.
func (m *Model) EmptyTarget(g *Graph, sentences, beam, steps int) []*Node {
	cache := []*Node{Zeros(g, shapes.Make(dtypes.Bool, sentences, 1, beam, steps*beam))}
	for range m.CacheTensors() - 1 {
		cache = append(cache, Zeros(g, shapes.Make(m.Precision, sentences, m.Heads, steps*beam, m.Width/m.Heads)))
	}
	return cache
}

// Next returns the logits of each hypothesis's next token, [R, B, V], and the updated target cache.
// A hypothesis is the one at index parent of the last step's R·B, extended by the token previous; both are [R, B].
// The scalar step counts from 0.
func (m *Model) Next(source, target []*Node, parent, previous, step *Node) (*Node, []*Node) {
	m.forSearch()
	g, beam, slots := step.Graph(), parent.Shape().Dim(1), target[0].Shape().Dim(-1)
	zero, slot := ZerosLike(step), MulScalar(step, beam)

	// Each hypothesis sees what its parent saw, and its own new slot.
	visible := InsertAxes(Gather(Reshape(target[0], -1, slots), InsertAxes(parent, -1)), 1)
	own := BroadcastPrefix(Diagonal(g, beam), parent.Shape().Dim(0), 1)
	visible = DynamicUpdateSlice(visible, own, []*Node{zero, zero, zero, slot})

	positions := BroadcastToShape(step, previous.Shape())
	indices := func(keys *Node) *Node {
		return Iota(g, shapes.Make(dtypes.Int32, keys.Shape().Dim(0), 1, 1, keys.Shape().Dim(3)), 3)
	}
	self := mask{visible, ExpandAxes(positions, 1, 3), Div(indices(visible), Scalar(g, dtypes.Int32, beam))}
	cross := mask{BroadcastToDims(source[0], visible.Shape().Dim(0), 1, beam, source[0].Shape().Dim(3)), self.queryPositions, indices(source[0])}
	if m.parts.Attention == nil {
		cross.visible = source[0] // the fused kernel broadcasts it at no cost
	}

	updated := []*Node{visible}
	x := m.decode(m.embed(previous, positions, slots/beam),
		func(name string, x *Node) keyValues {
			kv, at := m.keysAndValues(name, x, self), []*Node{zero, zero, slot, zero}
			kv.keys = DynamicUpdateSlice(target[len(updated)], kv.keys, at)
			kv.values = DynamicUpdateSlice(target[len(updated)+1], kv.values, at)
			updated = append(updated, kv.keys, kv.values)
			return kv
		},
		func(string) keyValues { return keyValues{source[len(updated)-2], source[len(updated)-1], cross} })
	return m.project(x), updated
}

// Grow gives a tensor of a target cache room for so many slots.
func Grow(x *Node, slots int) *Node {
	axis := 2
	if x.DType() == dtypes.Bool { // the mask
		axis = 3
	}
	if x.Shape().Dim(axis) == slots {
		return x
	}
	return GrowRight(x, axis, slots-x.Shape().Dim(axis), 0)
}
