package train

import (
	"math/rand/v2"
	"slices"
)

// augment returns some pairs as one epoch sees them: with copied targets (Currey et al. 2017), and cut into subwords
// afresh (Provilkov et al. 2020). Nothing grows past the longest row.
func (r Recipe) augment(pairs []Pair, data Dataset, random *rand.Rand) []Pair {
	if r.CopiedTargets == 0 && r.Dropout.Subword == 0 {
		return pairs
	}
	pairs = slices.Clone(pairs)
	for _, p := range pairs {
		if copied := (Pair{p.Target, p.Target}); random.Float64() < r.CopiedTargets && data.Longest.holds(copied) {
			pairs = append(pairs, copied)
		}
	}
	for i := 0; i < len(pairs) && r.Dropout.Subword > 0; i++ {
		p := Pair{data.Vocab.Resegment(pairs[i].Source, r.Dropout.Subword, random), data.Vocab.Resegment(pairs[i].Target, r.Dropout.Subword, random)}
		if data.Longest.holds(p) {
			pairs[i] = p
		}
	}
	return pairs
}

// epochSteps is about the number of updates in which every pair is seen once.
func (r Recipe) epochSteps(data Dataset) int {
	const fill = 0.85 // of a batch's longer side
	return int(float64(max(data.Total.Source, data.Total.Target)) * (1 + r.CopiedTargets + r.Dropout.Subword) / (fill * float64(r.BatchTokens*r.Accumulate)))
}
