package search

import (
	"math"
	"math/rand/v2"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// randomFor seeds a sentence's draws by the sentence itself, so that its batch mates change nothing.
func (o Options) randomFor(source transformer.Sentence) *rand.Rand {
	hash := uint64(0)
	for _, id := range source {
		hash = (hash + uint64(id)) * 0x9e3779b97f4a7c15
	}
	return rand.New(rand.NewPCG(o.Sample, hash))
}

// draw gives each beam that is not done one candidate, at random by its probability. It spends p, [R, 1, V], and its maxima.
func (d *decoder) draw(beams []*beam, p, maxima *tensors.Tensor) [][]candidate {
	defer backend.Free(p, maxima)
	all, lists := backend.Download[float32](d.backend, p), make([][]candidate, len(beams))
	for row, b := range beams {
		if !b.done {
			probabilities := all[row*d.config.Vocab:][:d.vocab]
			id := drawOne(probabilities, b.random)
			lists[row] = []candidate{{0, int32(id), b.alive[0].LogProb + math.Log(float64(probabilities[id]))}}
		}
	}
	return lists
}

// drawOne picks an index in proportion to its weight.
func drawOne(weights []float32, r *rand.Rand) (index int) {
	left := 0.0
	for _, w := range weights {
		left += float64(w)
	}
	left *= r.Float64()
	for i, w := range weights {
		if w > 0 && left >= 0 {
			index, left = i, left-float64(w)
		}
	}
	return index
}
