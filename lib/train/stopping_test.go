package train

import (
	"slices"
	"testing"
)

// Greedy dev BLEU at each validation, recorded at laptop scale on LibreOffice's Finnish and Estonian.
var (
	// 20,000 pairs under a user's recipe, every 400 steps. It dips at step 6,000, and then gains 4 more.
	recordedParent = []float64{10.9, 18.6, 22.1, 24.4, 26.2, 27.7, 28.8, 29.5, 30.3, 31.0, 31.4, 32.2, 32.4, 32.8, 32.2, 32.9, 33.1, 33.5, 34.1, 34.4, 34.7, 34.7, 34.9,
		34.8, 35.2, 35.6, 35.7, 36.0, 36.2, 36.2, 36.4, 36.6, 36.4, 36.7, 36.9, 36.6, 37.0, 36.5, 36.8, 36.8, 36.8, 37.1, 37.0, 37.2, 37.0}
	// 2,000 pairs from scratch, every 200 steps. It lies flat from step 1,200 to 1,800, and then gains over 1.
	recordedBaseline = []float64{0.2, 5.7, 8.9, 10.8, 11.6, 12.4, 12.4, 12.4, 12.5, 13.2, 13.2, 13.5, 13.6, 13.5, 13.7, 13.7, 13.3, 13.3, 13.5, 13.7}
	// A child of 2,000 pairs, every 100 steps.
	recordedChild = []float64{15.7, 16.8, 16.6, 16.9, 16.7, 16.6, 16.4}
)

// stopping is the laptop scale's rule.
func stopping(every, patience int, minGain float64) Recipe {
	return Recipe{ValidateEvery: every, Patience: patience, PatienceFraction: 0.2, PatienceEpochs: 1, MinGain: minGain, MaxSteps: 1_000_000}
}

// replay returns the step at which training would end, and the score that it would keep. Past its end a curve stays level.
func replay(r Recipe, scores []float64, epochSteps int) (end int, kept float64) {
	p := Progress{EpochSteps: epochSteps}
	for p.Steps < r.EarliestEnd(p) {
		p.Steps += r.ValidateEvery
		p.Curve = append(p.Curve, Point{Dev: scores[min(len(p.Curve), len(scores)-1)]})
	}
	return p.Steps, p.Curve[r.KeptValidation(p)].Dev
}

func TestPlateausDoNotStopARunShortOfItsBest(t *testing.T) {
	if _, kept := replay(stopping(400, 4, 0.01), recordedParent, 400); kept < slices.Max(recordedParent)-0.3 {
		t.Errorf("the parent stopped at %.1f", kept)
	}
	if _, kept := replay(stopping(200, 3, 0.02), recordedBaseline, 30); kept < slices.Max(recordedBaseline)-0.3 {
		t.Errorf("the baseline stopped at %.1f", kept)
	}
}

func TestOneLuckyValidationDoesNotUseUpThePatience(t *testing.T) {
	for lucky := range recordedParent {
		scores := slices.Clone(recordedParent)
		scores[lucky] = 50
		if end, _ := replay(stopping(400, 4, 0.01), scores, 400); recordedParent[min(end/400, len(scores))-1] < slices.Max(recordedParent)-1.5 {
			t.Errorf("with luck at validation %d it stopped at step %d", lucky, end)
		}
	}
}

func TestASmallChildStopsSoonAfterItsBest(t *testing.T) {
	best := 100 * (1 + slices.Index(recordedChild, slices.Max(recordedChild)))
	if end, kept := replay(stopping(100, 3, 0.02), recordedChild, 30); end > best+400 || kept != slices.Max(recordedChild) {
		t.Errorf("its best is at step %d, and it stopped at %d with %.1f", best, end, kept)
	}
}

func TestAParentOfAMillionPairsSeesThemAll(t *testing.T) {
	const tokens = 25 * 1_000_000
	r := stopping(1000, 4, 0.01)
	r.BatchTokens, r.Accumulate = 832, 1
	if end, _ := replay(r, []float64{9, 8}, r.epochSteps(Dataset{Counts: Counts{Total: lengths{tokens, tokens}}})); end*r.BatchTokens < tokens {
		t.Errorf("with no gain it stopped at step %d", end)
	}
}
