package show

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// metrics names the scores by which the models were validated.
func metrics(lab *experiment.Lab, models []experiment.Model) string {
	var names []string
	for _, m := range models {
		if m.Trains() {
			names = appendNew(names, m.Corpus.Metric(lab).Name())
		}
	}
	return cmp.Or(strings.Join(names, " or "), "score")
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
			run, err := evaluate.RunOf(lab, m)
			if err != nil {
				return nil, err
			}
			if run == nil {
				table.Rows = append(table.Rows, []string{m.Label(), "", "", "", "", "", "", "trained elsewhere", ""})
				continue
			}
			ended := "step limit"
			if run.StoppedEarly {
				ended = "early stopping"
			}
			table.Rows = append(table.Rows, []string{
				m.Label(), strconv.Itoa(run.Pairs), fmt.Sprint(run.Dropout), fmt.Sprintf("%.4f", run.PeakRate),
				strconv.Itoa(run.Steps), strconv.Itoa(run.KeptAt), twoPlaces(run.Dev), ended, strconv.Itoa(run.TooLong),
			})
		}
		return table, nil
	}}.atLeastOne(len(models), "model")
}

// Schedules plots the learning rate of each optimiser over the given steps, in a model of the given width.
func Schedules(name, title string, width, steps int, optimizers ...train.Optimizer) experiment.View {
	if width < 1 {
		return refused("a model's width must be positive, and is %d", width)
	}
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
	}}.atLeastOne(len(optimizers), "optimiser").atLeastOne(steps, "step")
}
