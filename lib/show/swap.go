package show

import (
	"cmp"

	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Swap plots the training loss and the learning rate of a parent and its children. A child's loss starts with that of its
// first batch, which the mean up to a validation would hide. That takes a stage of one step, so declare the view at the top level.
func Swap(name, title string, models ...experiment.Model) experiment.View {
	stages := needs(models...)(nil)
	for _, m := range models {
		if m.Parent != nil {
			stages = append(stages, m.WithSteps(1))
		}
	}
	return view{needs(stages...), func(lab *experiment.Lab) (report.Item, error) {
		loss, err := overSteps(lab, models, "Training loss for a token", func(m experiment.Model, run *evaluate.Run, s *report.Series) error {
			points := run.Curve
			if m.Parent != nil {
				first, err := evaluate.RunOf(lab, m.WithSteps(1))
				if err != nil {
					return err
				}
				points = append(first.Curve, points...)
			}
			for _, point := range points {
				s.X, s.Y = append(s.X, float64(point.Step)), append(s.Y, point.Loss)
			}
			return nil
		})
		rate, rateErr := overSteps(lab, models, "Learning rate", func(_ experiment.Model, run *evaluate.Run, s *report.Series) error {
			const points = 400
			for i := 0; i < len(run.Rates); i += 1 + len(run.Rates)/points {
				s.X, s.Y = append(s.X, float64(run.Start+1+i)), append(s.Y, run.Rates[i])
			}
			return nil
		})
		return figure(name, title, inThousands(loss), inThousands(rate)), cmp.Or(err, rateErr)
	}}.atLeastOne(len(models), "model")
}

// inThousands shortens the labels of the steps, which would meet in half a figure.
func inThousands(plot report.Curves) report.Curves {
	plot.XLabel = "Thousands of steps"
	for _, s := range plot.Series {
		for i := range s.X {
			s.X[i] /= 1000
		}
	}
	for i := range plot.Marks {
		plot.Marks[i].X /= 1000
	}
	return plot
}

// Forgetting plots a child's score on its parent's dev set and on its own: after some numbers of steps, in rising order,
// and as it was kept. Each is a stage, so declare the view at the top level.
func Forgetting(name, title string, child experiment.Model, steps ...int) experiment.View {
	if child.Parent == nil || !child.Parent.Trains() {
		return refused("the %s has no parent that was trained here, and so no dev set to forget", child)
	}
	var models []experiment.Model
	for _, n := range steps {
		models = append(models, child.WithSteps(n))
	}
	models = append(models, child)
	corpora := []experiment.Corpus{child.Parent.Corpus.Authentic(), child.Corpus.Authentic()}
	var stages []experiment.Stage
	for _, m := range models {
		stages = append(stages, m.Translate(corpora[0], experiment.Dev), m.Translate(corpora[1], experiment.Dev))
	}
	return view{needs(stages...), func(lab *experiment.Lab) (report.Item, error) {
		plot := report.Curves{XLabel: "Steps since the swap", YLabel: "Dev " + metrics(lab, []experiment.Model{*child.Parent, child}), LogX: true,
			Series: []report.Series{{Label: "the parent's pair, ", Style: parentStyle}, {Label: "the child's pair, ", Style: childStyle}}}
		for i, c := range corpora {
			var err error
			s := &plot.Series[i]
			s.Label += c.Direction()
			if s.X, s.Y, err = evaluate.ScoresByStep(lab, c, models...); err != nil {
				return nil, err
			}
		}
		return figure(name, title, plot), nil
	}}
}
