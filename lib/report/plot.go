package report

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// palette is Okabe and Ito's, which colour-blind readers can tell apart, less its faint yellow.
var palette = []color.RGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
	{0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x00, 0x00, 0x00, 0xff},
}

// Marker shapes tell the series apart in grey print too.
var markers = []draw.GlyphDrawer{
	draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{},
	draw.SquareGlyph{}, draw.TriangleGlyph{}, draw.CrossGlyph{},
}

// maxMarkers is the most points that can each have a marker without hiding the line.
const maxMarkers = 60

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// draw paints the plot, with the legend in a margin of its own on the right.
func (c Curves) draw(canvas draw.Canvas) {
	const margin = 10
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	canvas = draw.Crop(canvas, margin, -margin, margin, -margin)

	p := c.axes()
	legend := plot.NewLegend()
	legend.Top, legend.Left, legend.Padding, legend.TextStyle.Font = true, true, 6, sans(12)
	for i, s := range c.Series {
		thumbnails := addSeries(p, s, i)
		if s.Label != "" {
			legend.Add(printable(s.Label), thumbnails...)
		}
	}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		if axis.Min > 0 && axis.Min < axis.Max/4 {
			axis.Min = 0 // an axis that starts just above zero looks as if it started there
		}
	}
	addMarks(p, c.Marks)

	legendWidth := min(legend.Rectangle(canvas).Size().X, canvas.Size().X/2)
	area := draw.Crop(canvas, 0, -legendWidth-margin, 0, 0)
	p.Draw(area)
	canvas.Min.X, canvas.Max.Y = area.Max.X+margin, p.DataCanvas(area).Max.Y
	legend.Draw(canvas)
}

func (c Curves) axes() *plot.Plot {
	p := plot.New()
	p.Title.Text, p.Title.TextStyle.Font, p.Title.Padding = printable(c.Title), sans(15), 10
	p.X.Label.Text, p.Y.Label.Text = printable(c.XLabel), printable(c.YLabel)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.Padding = sans(13), 6
		axis.Tick.Label.Font, axis.Tick.Marker = sans(12), plot.TickerFunc(roundTicks)
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color, grid.Horizontal.Width = nil, color.Gray{Y: 0xdd}, 0.5
	p.Add(grid)
	return p
}

// roundTicks labels the multiples of 1, 2 or 5 times a power of ten. Gonum's default gives about
// three labels, often at values such as 700, 1400 and 2100.
func roundTicks(low, high float64) []plot.Tick {
	const most = 8
	step := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if (high-low)/(step*factor) <= most {
			step *= factor
			break
		}
	}
	digits := max(0, -int(math.Floor(math.Log10(step)+1e-9)))
	var ticks []plot.Tick
	for i := range most + 1 {
		if x := (math.Ceil(low/step) + float64(i)) * step; x <= high {
			ticks = append(ticks, plot.Tick{Value: x, Label: strconv.FormatFloat(x, 'f', digits, 64)})
		}
	}
	return ticks
}

// addSeries plots the i-th series and returns what stands for it in the legend.
func addSeries(p *plot.Plot, s Series, i int) []plot.Thumbnailer {
	points := make(plotter.XYs, len(s.X))
	for j := range points {
		points[j] = plotter.XY{X: s.X[j], Y: s.Y[j]}
	}
	colour := palette[i%len(palette)]
	line := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: colour, Width: 2, Dashes: plotutil.Dashes(i / len(palette))}}
	p.Add(line)
	if len(points) > maxMarkers {
		return []plot.Thumbnailer{line}
	}
	dots := &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: colour, Radius: 3, Shape: markers[i%len(markers)]}}
	p.Add(dots)
	return []plot.Thumbnailer{line, dots}
}

// addMarks raises the top of the plot by a line for each mark, so that no label meets a curve
// or another label.
func addMarks(p *plot.Plot, marks []Mark) {
	for i, m := range marks {
		p.X.Min, p.X.Max = min(p.X.Min, m.X), max(p.X.Max, m.X)
		p.Add(markPlotter{m, i})
	}
	if p.Y.Min < p.Y.Max {
		p.Y.Max += (p.Y.Max - p.Y.Min) * (0.03 + 0.075*float64(len(marks)))
	}
}

type markPlotter struct {
	Mark
	line int // counted from the top
}

// Plot implements [plot.Plotter].
func (m markPlotter) Plot(c draw.Canvas, p *plot.Plot) {
	const gap, lineHeight = 4, 15
	grey := color.Gray{Y: 0x55}
	toX, _ := p.Transforms(&c)
	x, top := toX(m.X), c.Max.Y-vg.Length(m.line)*lineHeight
	c.StrokeLine2(draw.LineStyle{Color: grey, Width: 1, Dashes: []vg.Length{4, 3}}, x, c.Min.Y, x, top)

	style := text.Style{Color: grey, Font: sans(12), YAlign: text.YTop, Handler: p.TextHandler}
	label, at := printable(m.Label), vg.Point{X: x + gap, Y: top}
	if at.X+style.Width(label) > c.Max.X {
		style.XAlign, at.X = text.XRight, x-gap
	}
	c.FillText(style, at, label)
}
