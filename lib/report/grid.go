package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Grid shades a matrix of any numbers: blue above 0 and red below, and darkest at 1 or at the largest size there is.
// A small one has its numbers written in, and a large one has its range in a key. Rows and columns without names are numbered.
type Grid struct {
	Title         string
	Rows, Columns []string
	Values        [][]float64 // by row, from the top
	Block         int         // unless 0, a line follows every so many columns
}

// mostWritten is the most columns or rows that have room for their numbers.
const mostWritten = 8

func (g Grid) labelled() Grid {
	if g.Rows == nil {
		g.Rows = Numbered(len(g.Values))
	}
	if g.Columns == nil && len(g.Values) > 0 {
		g.Columns = Numbered(len(g.Values[0]))
	}
	return g
}

// Numbered labels n rows or columns from 0, and leaves most blank if they are many.
func Numbered(n int) []string {
	labels, step := make([]string, n), 1
	if n > mostWritten {
		step = (n + 3) / 4
	}
	for i := 0; i < n; i += step {
		labels[i] = strconv.Itoa(i)
	}
	return labels
}

func (g Grid) check() error {
	g = g.labelled()
	return HeatMap{Rows: g.Rows, Columns: g.Columns, Values: g.Values}.check()
}

func (g Grid) draw(canvas draw.Canvas) {
	g = g.labelled()
	all, p := slices.Concat(g.Values...), newAxes(g.Title, "", "")
	largest := max(1, slices.Max(all), -slices.Min(all))
	for r, row := range g.Values {
		for c, x := range row {
			p.Add(cell(float64(c), float64(len(g.Rows)-1-r), x/largest))
		}
	}
	for c := g.Block; g.Block > 0 && c < len(g.Columns); c += g.Block {
		p.Add(segment(plotter.XY{X: float64(c) - 0.5, Y: -0.5}, plotter.XY{X: float64(c) - 0.5, Y: float64(len(g.Rows)) - 0.5}, color.Black))
	}
	p.X.Tick.Marker, p.Y.Tick.Marker = nameTicks(g.Columns, false), nameTicks(g.Rows, true)
	room := 0.7 * canvas.Size().X / vg.Length(len(g.Columns))
	if !slices.Contains(g.Columns, "") && slices.ContainsFunc(g.Columns, func(name string) bool { return p.X.Tick.Label.Width(name) > room }) {
		setType(&p.X.Tick.Label, min(11, room))
		p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/2, draw.XRight, draw.YCenter
	}
	if !slices.Contains(g.Rows, "") {
		setType(&p.Y.Tick.Label, min(11, 0.55*canvas.Size().Y/vg.Length(len(g.Rows))))
	}
	var keys []key
	switch {
	case max(len(g.Rows), len(g.Columns)) <= mostWritten && canvas.Size().X > 30*vg.Length(len(g.Columns)):
		p.Add(written{g.Values, largest})
	case slices.Min(all) < 0:
		for _, sign := range []float64{-1, 1} {
			keys = append(keys, key{fmt.Sprintf("%.1f", sign*largest), []plot.Thumbnailer{cell(0, 0, sign)}})
		}
	}
	if size := p.DataCanvas(canvas).Size(); len(g.Rows) <= len(g.Columns) && size.Y > 1.3*size.X { // side by side, they would be tall and thin
		canvas = draw.Crop(canvas, 0, 0, (size.Y-1.3*size.X)/2, (1.3*size.X-size.Y)/2)
	}
	drawWithKeys(canvas, p, keys)
}

// written is the numbers of a Grid, in white where a cell is dark.
type written struct {
	values  [][]float64
	largest float64
}

// Plot implements [plot.Plotter].
func (w written) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	for r, row := range w.values {
		for column, x := range row {
			style := text.Style{Color: color.Black, XAlign: text.XCenter, YAlign: text.YCenter}
			if math.Abs(x) > 0.6*w.largest {
				style.Color = color.White
			}
			fillToFit(c, style, vg.Point{X: toX(float64(column)), Y: toY(float64(len(w.values) - 1 - r))},
				vg.Point{X: 0.9 * (toX(1) - toX(0)), Y: toY(1) - toY(0)}, strconv.FormatFloat(math.Round(100*x)/100+0, 'f', -1, 64))
		}
	}
}
