package report

import (
	"errors"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A HeatMap shades a grid of weights, such as attention weights, from white for 0 to dark blue for 1.
// One with no shade between has no key.
type HeatMap struct {
	Title          string // for one of several plots
	XLabel, YLabel string
	Columns, Rows  []string
	Values         [][]float64 // by row, from the top
	Mask           bool        // a square with upright labels and no key
}

func (h HeatMap) check() error {
	ragged := func(row []float64) bool { return len(row) != len(h.Columns) || plotter.CheckFloats(row...) != nil }
	if len(h.Rows) == 0 || len(h.Columns) == 0 || len(h.Values) != len(h.Rows) || slices.ContainsFunc(h.Values, ragged) {
		return errors.New("a heat map needs a finite value for each row and column")
	}
	return nil
}

func (h HeatMap) draw(canvas draw.Canvas) {
	p := newAxes(h.Title, h.XLabel, h.YLabel)
	for r, row := range h.Values {
		for c, weight := range row {
			p.Add(cell(float64(c), float64(len(h.Rows)-1-r), weight))
		}
	}
	p.X.Tick.Marker, p.Y.Tick.Marker = nameTicks(h.Columns, false), nameTicks(h.Rows, true)
	if h.Mask {
		data := p.DataCanvas(canvas)
		spare := max(0, data.Size().Y-data.Size().X) / 2
		p.Draw(draw.Crop(canvas, 0, 0, spare, -spare))
		return
	}
	// Type shrinks so that the tokens of a long sentence do not overlap.
	setType(&p.X.Tick.Label, min(11, 0.5*canvas.Size().X/vg.Length(len(h.Columns))))
	setType(&p.Y.Tick.Label, min(11, 0.55*canvas.Size().Y/vg.Length(len(h.Rows))))
	p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/4, draw.XRight, draw.YCenter
	var keys []key
	if slices.ContainsFunc(slices.Concat(h.Values...), func(weight float64) bool { return weight > 0 && weight < 1 }) {
		for i, label := range []string{"10%", "25%", "50%", "100%"} {
			keys = append(keys, key{label, []plot.Thumbnailer{cell(0, 0, []float64{0.1, 0.25, 0.5, 1}[i])}})
		}
	}
	drawWithKeys(canvas, p, keys)
}

// cell is the unit square around x and y. Its lightness carries the weight, so any eye can read it; below 0 it is red.
func cell(x, y, weight float64) *plotter.Polygon {
	dark := [3]float64{0, 0x3c, 0x82}
	if weight < 0 {
		dark = [3]float64{0xa8, 0x32, 0}
	}
	channel := func(i int) uint8 { return uint8(255 - (255-dark[i])*min(math.Abs(weight), 1)) }
	corners := plotter.XYs{{X: x - 0.5, Y: y - 0.5}, {X: x + 0.5, Y: y - 0.5}, {X: x + 0.5, Y: y + 0.5}, {X: x - 0.5, Y: y + 0.5}}
	return &plotter.Polygon{XYs: []plotter.XYs{corners}, Color: color.RGBA{channel(0), channel(1), channel(2), 0xff}}
}
