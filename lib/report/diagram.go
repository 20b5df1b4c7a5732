package report

import (
	"errors"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Diagram is labelled boxes and arrows on a grid of Width by Height units, counted from the top left.
type Diagram struct {
	Width, Height float64
	Boxes         []Box // later ones cover earlier ones
	Arrows        []Arrow
}

// A Box has its label in the middle, in type that shrinks to fit.
type Box struct {
	Label      string
	X, Y, W, H float64
	Fill       Fill
}

// A Fill is a pale colour, on which black type is legible.
type Fill int

// The fills. A Bare box is only its label, set flush left.
const (
	Bare Fill = iota
	Grey
	Blue
	Orange
	Green
)

var fills = map[Fill]color.Color{
	Grey: color.Gray{Y: 0xf2}, Blue: color.RGBA{0xc6, 0xe2, 0xf5, 0xff},
	Orange: color.RGBA{0xfb, 0xdc, 0xb0, 0xff}, Green: color.RGBA{0xc2, 0xe8, 0xd8, 0xff},
}

// An Arrow goes through some points, each an x and a y, and has its head at the last.
type Arrow [][2]float64

func (d Diagram) check() error {
	if !(d.Width > 0 && d.Height > 0) || slices.ContainsFunc(d.Arrows, func(a Arrow) bool { return len(a) < 2 }) {
		return errors.New("a diagram needs a size, and two points for each arrow")
	}
	return nil
}

func (d Diagram) draw(canvas draw.Canvas) {
	at := func(x, y float64) vg.Point {
		return vg.Point{X: canvas.Min.X + canvas.Size().X*vg.Length(x/d.Width), Y: canvas.Max.Y - canvas.Size().Y*vg.Length(y/d.Height)}
	}
	pen := draw.LineStyle{Color: color.Gray{Y: 0x55}, Width: 0.8}
	for _, b := range d.Boxes {
		low, high := at(b.X, b.Y+b.H), at(b.X+b.W, b.Y)
		style, anchor := text.Style{Color: color.Black, YAlign: text.YCenter}, at(b.X, b.Y+b.H/2)
		if fill, framed := fills[b.Fill]; framed {
			corners := []vg.Point{low, {X: high.X, Y: low.Y}, high, {X: low.X, Y: high.Y}, low}
			canvas.FillPolygon(fill, corners)
			canvas.StrokeLines(pen, corners)
			style.XAlign, anchor = text.XCenter, at(b.X+b.W/2, b.Y+b.H/2)
		}
		fillToFit(canvas, style, anchor, high.Sub(low), printable(b.Label))
	}
	for _, a := range d.Arrows {
		points := make([]vg.Point, len(a))
		for i, p := range a {
			points[i] = at(p[0], p[1])
		}
		canvas.StrokeLines(pen, points)
		tip, from := points[len(a)-1], points[len(a)-2]
		barb := func(turn float64) vg.Point {
			sin, cos := math.Sincos(math.Atan2(float64(from.Y-tip.Y), float64(from.X-tip.X)) + turn)
			return tip.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(5))
		}
		canvas.FillPolygon(pen.Color, []vg.Point{tip, barb(0.4), barb(-0.4)})
	}
}

// fillToFit writes a label in 11 points, or in as many as its room allows.
func fillToFit(canvas draw.Canvas, style text.Style, anchor, room vg.Point, label string) {
	setType(&style, max(1, min(11, 0.8*room.Y)))
	if width := style.Width(label); width > 0.92*room.X {
		setType(&style, max(1, style.Font.Size*0.92*room.X/width))
	}
	anchor.Y += style.Font.Size / 8 // gonum centres on a box that has room for descenders
	canvas.FillText(style, anchor, label)
}
