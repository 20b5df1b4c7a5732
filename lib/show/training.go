package show

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// Curves plots each model's BLEU on its own dev set against the training step.
func Curves(name, title string, models ...experiment.Model) experiment.View {
	return view{needs(models...), func(lab *experiment.Lab) (report.Item, error) {
		plot := report.Curves{XLabel: "Training step", YLabel: "Dev " + metrics(lab, models) + " (greedy)"}
		for _, m := range models {
			record, err := lab.Record(m)
			if err != nil {
				return nil, err
			}
			if record.Training == nil { // it was trained elsewhere
				continue
			}
			series := report.Series{Label: m.String()}
			for _, point := range record.Training.Curve {
				series.X, series.Y = append(series.X, float64(point.Step)), append(series.Y, point.Dev)
			}
			plot.Series = append(plot.Series, series)
			if m.Parent != nil {
				swap := report.Mark{Label: swapLabel(m), X: series.X[len(series.X)-1] - float64(record.Training.Steps)}
				if !slices.Contains(plot.Marks, swap) {
					plot.Marks = append(plot.Marks, swap)
				}
			}
		}
		if plot.Series == nil {
			return nil, errors.New("none of these models was trained here, so there is no curve to draw")
		}
		return figure(name, title, plot), nil
	}}
}

// metrics names the scores by which the models were validated.
func metrics(lab *experiment.Lab, models []experiment.Model) string {
	var names []string
	for _, m := range models {
		if m.Trains() {
			names = appendNew(names, m.Corpus.Metric(lab).Name())
		}
	}
	return strings.Join(names, " or ")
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

// Training is a table of how each model was trained and where it stopped.
func Training(name string, models ...experiment.Model) experiment.View {
	return view{needs(models...), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{
			Name: name, Title: "Training", Header: []string{"Model", "Pairs", "Dropout", "Peak learning rate", "Steps", "Kept at", "Dev " + metrics(lab, models), "Ended by", "Too long"},
			Caption: fmt.Sprintf("Scale %s, seed %d. The greedy score of the kept checkpoint average, on the model's own dev set. "+
				"Pairs are those trained on, without those that are too long.", lab.Scale.Name, lab.Seed),
		}
		for _, m := range models {
			record, err := lab.Record(m)
			if err != nil {
				return nil, err
			}
			if record.Training == nil {
				table.Rows = append(table.Rows, []string{m.Label(), "", "", "", "", "", "", "trained elsewhere", ""})
				continue
			}
			r, _ := lab.Recipe(m) // Record has reported any error
			p, peak := *record.Training, 0.0
			kept, first := p.Curve[r.KeptValidation(p)], p.Curve[len(p.Curve)-1].Step-p.Steps
			for step := range p.Steps {
				peak = max(peak, r.LearningRate(first+1+step, r.Model.Width))
			}
			ended := "step limit"
			if p.Steps < r.MaxSteps {
				ended = "early stopping"
			}
			table.Rows = append(table.Rows, []string{
				m.Label(), strconv.Itoa(record.Counts["pairs"]), fmt.Sprint(r.Dropout.Residual),
				fmt.Sprintf("%.4f", peak),
				strconv.Itoa(p.Steps), strconv.Itoa(kept.Step - first), twoPlaces(kept.Dev), ended, strconv.Itoa(record.Counts["too_long"]),
			})
		}
		return table, nil
	}}
}

// Schedules plots the learning rate of each optimiser over the given steps, in a model of the given width.
func Schedules(name, title string, width, steps int, optimizers ...train.Optimizer) experiment.View {
	return view{nothing, func(*experiment.Lab) (report.Item, error) {
		const points = 400
		var plots []report.Plot
		for _, o := range optimizers {
			if err := o.Check(); err != nil {
				return nil, err
			}
			var series report.Series
			for i := range points + 1 {
				step := max(1, i*steps/points)
				series.X, series.Y = append(series.X, float64(step)/1000), append(series.Y, o.LearningRate(step, width))
			}
			plots = append(plots, report.Curves{Title: fmt.Sprintf("%s, warm-up %d", o.Name, o.Warmup),
				XLabel: "Thousands of steps", YLabel: "Learning rate", Series: []report.Series{series}})
		}
		return figure(name, title, plots...), nil
	}}
}
