package report

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/janpfeifer/gonb/gonbui/protocol"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Curves is a line plot, such as dev BLEU against training steps.
type Curves struct {
	Name           string // the stem of its .png and .svg files
	Title          string
	XLabel, YLabel string
	Series         []Series
	Marks          []Mark
}

// A Series is one line. X and Y are finite and equally long.
type Series struct {
	Label string
	X, Y  []float64
}

// A Mark is a labelled vertical line, such as the step at which the corpus is swapped.
type Mark struct {
	Label string
	X     float64
}

// A figure has the shape of a slide. In a notebook it has fewer pixels, which are committed.
const (
	figureWidth  = 8 * vg.Inch
	figureHeight = 4.5 * vg.Inch
	fileDPI      = 200
	notebookDPI  = 100
)

func (c Curves) fileName() string { return c.Name }

func (c Curves) check() error {
	for _, s := range c.Series {
		if len(s.X) != len(s.Y) {
			return fmt.Errorf("figure %q: series %q has %d x values but %d y values", c.Title, s.Label, len(s.X), len(s.Y))
		}
		if plotter.CheckFloats(slices.Concat(s.X, s.Y)...) != nil {
			return fmt.Errorf("figure %q: series %q has a value that is not finite", c.Title, s.Label)
		}
	}
	for _, m := range c.Marks {
		if plotter.CheckFloats(m.X) != nil {
			return fmt.Errorf("figure %q: mark %q is at %v, which is not finite", c.Title, m.Label, m.X)
		}
	}
	return nil
}

func (c Curves) files() ([]file, error) {
	png, pngErr := c.png(figureHeight, fileDPI)
	svg, svgErr := c.svg()
	return []file{{".png", png}, {".svg", svg}}, errors.Join(pngErr, svgErr)
}

func (c Curves) text(_ int, saved []string) (string, error) {
	where := cmp.Or(strings.Join(saved, ", "), "not saved to a file")
	return printable(fmt.Sprintf("%s: %s", c.label(), where)) + "\n", nil
}

func (c Curves) rich() (bundle, error) {
	png, err := c.png(figureHeight, notebookDPI)
	return bundle{protocol.MIMEImagePNG: png, protocol.MIMETextPlain: c.label()}, err
}

func (c Curves) label() string {
	return fmt.Sprintf("Figure “%s”", printable(cmp.Or(c.Title, c.Name)))
}

func (c Curves) png(height vg.Length, dpi int) ([]byte, error) {
	canvas := vgimg.NewWith(vgimg.UseWH(figureWidth, height), vgimg.UseDPI(dpi))
	c.draw(draw.New(canvas))
	var b bytes.Buffer
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(&b)
	return b.Bytes(), err
}

func (c Curves) svg() ([]byte, error) {
	canvas := vgsvg.New(figureWidth, figureHeight)
	c.draw(draw.New(canvas))
	var b bytes.Buffer
	_, err := canvas.WriteTo(&b)
	// Few viewers have Liberation Sans. Arial has the same metrics, so the layout holds.
	const family = "font-family:Liberation Sans"
	return bytes.ReplaceAll(b.Bytes(), []byte(family), []byte(family+",Arial,sans-serif")), err
}
