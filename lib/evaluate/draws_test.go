package evaluate

import (
	"slices"
	"testing"
)

func TestHistogram(t *testing.T) {
	if edges, counts := Histogram([]float64{-1, 0, 1, 2, 3}, 2); !slices.Equal(edges, []float64{-1, 1, 3}) || !slices.Equal(counts, []float64{2, 3, 0}) {
		t.Errorf("got the edges %v and the counts %v", edges, counts)
	}
	if _, counts := Histogram([]float64{7, 7}, 2); !slices.Equal(counts, []float64{2, 0, 0}) {
		t.Errorf("equal values have the counts %v", counts)
	}
}
