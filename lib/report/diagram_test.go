package report

import (
	"bytes"
	"math"
	"testing"
)

func TestDiagramsAndGridsWriteTheirLabels(t *testing.T) {
	figure := Figure{Plots: []Plot{
		Diagram{Width: 2, Height: 2, Boxes: []Box{{Label: "encoder", W: 1, H: 1, Fill: Blue}}, Arrows: []Arrow{{{0, 0}, {2, 2}}}},
		Grid{Values: [][]float64{{0.126, -3}}, Rows: []string{"query"}, Block: 1},
	}}
	svg, err := figure.svg()
	if err != nil || figure.check() != nil {
		t.Fatal(err, figure.check())
	}
	for _, want := range []string{">encoder<", ">query<", ">0.13<", ">-3<", "#A83200"} {
		if !bytes.Contains(svg, []byte(want)) {
			t.Errorf("the figure lacks %s", want)
		}
	}
}

func TestImpossibleDiagramsAndGridsAreRefused(t *testing.T) {
	for _, p := range []Plot{
		Diagram{}, Diagram{Width: 1, Height: 1, Arrows: []Arrow{{{0, 0}}}},
		Grid{}, Grid{Values: [][]float64{{1}, {1, 2}}}, Grid{Values: [][]float64{{math.NaN()}}},
	} {
		if p.check() == nil {
			t.Errorf("%+v is accepted", p)
		}
	}
}
