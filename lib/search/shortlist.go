package search

import (
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph" //nolint:staticcheck // formulas read better without the prefix
)

// Finding the N likeliest of a sentence's B·V candidates, with no sort and without copying them all to the host.
// Cut the vocabulary into blocks: the N best candidates must lie in the N blocks whose own best are highest.
// The device finds those blocks, and the host looks through them.

const block = 64

// probabilities turns logits, [R, B, V], into the probability of each piece that may come next.
// Unlike Tensor2Tensor, it rules out padding, and EOS as the first piece, which would be an empty translation.
func (d *decoder) probabilities(logits, step *Node) *Node {
	g, rows := logits.Graph(), logits.Shape().Dim(0)
	zero := ZerosLike(step)
	if filler := d.config.Vocab - d.vocab; filler > 0 { // the ids that only fill the last block
		never := FillScalar(g, shapes.Make(logits.DType(), rows, d.Beam, filler), -1e9)
		logits = DynamicUpdateSlice(logits, never, []*Node{zero, zero, AddScalar(zero, d.vocab)})
	}
	p := Softmax(logits)
	allowed := Stack([]*Node{zero, MinScalar(step, 1)}, 0) // for ids 0 and 1: padding and EOS
	reserved := Mul(SliceAxis(p, 2, AxisRange(0, 2)), ExpandLeftToRank(ConvertDType(allowed, p.DType()), 3))
	return DynamicUpdateSlice(p, reserved, []*Node{zero, zero, zero})
}

// shortlistSize is the number of blocks that the host gets for each sentence.
func (d *decoder) shortlistSize() int { return min(d.candidates(), d.Beam*d.config.Vocab/block) }

// shortlist picks each sentence's best blocks, given the pieces' probabilities, [R, B, V], and the hypotheses'
// log-probabilities, [R, B]. It returns their indices among the sentence's B·V/block, [R, N], and their contents.
func (d *decoder) shortlist(p, logProbs *Node) (indices, contents *Node) {
	rows := p.Shape().Dim(0)
	blocks := Reshape(p, -1, block)
	best := Add(Log(Reshape(ReduceMax(blocks, 1), rows, d.Beam, -1)), InsertAxes(logProbs, -1))
	best = MaxScalar(Reshape(best, rows, -1), -math.MaxFloat32) // so that a block not yet picked beats one that was
	first := MulScalar(Iota(p.Graph(), shapes.Make(dtypes.Int32, rows, 1), 0), best.Shape().Dim(1))

	picked := make([]*Node, d.shortlistSize())
	out := BroadcastToDims(Infinity(p.Graph(), p.DType(), -1), rows)
	for i := range picked {
		picked[i] = InsertAxes(ArgMax(best, 1, dtypes.Int32), -1)
		best = ReshapeLike(ScatterSum(Reshape(best, -1), Add(first, picked[i]), out, true, true), best)
	}
	indices = Concatenate(picked, 1)
	return indices, Gather(blocks, InsertAxes(Add(first, indices), -1))
}

// readShortlist finds, in what shortlist returned, the likeliest candidates of each beam that is not done.
func (d *decoder) readShortlist(beams []*beam, indices []int32, contents []float32) [][]candidate {
	n, perHypothesis, want := d.shortlistSize(), d.config.Vocab/block, d.candidates()
	all := make([][]candidate, len(beams))
	for row, b := range beams {
		var top []candidate
		for i := row * n; i < (row+1)*n && !b.done; i++ {
			parent, firstID := int(indices[i])/perHypothesis, int(indices[i])%perHypothesis*block
			if parent >= len(b.alive) {
				continue
			}
			before, needed := b.alive[parent].LogProb, 0.0 // the probability with which a piece gets into top
			if len(top) == want {
				needed = math.Exp(top[want-1].logProb - before)
			}
			for j, p := range contents[i*block : (i+1)*block] {
				if float64(p) > needed && firstID+j < d.vocab {
					c := candidate{parent, int32(firstID + j), before + math.Log(float64(p))}
					at := len(top)
					for at > 0 && top[at-1].logProb < c.logProb {
						at--
					}
					if top = slices.Insert(top, at, c); len(top) >= want {
						top, needed = top[:want], math.Exp(top[want-1].logProb-before)
					}
				}
			}
		}
		all[row] = top
	}
	return all
}
