package show

import (
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
)

// Draw is a figure of a cell's own plots, side by side.
func Draw(name, title string, plots ...report.Plot) experiment.View {
	return view{nothing, func(*experiment.Lab) (report.Item, error) { return figure(name, title, plots...), nil }}.atLeastOne(len(plots), "plot")
}

// Grid is a plot of a matrix, with a name for each row and column, or nil to number them.
func Grid(title string, values [][]float64, rows, columns []string) report.Plot {
	return report.Grid{Title: title, Values: values, Rows: rows, Columns: columns}
}

// Heads draws the self-attention weights of up to four heads among some tokens, side by side.
func Heads(name, title string, heads [][][]float64, tokens []string) experiment.View {
	heads = heads[:min(len(heads), 4)]
	grid := report.Grid{Title: fmt.Sprintf("%d heads side by side; a row is a query, and a column a key", len(heads)),
		Rows: tokens, Columns: slices.Repeat(tokens, len(heads)), Block: len(tokens)}
	for _, head := range heads {
		for query, weights := range head {
			if query == len(grid.Values) {
				grid.Values = append(grid.Values, nil)
			}
			grid.Values[query] = append(grid.Values[query], weights...)
		}
	}
	return Draw(name, title, grid)
}

// A Cut is some text as tokens.
type Cut struct {
	Label  string
	Tokens []string
}

// Tiles draws each token of some cuts as a box, with their number. A word's tokens have one colour.
func Tiles(name, title string, cuts ...Cut) experiment.View {
	return Draw(name, title, tiles(cuts)).(view).atLeastOne(len(cuts), "cut")
}

// tiles measures in characters, and gives each cut a line for its label and one for its tokens.
func tiles(cuts []Cut) report.Diagram {
	d := report.Diagram{Width: 1, Height: float64(max(len(cuts), 5))}
	for i, c := range cuts {
		x, fill, other := 0.0, report.Blue, report.Orange
		for _, token := range c.Tokens {
			w := float64(utf8.RuneCountInString(token)) + 0.7
			d.Boxes, x = append(d.Boxes, report.Box{Label: token, X: x, Y: float64(i) + 0.42, W: w, H: 0.48, Fill: fill}), x+w
			if r, _ := utf8.DecodeLastRuneInString(token); r == '_' {
				fill, other = other, fill
			}
		}
		d.Width = max(d.Width, x)
	}
	for i, c := range cuts {
		d.Boxes = append(d.Boxes, report.Box{Label: c.Label + ": " + strconv.Itoa(len(c.Tokens)) + " tokens", Y: float64(i), W: d.Width, H: 0.42})
	}
	return d
}

// BeamTree draws the hypotheses that a search kept at each step, the likeliest first. Each shows its last token and
// its log-probability, under the one that it extends. Those that lead to the last step's first are blue.
func BeamTree(name string, v experiment.Vocab, steps [][]search.Hypothesis) experiment.View {
	if slices.ContainsFunc(steps, func(beam []search.Hypothesis) bool { return len(beam) == 0 }) {
		return refused("a step of the search has no hypothesis")
	}
	return view{needs(v), func(lab *experiment.Lab) (report.Item, error) {
		const margin, width, height = 0.3, 0.8, 0.62
		d, winner := report.Diagram{Height: float64(max(len(steps), 6))}, steps[len(steps)-1][0].IDs
		for t, beam := range steps {
			y := float64(t)
			d.Boxes, d.Width = append(d.Boxes, report.Box{Label: fmt.Sprint("Step ", t+1), Y: y, W: margin, H: height}), max(d.Width, margin+float64(len(beam)))
			for rank, h := range beam {
				if len(h.IDs) != t+1 { // it finished earlier
					continue
				}
				box := report.Box{Label: fmt.Sprintf("%s    %.2f", lab.TokensOf(v, h.IDs[t])[0], h.LogProb), X: margin + float64(rank), Y: y, W: width, H: height, Fill: report.Grey}
				if t < len(winner) && slices.Equal(h.IDs, winner[:t+1]) {
					box.Fill = report.Blue
				}
				d.Boxes = append(d.Boxes, box)
				if parent := slices.IndexFunc(steps[max(t-1, 0)], func(p search.Hypothesis) bool { return slices.Equal(p.IDs, h.IDs[:t]) }); parent >= 0 {
					d.Arrows = append(d.Arrows, report.Arrow{{margin + float64(parent) + width/2, y - 1 + height}, {box.X + width/2, y}})
				}
			}
		}
		return figure(name, "Beam search: each hypothesis's last token, and its log-probability", d), nil
	}}.atLeastOne(len(steps), "step")
}
