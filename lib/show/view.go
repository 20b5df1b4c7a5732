package show

import (
	"fmt"
	"math"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// A view is the stages that something needs, and how to make it from them.
type view struct {
	needs  func(*experiment.Lab) []experiment.Stage
	render func(*experiment.Lab) (report.Item, error)
}

func (v view) Needs(lab *experiment.Lab) []experiment.Stage    { return v.needs(lab) }
func (v view) Render(lab *experiment.Lab) (report.Item, error) { return v.render(lab) }

// needs gathers some stages, or what some other values need.
func needs[N experiment.Needer](list ...N) func(*experiment.Lab) []experiment.Stage {
	return func(lab *experiment.Lab) (all []experiment.Stage) {
		for _, n := range list {
			if s, isStage := any(n).(experiment.Stage); isStage {
				all = append(all, s)
			} else {
				all = append(all, n.Needs(lab)...)
			}
		}
		return all
	}
}

func nothing(*experiment.Lab) []experiment.Stage { return nil }

func figure(name, title string, plots ...report.Plot) report.Figure {
	return report.Figure{Name: name, Title: title, Plots: plots}
}

func twoPlaces(x float64) string {
	if math.IsNaN(x) {
		return ""
	}
	return fmt.Sprintf("%.2f", x)
}

func span(low, high float64) string { return fmt.Sprintf("%.2f to %.2f", low, high) }

func percent(part, whole int) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
