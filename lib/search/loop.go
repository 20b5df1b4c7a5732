package search

import (
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// A loop is the search of beam.go as one graph, for all of a batch's sentences and steps. A list that is shorter
// than its tensor is filled up with log-probabilities of -∞. N is the number of translations wanted.
type loop struct {
	ensemble
	beam, wanted, lookahead int
	sampling                bool
}

// hypotheses are a list for each sentence: ids, [R, ·, T], with 0 after the end, and their log-probabilities and scores, [R, ·].
type hypotheses struct{ ids, logProb, score *Node }

func (h hypotheses) nodes() []*Node { return []*Node{h.ids, h.logProb, h.score} }

func (h hypotheses) pick(indices *Node) hypotheses {
	return hypotheses{pick(h.ids, indices), pick(h.logProb, indices), pick(h.score, indices)}
}

// where is a for the sentences for which a condition, [R], holds, and b for the others.
func where(condition *Node, a, b hypotheses) hypotheses {
	return hypotheses{Where(condition, a.ids, b.ids), Where(condition, a.logProb, b.logProb), Where(condition, a.score, b.score)}
}

// A state is what the loop carries.
type state struct {
	step, done       *Node // a scalar, and [R]
	parent, previous *Node // as in transformer.Step
	alive, finished  hypotheses
	cache            []*Node
}

func (s state) nodes() []*Node {
	return slices.Concat([]*Node{s.step, s.done, s.parent, s.previous}, s.alive.nodes(), s.finished.nodes(), s.cache)
}

func stateOf(n []*Node) state {
	return state{n[0], n[1], n[2], n[3], hypotheses{n[4], n[5], n[6]}, hypotheses{n[7], n[8], n[9]}, n[10:]}
}

// inputs are what a batch brings.
type inputs struct {
	sources    *Node // uploaded Rows
	limit      *Node // [R], or 0 for an empty row
	uniform    *Node // [T, R], the random numbers of sampling; T is the most steps that the loop can take
	alpha      *Node
	stragglers *Node // how many sentences may be left undone
}

func inputsOf(n []*Node) inputs { return inputs{n[0], n[1], n[2], n[3], n[4]} }

// build maps the inputs and the weights to which sentences are done, [R], and their results.
func (l loop) build(nodes []*Node) []*Node {
	in, weights := inputsOf(nodes), l.prepare(nodes[5:])
	g, steps, rows := in.limit.Graph(), in.uniform.Shape().Dim(0), in.limit.Shape().Dim(0)
	none := func(n int) hypotheses {
		never := FillScalar(g, shapes.Make(dtypes.Float32, rows, n), math.Inf(-1))
		return hypotheses{Zeros(g, shapes.Make(dtypes.Int32, rows, n, steps)), never, never}
	}
	slots := shapes.Make(dtypes.Int32, rows, l.beam)
	first := state{ScalarZero(g, dtypes.Int32), IsZero(in.limit), Zeros(g, slots), Zeros(g, slots), none(l.beam), none(l.wanted), nil}
	first.alive.logProb = Where(IsZero(Iota(g, slots, 1)), ZerosLike(first.alive.logProb), first.alive.logProb)
	var source []*Node
	source, first.cache = l.with(weights).start(in.sources, l.beam, steps*l.beam)

	last := stateOf(backend.While(slices.Concat(nodes[:5], weights, source), first.nodes(),
		func(fixed, nodes []*Node) *Node {
			s := stateOf(nodes)
			undone := ReduceAllSum(ConvertDType(LogicalNot(s.done), dtypes.Int32))
			return And(LessThan(s.step, ConstAs(s.step, steps)), GreaterThan(undone, inputsOf(fixed).stragglers))
		},
		func(fixed, nodes []*Node) []*Node {
			s := stateOf(nodes)
			p, cache := l.with(fixed[5:]).next(fixed[5+len(weights):], s.cache,
				transformer.Step{Parent: s.parent, Token: s.previous, Position: s.step, Slot: MulScalar(s.step, l.beam), Limit: steps})
			s.cache = cache
			return l.advance(s, p, inputsOf(fixed)).nodes()
		}))
	return append([]*Node{ConvertDType(last.done, dtypes.Int32)}, last.finished.nodes()...)
}

// advance is beam.advance and beam.results, given the next token's probabilities.
func (l loop) advance(s state, p *Node, in inputs) state {
	penalty := func(n *Node) *Node { return Pow(DivScalar(AddScalar(ConvertDType(n, dtypes.Float32), 5), 6), in.alpha) }
	column := func(x *Node, i int) *Node { return Squeeze(SliceAxis(x, 1, AxisElem(i)), 1) }
	zero, length := ZerosLike(s.step), OnePlus(s.step)

	var logProb, index *Node
	if l.sampling {
		logProb, index = drawCandidates(p, s.alive.logProb, GatherAxis(in.uniform, s.step, 0))
	} else {
		logProb, index = topCandidates(p, s.alive.logProb, Options{Beam: l.beam}.candidates())
	}
	parent, id := DivScalar(index, l.vocab()), ModScalar(index, l.vocab())
	ids := DynamicUpdateSlice(pick(s.alive.ids, parent), InsertAxes(id, -1), []*Node{zero, zero, s.step})
	only := func(these *Node) hypotheses {
		logProb := Where(these, logProb, ConstAs(logProb, math.Inf(-1)))
		return hypotheses{ids, logProb, Div(logProb, penalty(length))}
	}
	isEOS := Equal(id, ConstAs(id, wordpiece.EOS))
	ended, goOn := only(isEOS), only(LogicalNot(isEOS))

	_, kept := topK(goOn.logProb, l.beam)
	alive, join := goOn.pick(kept), func(a, b *Node) *Node { return Concatenate([]*Node{a, b}, 1) }
	finished := hypotheses{join(s.finished.ids, ended.ids), join(s.finished.logProb, ended.logProb), join(s.finished.score, ended.score)}
	_, best := topK(finished.score, l.wanted)
	finished = finished.pick(best)

	likeliest, longest := column(alive.logProb, 0), in.limit
	if l.lookahead > 0 {
		longest = Min(longest, AddScalar(length, l.lookahead))
	}
	done := Or(Or(LogicalNot(IsFinite(likeliest)), GreaterOrEqual(length, in.limit)),
		GreaterThan(column(finished.score, l.wanted-1), Div(likeliest, penalty(longest))))
	finished = where(And(done, LogicalNot(IsFinite(column(finished.score, 0)))), alive.pick(IotaLike(best, 1)), finished)

	return state{length, Or(s.done, done), Add(MulScalar(IotaLike(kept, 0), l.beam), pick(parent, kept)), pick(id, kept),
		alive, where(s.done, s.finished, finished), s.cache}
}
