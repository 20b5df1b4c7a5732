package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// Intervals plots effects against a line at zero: a row for each, with a dot and a bar for each series.
type Intervals struct {
	Label  string // of the values
	Rows   []string
	Series []Effects
}

// Effects is one series of [Intervals]. Each list has an entry a row; Low and High may be nil.
type Effects struct {
	Label            string
	Value, Low, High []float64
}

func (in Intervals) check() error {
	for _, s := range in.Series {
		if len(s.Value) != len(in.Rows) || len(s.Low) != len(s.High) || s.Low != nil && len(s.Low) != len(in.Rows) {
			return fmt.Errorf("series %q does not have a value for each of %d rows", s.Label, len(in.Rows))
		}
		if plotter.CheckFloats(slices.Concat(s.Value, s.Low, s.High)...) != nil {
			return fmt.Errorf("series %q has a value that is not finite", s.Label)
		}
	}
	return nil
}

func (in Intervals) draw(canvas draw.Canvas) {
	p := newAxes("", in.Label, "")
	p.Add(markPlotter{})
	var keys []key
	for i, s := range in.Series {
		dots := &plotter.Scatter{GlyphStyle: marker(i)}
		dots.Radius = 4
		for row, x := range s.Value {
			y := float64(len(in.Rows)-1-row) + 0.25*(float64(len(in.Series)-1)/2-float64(i))
			if dots.XYs = append(dots.XYs, plotter.XY{X: x, Y: y}); s.Low != nil {
				p.Add(segment(plotter.XY{X: s.Low[row], Y: y}, plotter.XY{X: s.High[row], Y: y}, dots.Color))
			}
		}
		p.Add(dots)
		keys = append(keys, key{s.Label, []plot.Thumbnailer{dots}})
	}
	low, high := min(p.X.Min, 0), max(p.X.Max, 0)
	p.X.Min, p.X.Max = low-(high-low)/20, high+(high-low)/20
	p.Y.Min, p.Y.Max, p.Y.Tick.Marker = -0.5, float64(len(in.Rows))-0.5, nameTicks(in.Rows, true)
	drawWithKeys(canvas, p, keys)
}
