package show

import (
	"fmt"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// A view is the stages that something needs, and how to make it from them.
type view struct {
	needs  []experiment.Stage
	render func(*experiment.Lab) (report.Item, error)
}

func (v view) Needs() []experiment.Stage                       { return v.needs }
func (v view) Render(lab *experiment.Lab) (report.Item, error) { return v.render(lab) }

func stages[S experiment.Stage](list []S) []experiment.Stage {
	out := make([]experiment.Stage, len(list))
	for i, s := range list {
		out[i] = s
	}
	return out
}

func needs[N experiment.Needer](list []N) []experiment.Stage {
	var out []experiment.Stage
	for _, n := range list {
		out = append(out, n.Needs()...)
	}
	return out
}

func figure(name, title string, plots ...report.Plot) report.Figure {
	return report.Figure{Name: name, Title: title, Plots: plots}
}

func twoPlaces(x float64) string { return fmt.Sprintf("%.2f", x) }

func span(low, high float64) string { return fmt.Sprintf("%.2f to %.2f", low, high) }

func percent(part, whole int) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}
