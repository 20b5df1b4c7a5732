package evaluate

import (
	"fmt"
	"math"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/score"
)

// CheckDraws fails unless a bootstrap that was written by hand agrees with the library's on every resample, as printed.
func CheckDraws(draws []float64, want score.Sampled) error {
	if len(draws) != len(want.Draws) {
		return fmt.Errorf("the bootstrap has %d resamples, and the library's %d", len(draws), len(want.Draws))
	}
	for i, x := range draws {
		if !(math.Abs(x-want.Draws[i]) < 0.005) {
			return fmt.Errorf("on resample %d the bootstrap gives a gain of %.2f, and the library's %.2f", i+1, x, want.Draws[i])
		}
	}
	return nil
}

// Histogram counts some values in bins of one width. It returns each bin's lower edge, and closes the last with a count of 0.
func Histogram(values []float64, bins int) (edges, counts []float64) {
	low := slices.Min(values)
	width := max(slices.Max(values)-low, 0.01) / float64(bins)
	counts = make([]float64, bins+1)
	for _, x := range values {
		counts[min(int((x-low)/width), bins-1)]++
	}
	for i := range counts {
		edges = append(edges, low+float64(i)*width)
	}
	return edges, counts
}
