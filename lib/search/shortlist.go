package search

import (
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
)

// Finding the N likeliest of a sentence's B·V candidates, with no sort and without copying them all to the host.
// Write each hypothesis's V probabilities in lines of 64. The N best candidates must lie in the N columns whose
// own best are highest. So the host fetches each column's best, and then only those N columns.

const columns = 64

// probabilities turns logits, [R, B, V], into the probability of each token that may come next.
// Unlike Tensor2Tensor, it rules out padding, and EOS as the first token, which would be an empty translation.
func (d *decoder) probabilities(logits, step *Node) *Node {
	g, rows := logits.Graph(), logits.Shape().Dim(0)
	zero := ZerosLike(step)
	if filler := d.config.Vocab - d.vocab; filler > 0 { // the ids that only fill the last line
		never := FillScalar(g, shapes.Make(logits.DType(), rows, d.Beam, filler), -1e9)
		logits = DynamicUpdateSlice(logits, never, []*Node{zero, zero, AddScalar(zero, d.vocab)})
	}
	p := Softmax(logits)
	allowed := Stack([]*Node{zero, MinScalar(step, 1)}, 0) // for ids 0 and 1: padding and EOS
	reserved := Mul(SliceAxis(p, 2, AxisRange(0, 2)), ExpandLeftToRank(ConvertDType(allowed, p.DType()), 3))
	return DynamicUpdateSlice(p, reserved, []*Node{zero, zero, zero})
}

// columnMaxima is the highest probability in each column of p: [R·B, 64].
func columnMaxima(p *Node) *Node {
	return ReduceMax(Reshape(p, -1, p.Shape().Dim(2)/columns, columns), 1)
}

// fetchGraph maps p, and the flat indices of the tops of M columns, [M, 1], to those columns: [M, V/64].
func fetchGraph(in []*Node) []*Node {
	p, tops := in[0], in[1]
	down := MulScalar(Iota(p.Graph(), shapes.Make(dtypes.Int32, 1, p.Shape().Dim(2)/columns), 1), columns)
	return []*Node{Gather(Reshape(p, -1), InsertAxes(Add(tops, down), -1))}
}

// shortlist returns the likeliest candidates of each beam that is not done, in order. It spends p and its maxima.
func (d *decoder) shortlist(beams []*beam, p, maxima *tensors.Tensor) [][]candidate {
	n, height := d.candidates(), d.config.Vocab/columns
	best, tops := backend.Download[float32](d.backend, maxima), make([]int32, p.Shape().Dim(0)*n)
	picked := make([][]candidate, len(beams)) // their id is a column
	for row, b := range beams {
		for parent := 0; parent < len(b.alive) && !b.done; parent++ {
			picked[row] = b.offer(picked[row], parent, 0, 1, best[(row*d.Beam+parent)*columns:][:columns])
		}
		for i, c := range picked[row] {
			tops[row*n+i] = int32((row*d.Beam+c.parent)*d.config.Vocab) + c.id
		}
	}

	fetched := d.fetcher.Run(nil, p, backend.Upload(d.backend, tops, len(tops), 1))[0]
	defer backend.Free(fetched, maxima)
	contents, lists := backend.Download[float32](d.backend, fetched), make([][]candidate, len(beams))
	for row, b := range beams {
		for i, c := range picked[row] {
			lists[row] = b.offer(lists[row], c.parent, c.id, columns, contents[(row*n+i)*height:][:height])
		}
	}
	return lists
}

// offer keeps list the likeliest candidates in order, given more: those that extend parent by the ids first,
// first+stride and so on, with the given probabilities.
func (b *beam) offer(list []candidate, parent int, first, stride int32, probabilities []float32) []candidate {
	before, n := b.alive[parent].LogProb, b.candidates()
	bar := func() float32 { // what a token must beat; comparing with it spares nearly every logarithm
		if len(list) < n {
			return 0
		}
		return float32(math.Exp(list[n-1].logProb - before))
	}
	needed := bar()
	for i, p := range probabilities {
		if p > needed {
			c, at := candidate{parent, first + int32(i)*stride, before + math.Log(float64(p))}, len(list)
			for at > 0 && list[at-1].logProb < c.logProb {
				at--
			}
			list = slices.Insert(list, at, c)[:min(len(list)+1, n)]
			needed = bar()
		}
	}
	return list
}
