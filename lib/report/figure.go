package report

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"strings"
	"sync"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"github.com/janpfeifer/gonb/gonbui/protocol"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Plot is what a figure draws: [Curves], [Intervals], a [HeatMap], a [Grid] or a [Diagram].
type Plot interface {
	check() error
	draw(draw.Canvas)
}

// A Figure is one plot, or several side by side.
type Figure struct {
	Name  string // the stem of its .png and .svg files
	Title string
	Plots []Plot
}

// A figure has the shape of a slide. In a notebook it has fewer pixels, which are committed.
const (
	figureWidth  = 8 * vg.Inch
	figureHeight = 4.5 * vg.Inch
	fileDPI      = 200
	notebookDPI  = 100
)

// typeface is DejaVu Sans, which has Inuktitut's syllabics as well as Europe's letters.
var typeface = sync.OnceValue(func() text.Handler {
	face, err := opentype.Parse(dejavusans.TTF)
	if err != nil {
		panic(err) // it is embedded, so this is a fault of the build
	}
	return text.Plain{Fonts: font.NewCache(font.Collection{{Font: font.Font{Typeface: "DejaVu Sans"}, Face: face}})}
})

// setType keeps a style's alignment, and gives it the figures' typeface.
func setType(style *text.Style, size vg.Length) {
	style.Font, style.Handler = font.Font{Typeface: "DejaVu Sans", Size: size}, typeface()
}

func (f Figure) fileName() string { return f.Name }

func (f Figure) check() error {
	for _, p := range f.Plots {
		if err := p.check(); err != nil {
			return fmt.Errorf("figure %q: %w", f.Title, err)
		}
	}
	return nil
}

func (f Figure) files() ([]file, error) {
	png, pngErr := f.png(figureHeight, fileDPI)
	svg, svgErr := f.svg()
	return []file{{".png", png}, {".svg", svg}}, errors.Join(pngErr, svgErr)
}

func (f Figure) text(_ int, saved []string) (string, error) {
	where := cmp.Or(strings.Join(saved, ", "), "not saved to a file")
	return printable(fmt.Sprintf("%s: %s", f.label(), where)) + "\n", nil
}

func (f Figure) rich() (bundle, error) {
	png, err := f.png(figureHeight, notebookDPI)
	return bundle{protocol.MIMEImagePNG: png, protocol.MIMETextPlain: f.label()}, err
}

func (f Figure) label() string {
	return fmt.Sprintf("Figure “%s”", printable(cmp.Or(f.Title, f.Name)))
}

func (f Figure) png(height vg.Length, dpi int) ([]byte, error) {
	canvas := vgimg.NewWith(vgimg.UseWH(figureWidth, height), vgimg.UseDPI(dpi))
	f.draw(draw.New(canvas))
	var b bytes.Buffer
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(&b)
	return b.Bytes(), err
}

func (f Figure) svg() ([]byte, error) {
	canvas := vgsvg.New(figureWidth, figureHeight)
	f.draw(draw.New(canvas))
	var b bytes.Buffer
	_, err := canvas.WriteTo(&b)
	// Not every viewer has DejaVu Sans. Verdana has nearly the same metrics, so the layout holds.
	const family = "font-family:DejaVu Sans"
	return bytes.ReplaceAll(b.Bytes(), []byte(family), []byte(family+",Verdana,sans-serif")), err
}

func (f Figure) draw(canvas draw.Canvas) {
	const margin = 10
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	canvas = draw.Crop(canvas, margin, -margin, margin, -margin)
	if f.Title != "" {
		style := text.Style{Color: color.Black, XAlign: text.XCenter, YAlign: text.YTop}
		setType(&style, 14)
		canvas.FillText(style, vg.Point{X: canvas.Center().X, Y: canvas.Max.Y}, printable(f.Title))
		canvas.Max.Y -= 26
	}
	tiles := draw.Tiles{Rows: 1, Cols: len(f.Plots), PadX: 2 * margin}
	for i, p := range f.Plots {
		p.draw(tiles.At(canvas, i, 0))
	}
}
