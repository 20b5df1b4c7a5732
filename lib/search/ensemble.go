package search

import (
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// An ensemble is the graph of the next token's probabilities: the mean of its members'. Usually it has one member.
// Each list of weights or of a cache's tensors holds the members' own, one after another.
type ensemble struct {
	members   []member
	precision dtypes.DType
}

type member struct {
	config transformer.Config
	parts  transformer.Parts
}

// vocab is the vocabulary's size, padded to whole blocks; see shortlist.go.
func (e ensemble) vocab() int { return (e.members[0].config.Vocab + block - 1) / block * block }

// prepare adds the rows of those extra ids to the weights, and converts the matrices to the precision.
func (e ensemble) prepare(weights []*Node) (prepared []*Node) {
	for _, m := range e.members {
		wide := m.config
		wide.Vocab = e.vocab()
		for _, p := range wide.Params() {
			x := weights[len(prepared)]
			if extra := p.Dims[0] - x.Shape().Dim(0); extra > 0 {
				x = GrowRight(x, 0, extra, 0)
			}
			if x.Rank() == 2 {
				x = ConvertDType(x, e.precision)
			}
			prepared = append(prepared, x)
		}
	}
	return prepared
}

// models are an ensemble's members inside a graph.
type models struct {
	list  []*transformer.Model
	vocab int // the real size
}

// with takes prepared weights.
func (e ensemble) with(weights []*Node) models {
	all := models{vocab: e.members[0].config.Vocab}
	for _, m := range e.members {
		m.config.Vocab = e.vocab()
		all.list = append(all.list, transformer.New(m.config, weights).WithParts(m.parts))
		weights = weights[len(m.config.Params()):]
	}
	return all
}

// start encodes uploaded Rows, and returns their cache and an empty one of so many slots.
func (all models) start(rows *Node, beam, slots int) (source, target []*Node) {
	for _, m := range all.list {
		source, target = append(source, m.ReadSource(rows)...), append(target, m.EmptyTarget(rows.Graph(), rows.Shape().Dim(1), beam, slots)...)
	}
	return source, target
}

// next is transformer.Model.Next, but returns the probability of each token that may come next, [R, B, V].
// Unlike Tensor2Tensor, it rules out padding, and EOS as the first token, which would be an empty translation.
func (all models) next(source, target []*Node, s transformer.Step) (p *Node, updated []*Node) {
	zero := ZerosLike(s.Slot)
	for i, m := range all.list {
		logits, cache := m.Next(source[len(updated):], target[len(updated):], s)
		if d := logits.Shape().Dimensions; d[2] > all.vocab {
			never := FillScalar(zero.Graph(), shapes.Make(logits.DType(), d[0], d[1], d[2]-all.vocab), -1e9)
			logits = DynamicUpdateSlice(logits, never, []*Node{zero, zero, AddScalar(zero, all.vocab)})
		}
		if updated = slices.Concat(updated, cache); i == 0 {
			p = Softmax(logits)
		} else {
			p = Add(p, Softmax(logits))
		}
	}
	if len(all.list) > 1 {
		p = DivScalar(p, len(all.list))
	}
	allowed := Stack([]*Node{zero, MinScalar(s.Position, 1)}, 0) // for ids 0 and 1: padding and EOS
	reserved := Mul(SliceAxis(p, 2, AxisRange(0, 2)), ExpandLeftToRank(ConvertDType(allowed, p.DType()), 3))
	return DynamicUpdateSlice(p, reserved, []*Node{zero, zero, zero}), updated
}
