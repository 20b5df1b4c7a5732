package report

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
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

func marker(series int) draw.GlyphStyle {
	return draw.GlyphStyle{Color: palette[series%len(palette)], Radius: 3, Shape: markers[series%len(markers)]}
}

func newAxes(title, xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = printable(title), printable(xLabel), printable(yLabel)
	p.Title.Padding = 6
	setType(&p.Title.TextStyle, 12)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		setType(&axis.Label.TextStyle, 12)
		setType(&axis.Tick.Label, 11)
		axis.Label.Padding, axis.Tick.Marker = 6, plot.TickerFunc(roundTicks)
	}
	return p
}

// A key explains one series.
type key struct {
	label      string
	thumbnails []plot.Thumbnailer
}

// drawWithKeys draws the plot over a legend, which takes as many lines as it needs and so never hides a point.
func drawWithKeys(canvas draw.Canvas, p *plot.Plot, keys []key) {
	const lineHeight, thumbnail, gap = 16, 22, 5
	style := p.X.Tick.Label
	style.XAlign, style.YAlign, style.Rotation = draw.XLeft, draw.YCenter, 0
	positions, at := make([]vg.Point, len(keys)), vg.Point{}
	for i, k := range keys {
		width := thumbnail + gap + style.Width(printable(k.label))
		if at.X > 0 && at.X+width > canvas.Size().X {
			at = vg.Point{Y: at.Y + lineHeight}
		}
		positions[i], at.X = at, at.X+width+3*gap
	}
	top, indent := canvas.Min.Y+at.Y+lineHeight, vg.Length(0)
	if at.Y == 0 {
		indent = (canvas.Size().X - at.X) / 2
	}
	for i, k := range keys {
		corner := vg.Point{X: canvas.Min.X + indent + positions[i].X, Y: top - positions[i].Y - lineHeight}
		box := draw.Canvas{Canvas: canvas.Canvas, Rectangle: vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: thumbnail, Y: lineHeight})}}
		for _, t := range k.thumbnails {
			t.Thumbnail(&box)
		}
		canvas.FillText(style, vg.Point{X: box.Max.X + gap, Y: box.Center().Y + 2}, printable(k.label))
	}
	if len(keys) > 0 {
		canvas.Min.Y = top + gap
	}
	p.Draw(canvas)
}

// roundTicks labels the multiples of 1, 2 or 5 times a power of ten. Gonum's default gives about
// three labels, often at values such as 700, 1400 and 2100.
func roundTicks(low, high float64) []plot.Tick {
	const most = 7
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
		if x := (math.Ceil(low/step)+float64(i))*step + 0; x <= high {
			ticks = append(ticks, plot.Tick{Value: x, Label: strconv.FormatFloat(x, 'f', digits, 64)})
		}
	}
	return ticks
}

// logTicks labels the powers of ten, in thousands where that is shorter.
func logTicks(low, high float64) []plot.Tick {
	ticks := plot.LogTicks{}.Ticks(low, high)
	for i, t := range ticks {
		if t.Label != "" && t.Value >= 1000 {
			ticks[i].Label = strconv.FormatFloat(t.Value/1000, 'f', 0, 64) + "k"
		} else if t.Label != "" {
			ticks[i].Label = strconv.FormatFloat(t.Value, 'f', -1, 64)
		}
	}
	return ticks
}

// nameTicks puts a name at each of 0, 1, 2 and so on, or from the top down.
func nameTicks(names []string, down bool) plot.ConstantTicks {
	ticks := make([]plot.Tick, len(names))
	for i, name := range names {
		if ticks[i] = (plot.Tick{Value: float64(i), Label: printable(name)}); down {
			ticks[i].Value = float64(len(names) - 1 - i)
		}
	}
	return ticks
}
