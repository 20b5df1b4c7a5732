package report

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Curves is a line plot, such as dev BLEU against training steps.
type Curves struct {
	Title          string // for one of several plots
	XLabel, YLabel string
	LogX           bool
	Series         []Series
	Marks          []Mark
}

// A Series is one line. Its values are finite, and its lists equally long.
type Series struct {
	Label     string
	X, Y      []float64
	Low, High []float64 // the interval of each Y, if known
	Style     int       // its colour and marker, counted from 1; 0 takes them from its place in the plot
	Bars      bool      // it is a histogram, and X has the edges of its bins: each Y holds up to the next X
}

// A Mark is a labelled vertical line, such as the step at which the corpus is swapped.
type Mark struct {
	Label string
	X     float64
}

func (c Curves) check() error {
	for _, s := range c.Series {
		if len(s.X) != len(s.Y) {
			return fmt.Errorf("series %q has %d x values but %d y values", s.Label, len(s.X), len(s.Y))
		}
		if len(s.Low) != len(s.High) || s.Low != nil && len(s.Low) != len(s.Y) {
			return fmt.Errorf("series %q has intervals for only some of its points", s.Label)
		}
		if plotter.CheckFloats(slices.Concat(s.X, s.Y, s.Low, s.High)...) != nil {
			return fmt.Errorf("series %q has a value that is not finite", s.Label)
		}
		if s.Style < 0 {
			return fmt.Errorf("series %q has the style %d, and styles are counted from 1", s.Label, s.Style)
		}
		if c.LogX && len(s.X) > 0 && slices.Min(s.X) <= 0 {
			return fmt.Errorf("series %q has an x value that no logarithmic axis can show", s.Label)
		}
	}
	for _, m := range c.Marks {
		if plotter.CheckFloats(m.X) != nil {
			return fmt.Errorf("mark %q is at %v, which is not finite", m.Label, m.X)
		}
	}
	return nil
}

func (c Curves) draw(canvas draw.Canvas) {
	p := newAxes(c.Title, c.XLabel, c.YLabel)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color, grid.Horizontal.Width = nil, color.Gray{Y: 0xdd}, 0.5
	p.Add(grid)
	var keys []key
	for i, s := range c.Series {
		if thumbnails := s.addTo(p, cmp.Or(s.Style, i+1)-1); s.Label != "" {
			keys = append(keys, key{s.Label, thumbnails})
		}
	}
	fromZero := func(axis *plot.Axis) {
		if axis.Min > 0 && axis.Min < axis.Max/4 {
			axis.Min = 0 // an axis that starts just above zero looks as if it started there
		}
	}
	if fromZero(&p.Y); c.LogX && p.X.Min <= p.X.Max {
		p.X.Scale, p.X.Tick.Marker, p.X.Min, p.X.Max = plot.LogScale{}, plot.TickerFunc(logTicks), p.X.Min/1.3, p.X.Max*1.3
	} else {
		fromZero(&p.X)
	}
	addMarks(p, c.Marks)
	drawWithKeys(canvas, p, keys)
}

// maxMarkers is the most points that can each have a marker without hiding the line.
const maxMarkers = 100

// addTo plots s in the i-th style, and returns what stands for it in the legend.
func (s Series) addTo(p *plot.Plot, i int) []plot.Thumbnailer {
	points, style := make(plotter.XYs, len(s.X)), marker(i)
	for j := range points {
		points[j] = plotter.XY{X: s.X[j], Y: s.Y[j]}
		if s.Low != nil {
			p.Add(segment(plotter.XY{X: s.X[j], Y: s.Low[j]}, plotter.XY{X: s.X[j], Y: s.High[j]}, style.Color))
		}
	}
	line := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: style.Color, Width: 2, Dashes: plotutil.Dashes(i / len(palette))}}
	if s.Bars {
		c := palette[i%len(palette)]
		line.StepStyle, line.FillColor = plotter.PostStep, color.NRGBA{R: c.R, G: c.G, B: c.B, A: 0x50}
	}
	p.Add(line)
	if s.Bars || len(points) > maxMarkers {
		return []plot.Thumbnailer{line}
	}
	dots := &plotter.Scatter{XYs: points, GlyphStyle: style}
	p.Add(dots)
	return []plot.Thumbnailer{line, dots}
}

func segment(from, to plotter.XY, colour color.Color) *plotter.Line {
	return &plotter.Line{XYs: plotter.XYs{from, to}, LineStyle: draw.LineStyle{Color: colour, Width: 1.25}}
}

// addMarks raises the top of the plot by a line for each mark, so that no label meets a curve
// or another label.
func addMarks(p *plot.Plot, marks []Mark) {
	for i, m := range marks {
		p.X.Min, p.X.Max = min(p.X.Min, m.X), max(p.X.Max, m.X)
		p.Add(markPlotter{m, i})
	}
	if p.Y.Min < p.Y.Max {
		p.Y.Max += (p.Y.Max - p.Y.Min) * (0.03 + 0.085*float64(len(marks)))
	}
}

type markPlotter struct {
	Mark
	line int // counted from the top
}

// Plot implements [plot.Plotter].
func (m markPlotter) Plot(c draw.Canvas, p *plot.Plot) {
	const gap, lineHeight = 4, 14
	grey := color.Gray{Y: 0x55}
	toX, _ := p.Transforms(&c)
	x, top := toX(m.X), c.Max.Y-vg.Length(m.line)*lineHeight
	c.StrokeLine2(draw.LineStyle{Color: grey, Width: 1, Dashes: []vg.Length{4, 3}}, x, c.Min.Y, x, top)

	style := text.Style{Color: grey, YAlign: text.YTop}
	setType(&style, 11)
	label, at := printable(m.Label), vg.Point{X: x + gap, Y: top}
	if at.X+style.Width(label) > c.Max.X {
		style.XAlign, at.X = text.XRight, x-gap
	}
	c.FillText(style, at, label)
}
