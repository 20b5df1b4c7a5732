package search

import (
	"math"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
)

// Finding the N likeliest of a sentence's B·V candidates without sorting them all. Deal each hypothesis's V probabilities
// into groups. The N best candidates must lie in the N groups whose own best are highest. On a GPU a group is a block
// of neighbours. On a CPU it is a column of the table with lines of 64, as vector instructions find those maxima faster.

const block, columns = 128, 64

// columnMaxima is the highest probability in each column of p: [R·B, 64].
func columnMaxima(p *Node) *Node {
	return ReduceMax(Reshape(p, -1, p.Shape().Dim(2)/columns, columns), 1)
}

// shortlist returns the likeliest candidates in order, given a sentence's p, [B, V], and its columnMaxima.
func (b *beam) shortlist(p, maxima []float32) []candidate {
	// Probabilities relative to the likeliest hypothesis's spare nearly every logarithm.
	vocab, relative := len(p)/b.Beam, make([]float64, len(b.alive))
	best, tokens := make(ranking, 0, b.candidates()), make(ranking, 0, b.candidates())
	for parent, h := range b.alive {
		relative[parent] = math.Exp(h.LogProb - b.alive[0].LogProb)
		best.offer(maxima[:(parent+1)*columns], parent*columns, 1, relative[parent])
	}
	for _, r := range best {
		if parent := r.index / columns; r.value > tokens.bar() {
			tokens.offer(p[:(parent+1)*vocab], parent*vocab+r.index%columns, columns, relative[parent])
		}
	}
	candidates := make([]candidate, len(tokens))
	for i, r := range tokens {
		candidates[i] = candidate{r.index / vocab, int32(r.index % vocab), b.alive[r.index/vocab].LogProb + math.Log(float64(p[r.index]))}
	}
	return candidates
}

// A ranking holds the highest values that it was offered, in order, up to its capacity.
type ranking []ranked

type ranked struct {
	index int
	value float64
}

// bar is what a value must beat to enter.
func (r ranking) bar() float64 {
	if len(r) < cap(r) {
		return 0
	}
	return r[len(r)-1].value
}

// offer considers the values at first, first+stride and so on, each times a factor.
func (r *ranking) offer(values []float32, first, stride int, factor float64) {
	bar := float32(r.bar() / factor)
	for i := first; i < len(values); i += stride {
		if x := values[i]; x > bar {
			list, entry := (*r)[:min(len(*r), cap(*r)-1)], ranked{i, float64(x) * factor}
			at := len(list)
			for at > 0 && list[at-1].value < entry.value {
				at--
			}
			*r = slices.Insert(list, at, entry)
			bar = float32(r.bar() / factor)
		}
	}
}

// topCandidates is shortlist inside a graph, given each hypothesis's log-probability, [R, B]. It returns the n
// candidates' own, and their indices among the B·V: both [R, n].
func topCandidates(p, logProb *Node, n int) (logProbs, indices *Node) {
	rows, blocks := p.Shape().Dim(0), p.Shape().Dim(2)/block
	bounds := Reshape(Add(Log(ReduceMax(Reshape(p, rows, -1, blocks, block), 3)), InsertAxes(logProb, -1)), rows, -1)
	_, best := topK(bounds, min(n, bounds.Shape().Dim(1)))
	return topWithin(Add(Log(pick(Reshape(p, rows, -1, block), best)), InsertAxes(pick(logProb, DivScalar(best, blocks)), -1)), best, n)
}

// topK is TopK along the rows of a matrix. That sorts, so a long row is first thinned out in the same way.
func topK(x *Node, k int) (values, indices *Node) {
	const group = 8
	switch rows, length := x.Shape().Dim(0), x.Shape().Dim(1); {
	case k == 1:
		return ReduceAndKeep(x, ReduceMax, 1), InsertAxes(ArgMax(x, 1), -1)
	case length < 4*group*k || length%group != 0:
		return TopK(x, k, 1)
	default:
		groups := Reshape(x, rows, -1, group)
		_, best := topK(ReduceMax(groups, 2), k)
		return topWithin(pick(groups, best), best, k)
	}
}

// topWithin finds the k highest values in the groups, [R, M, size], that have the numbers best, [R, M].
func topWithin(groups, best *Node, k int) (values, indices *Node) {
	size := groups.Shape().Dim(2)
	values, at := topK(Reshape(groups, groups.Shape().Dim(0), -1), k)
	return values, Add(MulScalar(pick(best, DivScalar(at, size)), size), ModScalar(at, size))
}

// pick takes from each row of x, [R, M, ...], the entries at that row's indices, [R, N]: [R, N, ...].
func pick(x, indices *Node) *Node {
	return Gather(x, Stack([]*Node{IotaLike(indices, 0), indices}, -1))
}
