package evaluate

import (
	"math"
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/score"
)

// effect has the given value, and its opposite in some of the resamples.
func effect(value float64, opposite int) score.Sampled {
	return score.Sampled{Value: value, Draws: append(slices.Repeat([]float64{value}, score.Resamples-opposite), slices.Repeat([]float64{-value}, opposite)...)}
}

func TestVerdict(t *testing.T) {
	for _, c := range []struct {
		name  string
		want  Verdict
		chrF  float64
		seeds []score.Sampled
	}{
		{"an interval above 0", Holds, 1, []score.Sampled{effect(1, 25)}},
		{"p below 0.05, but an interval with 0 in it", NotSignificant, 1, []score.Sampled{effect(1, 26)}},
		{"an interval that is printed from 0.00", NotSignificant, 1, []score.Sampled{effect(0.004, 0)}},
		{"an interval that is printed from 0.01", Holds, 1, []score.Sampled{effect(0.006, 0)}},
		{"no effect", NotSignificant, 0, []score.Sampled{effect(0, 0)}},
		{"an interval below 0", Fails, -1, []score.Sampled{effect(-1, 25)}},
		{"an interval that reaches above 0", NotSignificant, -1, []score.Sampled{effect(-1, 26)}},
		{"seeds that agree", Holds, 1, []score.Sampled{effect(3, 0), effect(0.1, 400)}},
		{"one seed that loses", NotSignificant, 1, []score.Sampled{effect(3, 0), effect(3, 0), effect(-0.1, 400)}},
		{"one seed that gains", NotSignificant, -1, []score.Sampled{effect(-3, 0), effect(0.1, 0)}},
		{"a gain that chrF denies", Mixed, -0.5, []score.Sampled{effect(1, 0)}},
		{"a loss that chrF denies", Mixed, 0.5, []score.Sampled{effect(-1, 0)}},
		{"chrF that is printed as 0.00", Holds, -0.004, []score.Sampled{effect(1, 0)}},
		{"no chrF", Holds, math.NaN(), []score.Sampled{effect(1, 0)}},
		{"an effect that is no number", NotSignificant, 1, []score.Sampled{effect(math.NaN(), 0)}},
	} {
		if got := (Effect{Seeds: c.seeds, ChrF: c.chrF}).Verdict(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTheMeanIsTakenForEachResample(t *testing.T) {
	e := Effect{Seeds: []score.Sampled{effect(3, 0), effect(1, 100)}}
	low, high := e.Mean().Interval()
	worst, best := e.Range()
	if got := [5]float64{e.Mean().Value, low, high, worst, best}; got != [5]float64{2, 1, 2, 1, 3} {
		t.Errorf("the mean, its interval and the range are %v", got)
	}
}
