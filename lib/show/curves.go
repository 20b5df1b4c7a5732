package show

import (
	"errors"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// A model's colour follows its role, and so is the same in every figure.
const (
	parentStyle = 1 + iota
	childStyle
	baselineStyle
	mixStyle
	firstSpareStyle
)

// styles gives the first model of each role that role's style, and the others one that no role has.
// A baseline is drawn as a parent beside its own child.
func styles(models []experiment.Model) (chosen []int) {
	spare := firstSpareStyle
	for _, m := range models {
		style := map[recipe.Role]int{recipe.Child: childStyle, recipe.Baseline: baselineStyle, recipe.Mix: mixStyle}[m.Role]
		itsChild := func(c experiment.Model) bool {
			return c.Role == recipe.Child && c.Parent != nil && c.Parent.String() == m.String()
		}
		if style == 0 || style == baselineStyle && slices.ContainsFunc(models, itsChild) {
			style = parentStyle
		}
		if slices.Contains(chosen, style) {
			style, spare = spare, spare+1
		}
		chosen = append(chosen, style)
	}
	return chosen
}

// Curves plots each model's BLEU on its own dev set against the training step.
func Curves(name, title string, models ...experiment.Model) experiment.View {
	return view{needs(models...), func(lab *experiment.Lab) (report.Item, error) {
		plot, err := overSteps(lab, models, "Dev "+metrics(lab, models)+" (greedy)", func(_ experiment.Model, run *evaluate.Run, s *report.Series) error {
			for _, point := range run.Curve {
				s.X, s.Y = append(s.X, float64(point.Step)), append(s.Y, point.Dev)
			}
			return nil
		})
		return figure(name, title, plot), err
	}}.atLeastOne(len(models), "model")
}

// overSteps plots a series for each model that was trained here, and marks where it left its parent.
func overSteps(lab *experiment.Lab, models []experiment.Model, yLabel string, fill func(experiment.Model, *evaluate.Run, *report.Series) error) (report.Curves, error) {
	plot := report.Curves{XLabel: "Training step", YLabel: yLabel}
	for i, style := range styles(models) {
		m := models[i]
		run, err := evaluate.RunOf(lab, m)
		if err != nil {
			return plot, err
		}
		if run == nil { // it was trained elsewhere
			continue
		}
		series := report.Series{Label: m.String(), Style: style}
		if err := fill(m, run, &series); err != nil {
			return plot, err
		}
		if plot.Series = append(plot.Series, series); m.Parent != nil {
			swap := report.Mark{Label: swapLabel(m), X: float64(run.Start)}
			if !slices.Contains(plot.Marks, swap) {
				plot.Marks = append(plot.Marks, swap)
			}
		}
	}
	if plot.Series == nil {
		return plot, errors.New("none of these models was trained here, so there is no curve to draw")
	}
	return plot, nil
}

func swapLabel(m experiment.Model) string {
	switch {
	case m.Role == recipe.Mix:
		return "synthetic pairs added"
	case m.Parent.Role == recipe.Mix:
		return "authentic only"
	}
	return "corpus swapped"
}
