package show

import (
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Architecture is a diagram of the papers' pre-norm Transformer, to be read from the bottom up.
func Architecture(name string) experiment.View {
	const width, height, bottom = 30.0, 5.5, 79.0
	d := report.Diagram{Width: 100, Height: 85}
	// stack draws one column, and returns the y of the middle of each box, by its label.
	stack := func(x float64, title, input string, sublayers []string, ends ...string) map[string]float64 {
		middles, y := map[string]float64{}, bottom
		add := func(label string, fill report.Fill, gap float64) {
			if len(middles) > 0 {
				d.Arrows, y = append(d.Arrows, report.Arrow{{x + width/2, y}, {x + width/2, y - gap}}), y-gap-height
			}
			d.Boxes, middles[label] = append(d.Boxes, report.Box{Label: label, X: x, Y: y, W: width, H: height, Fill: fill}), y+height/2
		}
		add(input, report.Grey, 0)
		add("Embedding + position", report.Green, 3.5)
		frame := len(d.Boxes)
		d.Boxes = append(d.Boxes, report.Box{X: x - 2, Y: y - 2, W: width + 7, Fill: report.Grey})
		for _, sublayer := range sublayers {
			from, fill := y-4, report.Orange
			if sublayer == "feed-forward" {
				fill = report.Blue
			}
			add("Norm, "+sublayer, fill, 7)
			d.Arrows = append(d.Arrows, report.Arrow{{x + width/2, y}, {x + width/2, y - 2.5}},
				report.Arrow{{x + width/2, from}, {x + width + 3, from}, {x + width + 3, y - 4.25}, {x + width/2 + 1.5, y - 4.25}})
			y -= 6
			d.Boxes = append(d.Boxes, report.Box{Label: "+", X: x + width/2 - 1.5, Y: y, W: 3, H: 3.5, Fill: report.Grey})
		}
		d.Boxes[frame].Y, d.Boxes[frame].H = y-1.5, d.Boxes[frame].Y-y+1.5
		d.Boxes = append(d.Boxes, report.Box{Label: title, X: x - 1, Y: y - 1, W: width/2 - 1, H: 4.5})
		for _, end := range ends {
			add(end, report.Green, 4.5)
		}
		return middles
	}
	encoder := stack(5, "Encoder × N", "Source tokens", []string{"self-attention", "feed-forward"}, "Norm")
	decoder := stack(60, "Decoder × N", "Target tokens so far", []string{"causal self-attention", "cross-attention", "feed-forward"}, "Norm, embeddingᵀ, softmax")
	from, to := encoder["Norm"], decoder["Norm, cross-attention"]
	d.Arrows = append(d.Arrows, report.Arrow{{5 + width, from}, {45, from}, {45, to}, {60, to}})
	d.Boxes = append(d.Boxes, report.Box{Label: "keys, values", X: 45.5, Y: to - 5, W: 12.5, H: 4.5})
	return Draw(name, "The Transformer: from a source and a target so far, the next token", d)
}
