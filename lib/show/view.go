package show

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// A view is the stages that something needs, and how to make it from them.
type view struct {
	needs  func(*experiment.Lab) []experiment.Stage
	render func(*experiment.Lab) (report.Item, error)
}

func (v view) Needs(lab *experiment.Lab) []experiment.Stage { return v.needs(lab) }

// Render returns any error, also one with which a call such as lab.Inspect would end the cell.
func (v view) Render(lab *experiment.Lab) (item report.Item, err error) {
	ended := lab.RunCell(func(lab *experiment.Lab) { item, err = v.render(lab) })
	return item, cmp.Or(ended, err)
}

// refused is a view that only fails, and so has nothing trained first.
func refused(format string, values ...any) view {
	return view{nothing, func(*experiment.Lab) (report.Item, error) { return nil, fmt.Errorf(format, values...) }}
}

// atLeastOne refuses v if it is asked to show no such thing.
func (v view) atLeastOne(n int, thing string) view {
	if n < 1 {
		return refused("there is nothing to show: ask for at least one %s, not %d", thing, n)
	}
	return v
}

// A unit is the name of the one metric on an axis or in a column.
type unit string

func (u *unit) add(label string, metric score.Metric) error {
	if *u = cmp.Or(*u, unit(metric.Name())); string(*u) != metric.Name() {
		return fmt.Errorf("the row %q is judged by %s, and those before it by %s; show them apart, or give them one metric with By", label, metric.Name(), *u)
	}
	return nil
}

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
	return strings.Replace(fmt.Sprintf("%.2f", x), "-0.00", "0.00", 1)
}

func span(low, high float64) string { return twoPlaces(low) + " to " + twoPlaces(high) }

func percent(part, whole int) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
