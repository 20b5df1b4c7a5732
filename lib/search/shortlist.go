package search

import (
	"math"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
)

// Finding the N likeliest of a sentence's B·V candidates without sorting them all. Cut each hypothesis's V
// probabilities into blocks. The N best candidates must lie in the N blocks whose own best are highest.

// blockMaxima is the highest probability in each block of p: [R, B, V/block].
func blockMaxima(p *Node) *Node {
	d := p.Shape().Dimensions
	return Reshape(ReduceMax(Reshape(p, -1, block), 1), d[0], d[1], -1)
}

// shortlist returns the likeliest candidates in order, given a sentence's p, [B, V], and its blockMaxima.
func (b *beam) shortlist(p, maxima []float32) []candidate {
	// Probabilities relative to the likeliest hypothesis's spare nearly every logarithm.
	blocks, relative := len(maxima)/b.Beam, make([]float64, len(b.alive))
	best, tokens := make(ranking, 0, b.candidates()), make(ranking, 0, b.candidates())
	for parent, h := range b.alive {
		relative[parent] = math.Exp(h.LogProb - b.alive[0].LogProb)
		best.offer(maxima, parent*blocks, blocks, relative[parent])
	}
	for _, r := range best {
		if r.value > tokens.bar() {
			tokens.offer(p, r.index*block, block, relative[r.index/blocks])
		}
	}
	candidates := make([]candidate, len(tokens))
	for i, r := range tokens {
		parent := r.index / (blocks * block)
		candidates[i] = candidate{parent, int32(r.index % (blocks * block)), b.alive[parent].LogProb + math.Log(float64(p[r.index]))}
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

// offer considers n values from index first on, each times a factor.
func (r *ranking) offer(values []float32, first, n int, factor float64) {
	bar := float32(r.bar() / factor)
	for i, x := range values[first:][:n] {
		if x > bar {
			list, entry := (*r)[:min(len(*r), cap(*r)-1)], ranked{first + i, float64(x) * factor}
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
	bounds := Reshape(Add(Log(blockMaxima(p)), InsertAxes(logProb, -1)), rows, -1)
	_, best := topK(bounds, min(n, bounds.Shape().Dim(1)))
	within := Add(Log(pick(Reshape(p, rows, -1, block), best)), InsertAxes(pick(logProb, DivScalar(best, blocks)), -1))
	logProbs, at := topK(Reshape(within, rows, -1), n)
	return logProbs, Add(MulScalar(pick(best, DivScalar(at, block)), block), ModScalar(at, block))
}

// topK is TopK along the rows of a matrix, with no sort for one value.
func topK(x *Node, k int) (values, indices *Node) {
	if k == 1 {
		return ReduceAndKeep(x, ReduceMax, 1), InsertAxes(ArgMax(x, 1), -1)
	}
	return TopK(x, k, 1)
}

// pick takes from each row of x, [R, M, ...], the entries at that row's indices, [R, N]: [R, N, ...].
func pick(x, indices *Node) *Node {
	return Gather(x, Stack([]*Node{IotaLike(indices, 0), indices}, -1))
}
