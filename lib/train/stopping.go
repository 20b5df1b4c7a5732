package train

import (
	"math"
	"slices"
)

// Early stopping. A dev score wanders from one validation to the next, and late in training it rises in stretches
// with long plateaus between them.

// EarliestEnd is the step on this corpus at which training ends, unless a later validation brings a gain.
//
// After a gain it waits for the longest of Patience validations, a fraction of the steps up to that gain, and some epochs.
func (r Recipe) EarliestEnd(p Progress) int {
	if r.Patience == 0 {
		return r.MaxSteps
	}
	last, pending := lastGain(p.Curve, r.MinGain)
	gain := (1 + last) * r.ValidateEvery
	wait := max(float64(r.Patience*r.ValidateEvery), r.PatienceFraction*float64(gain), r.PatienceEpochs*float64(p.EpochSteps))
	validations := 1 + last + int(math.Ceil(wait/float64(r.ValidateEvery)))
	if pending {
		validations = max(validations, len(p.Curve)+1)
	}
	return min(validations*r.ValidateEvery, r.MaxSteps)
}

// lastGain is the index of the latest validation that beat the earlier ones by a fraction. It compares the medians of
// three in a row, so that one lucky score sets no record, and reports whether the last score may yet turn out to be a gain.
// A score that has not yet left 0 has not started to rise.
func lastGain(curve []Point, fraction float64) (last int, pending bool) {
	last, record := -1, 0.0
	for i := range curve {
		scores := make([]float64, 3) // 0 before the first validation
		for j, point := range curve[max(i-2, 0) : i+1] {
			scores[j] = point.Dev
		}
		if slices.Sort(scores); scores[1] > record*(1+fraction) || record == 0 {
			last, record = i, scores[1]
		}
		pending = curve[i].Dev > record*(1+fraction)
	}
	return last, pending
}

// KeptValidation is the index in p.Curve of the validation whose average is the model: the first with the highest score,
// or the last if the number of steps is fixed. Keeping the best would then hide a stage that does harm.
func (r Recipe) KeptValidation(p Progress) int {
	kept := len(p.Curve) - 1
	for i := kept; i >= 0 && r.Patience > 0; i-- {
		if p.Curve[i].Dev >= p.Curve[kept].Dev {
			kept = i
		}
	}
	return kept
}
