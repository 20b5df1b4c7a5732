package report

import (
	"math"
	"slices"
	"testing"
)

func TestATableNamesWhatWasRunAndItsCSVThePapersLabels(t *testing.T) {
	s := ScoreTable{Cells: []ScoreCell{
		{Row: "800k", Column: "Child", Paper: 19.74, OurRow: "8,000 pairs", OurColumn: "Child"},
		{Row: "800k", Column: "Other", Paper: math.NaN(), OurRow: "8,000 pairs", OurColumn: "Mine"},
	}}
	for _, c := range [][2][]string{
		{s.table().Header[2:4], {"In the paper", "Paper"}},
		{s.table().Rows[0][:4], {"8,000 pairs", "Child", "800k", "19.74"}},
		{s.table().Rows[1][:4], {"", "Mine", "", ""}},
		{s.data().Rows[1][:2], {"800k", "Other"}},
	} {
		if !slices.Equal(c[0], c[1]) {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
