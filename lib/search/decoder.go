package search

import (
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A decoder runs the model one step at a time, for sources of up to room tokens. It is safe for concurrent use.
type decoder struct {
	*stepwise
	Options
	room int

	starter, stepper, selector, recycler *backend.Program
}

// A batch is some beams, one for each row of the caches; see transformer.Model.Next.
type batch struct {
	beams          []*beam
	source, target []*tensors.Tensor
	rows           int
	slots, used    int // of the target's cache
}

func newDecoder(s *stepwise, o Options, room int) *decoder {
	d, b := &decoder{stepwise: s, Options: o, room: room}, s.backend
	d.starter, d.stepper, d.selector = b.Program("start", d.startGraph), b.Program("step", d.stepGraph), b.Program("select", selectGraph)
	d.recycler = b.Program("recycle", func(in []*graph.Node) []*graph.Node { return []*graph.Node{graph.Const(in[0].Graph(), false)} })
	return d
}

func (d *decoder) close() {
	for _, p := range []*backend.Program{d.starter, d.stepper, d.selector, d.recycler} {
		p.Close()
	}
}

// recycle frees tensors. The Go backend reuses only the memory that a graph is handed.
func (d *decoder) recycle(lists ...[]*tensors.Tensor) {
	backend.Free(d.recycler.Run(nil, slices.Concat(lists...)...)...)
}

// slotsFor leaves room for some steps after so many slots.
func (d *decoder) slotsFor(used int) int { return powerOfTwo(max(used+4*d.Beam, d.room+8)) }

// start encodes the sources.
func (d *decoder) start(sources transformer.Rows, beams []*beam) *batch {
	b := &batch{beams: slices.Clone(beams), rows: len(sources.Sentences), slots: d.slotsFor(d.room)}
	b.source, b.target = halves(d.starter.Run(d.weights, sources.Upload(d.backend)))
	return b
}

// startGraph pads the source's cache, which costs attention nothing, so that all lengths share the later graphs.
func (d *decoder) startGraph(in []*graph.Node) []*graph.Node {
	rows := in[len(in)-1]
	source, target := d.with(in).start(rows, d.Beam, d.slotsFor(d.room))
	slots := graph.Iota(rows.Graph(), shapes.Make(dtypes.Int32, rows.Shape().Dim(1), d.room), 1)
	slots = graph.Where(graph.LessThan(slots, graph.ConstAs(slots, rows.Shape().Dim(2))), slots, graph.ConstAs(slots, -1))
	for i, x := range source {
		source[i] = transformer.Select(x, graph.Iota(rows.Graph(), shapes.Make(dtypes.Int32, rows.Shape().Dim(1)), 0), slots)
	}
	return append(source, target...)
}

// step runs the model on every alive hypothesis, and advances the beams.
func (d *decoder) step(b *batch, position int) {
	on, parents, tokens := d.backend, make([]int32, b.rows*d.Beam), make([]int32, b.rows*d.Beam)
	for row, beam := range b.beams {
		for i, h := range beam.alive {
			if parents[row*d.Beam+i] = int32(row*d.Beam + h.parent); position > 0 {
				tokens[row*d.Beam+i] = h.IDs[len(h.IDs)-1]
			}
		}
	}
	out := d.stepper.Run(slices.Concat(b.source, d.weights), append([]*tensors.Tensor{
		backend.Upload(on, parents, b.rows, d.Beam), backend.Upload(on, tokens, b.rows, d.Beam),
		backend.Upload(on, []int32{int32(position)}), backend.Upload(on, []int32{int32(b.used)}),
	}, b.target...)...)
	defer d.recycle(out[:2])
	b.target, b.used = out[2:], b.used+d.Beam

	p, maxima, n := backend.View[float32](on, out[0]), backend.View[float32](on, out[1]), d.Beam*d.vocab()
	for row, beam := range b.beams {
		switch {
		case beam.done:
		case d.Sample != 0:
			beam.advance(beam.draw(p[row*n:][:n]))
		default:
			beam.advance(beam.shortlist(p[row*n:][:n], maxima[row*d.Beam*columns:][:d.Beam*columns]))
		}
	}
}

func (d *decoder) stepGraph(in []*graph.Node) []*graph.Node {
	n := (len(in) - len(d.weights) - 4) / 2
	source, weights, rest := in[:n], in[n:], in[n+len(d.weights):]
	step := transformer.Step{Parent: rest[0], Token: rest[1], Position: rest[2], Slot: rest[3], Limit: d.room + d.Extra}
	p, target := d.with(weights).next(source, rest[4:], step)
	return append([]*graph.Node{p, columnMaxima(p)}, target...)
}

// shrink reports whether a beam is left. Once enough are done, or the cache is full, it drops their rows, and the slots
// that lie on no alive hypothesis's path. Most do not, as a beam's hypotheses differ only in their last few tokens.
func (d *decoder) shrink(b *batch) bool {
	var kept []int32
	for row, beam := range b.beams {
		if !beam.done {
			kept = append(kept, int32(row))
		}
	}
	rows := min(b.rows, roundUp(max(len(kept), 8/d.Beam, 1))) // fewer than 8 hypotheses are no faster
	if len(kept) == 0 || rows == b.rows && b.used+d.Beam <= b.slots {
		return len(kept) > 0
	}
	visible, live, used := backend.View[bool](d.backend, b.target[0]), make([][]int32, rows), 0
	for i, row := range kept {
		for slot := range b.used {
			if slices.ContainsFunc(b.beams[row].alive, func(h Hypothesis) bool { return visible[(int(row)*d.Beam+h.parent)*b.slots+slot] }) {
				live[i] = append(live[i], int32(slot))
			}
		}
		used = max(used, len(live[i]))
	}
	b.beams = slices.DeleteFunc(b.beams, func(beam *beam) bool { return beam.done })
	b.rows, b.used, b.slots = rows, used, max(b.slots, d.slotsFor(used))

	slots := slices.Repeat([]int32{-1}, rows*b.slots)
	for i := range live {
		copy(slots[i*b.slots:], live[i])
	}
	b.source, b.target = halves(d.selector.Run(nil, slices.Concat([]*tensors.Tensor{backend.Upload(d.backend, slots, rows, b.slots),
		backend.Upload(d.backend, slices.Concat(kept, make([]int32, rows-len(kept))), rows)}, b.source, b.target)...))
	return true
}

func selectGraph(in []*graph.Node) (out []*graph.Node) {
	source, target := halves(in[2:])
	for _, x := range source {
		out = append(out, graph.Gather(x, graph.InsertAxes(in[1], -1)))
	}
	for _, x := range target {
		out = append(out, transformer.Select(x, in[1], in[0]))
	}
	return out
}

// halves splits a list that holds both caches.
func halves[T any](both []T) (source, target []T) { return both[:len(both)/2], both[len(both)/2:] }
