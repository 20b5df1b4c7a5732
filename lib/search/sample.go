package search

import (
	"math"
	"math/rand/v2"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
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

// draw picks one candidate at random by its probability in p, [V].
func (b *beam) draw(p []float32) []candidate {
	id := drawOne(p, b.random)
	return []candidate{{0, int32(id), b.alive[0].LogProb + math.Log(float64(p[id]))}}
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

// drawCandidates is draw inside a graph, for p, [R, 1, V], and a random number from 0 to 1 for each sentence.
// Its results are those of topCandidates.
func drawCandidates(p, logProb, uniform *graph.Node) (logProbs, indices *graph.Node) {
	p = graph.Squeeze(p, 1)
	upTo := graph.CumSum(p, 1)
	drawn := graph.Mul(graph.ReduceAndKeep(upTo, graph.ReduceMax, 1), graph.InsertAxes(uniform, -1))
	ids := graph.ConvertDType(graph.IotaLike(p, 1), dtypes.Int32)
	reached := graph.And(graph.IsPositive(p), graph.LessOrEqual(graph.Sub(upTo, p), drawn))
	indices = graph.ReduceAndKeep(graph.Where(reached, ids, graph.ZerosLike(ids)), graph.ReduceMax, 1)
	return graph.Add(logProb, graph.Log(pick(p, indices))), indices
}
