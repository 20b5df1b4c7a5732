package train

import (
	"slices"

	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/backend"
)

// Many updates in one execution, for XLA. Handing a model's hundreds of tensors in and out takes as long as a step
// does on a GPU; inside a loop they are updated in place. Axes: N updates, A batches in each.

// loopBatches is how many batches an execution has room for.
const loopBatches = 100

// runMany is Run for batches of one shape, and up to n updates.
func (s *Stepper) runMany(updates []Update, n int) []float32 {
	b, first := s.backend, updates[0].batches
	a, rows, lengths := len(first), len(first[0].Source.Sentences), lengths{first[0].Source.Length, first[0].Target.Length}
	sources, targets := make([]int32, 0, n*a*4*rows*lengths.Source), make([]int32, 0, n*a*4*rows*lengths.Target)
	random, scalars := make([]uint64, 0, n*a*2), make([]float32, 0, n*scalarCount)
	for _, u := range updates {
		for _, batch := range u.batches {
			sources, targets = append(sources, batch.Source.Flat()...), append(targets, batch.Target.Flat()...)
		}
		random, scalars = append(random, u.random...), append(scalars, u.scalars...)
	}
	out := s.many.Run(nil, append(s.state,
		backend.Upload(b, sources[:cap(sources)], n, a, 4, rows, lengths.Source),
		backend.Upload(b, targets[:cap(targets)], n, a, 4, rows, lengths.Target),
		backend.Upload(b, random[:cap(random)], n, a, 2),
		backend.Upload(b, scalars[:cap(scalars)], n, scalarCount),
		backend.Upload(b, []int32{int32(len(updates))}))...)
	defer backend.Free(out[0])
	s.state = out[1:]
	return backend.Download[float32](b, out[0])[:len(updates)]
}

// many maps runMany's inputs to the losses, [N], and the new state.
func (s step) many(in []*Node) []*Node {
	n, count := len(in)-5, in[len(in)-1]
	losses := Zeros(count.Graph(), shapes.Make(in[0].DType(), in[n].Shape().Dim(0)))
	return repeat(count, in[n:n+4], slices.Concat([]*Node{losses}, in[:n]), func(i *Node, inputs, carried []*Node) []*Node {
		update, losses, state := allAt(inputs, i), carried[0], carried[1:]
		total := s.accumulate(state[:len(s.config.Params())], update[:3], update[3])
		losses = DynamicUpdateSlice(losses, Reshape(total[len(total)-1], 1), []*Node{i})
		return append([]*Node{losses}, s.descend(state, total, update[3])...)
	})
}

// accumulate sums the gradients of an update's batches: sources, targets and randomness, each [A, ...].
func (s step) accumulate(weights, batches []*Node, scalars *Node) (total []*Node) {
	gradients := func(j *Node, in []*Node) []*Node {
		batch := allAt(in[:3], j)
		return s.gradients(in[4:], batch[0], batch[1], batch[2], in[3])
	}
	in, a := slices.Concat(batches, []*Node{scalars}, weights), int32(batches[0].Shape().Dim(0))
	if a == 1 {
		return gradients(Const(scalars.Graph(), a-1), in)
	}
	for _, x := range slices.Concat(weights, []*Node{scalar(scalars, 0)}) {
		total = append(total, ZerosLike(x))
	}
	return repeat(Const(scalars.Graph(), a), in, total, func(j *Node, in, total []*Node) []*Node { return add(total, gradients(j, in)) })
}

// repeat is backend.While for i from 0 to count-1.
func repeat(count *Node, fixed, state []*Node, body func(i *Node, fixed, state []*Node) []*Node) []*Node {
	return backend.While(append([]*Node{count}, fixed...), append([]*Node{ZerosLike(count)}, state...),
		func(fixed, state []*Node) *Node { return LessThan(state[0], fixed[0]) },
		func(fixed, state []*Node) []*Node {
			return append([]*Node{OnePlus(state[0])}, body(state[0], fixed[1:], state[1:])...)
		})[1:]
}

func allAt(xs []*Node, i *Node) (parts []*Node) {
	for _, x := range xs {
		parts = append(parts, GatherAxis(x, i, 0))
	}
	return parts
}
