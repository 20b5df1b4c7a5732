package show

import (
	"fmt"
	"strconv"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Curves plots each model's BLEU on its own dev set against the training step. name names its files.
func Curves(name string, models ...experiment.Model) experiment.View {
	return view{stages(models), func(lab *experiment.Lab) (report.Item, error) {
		figure := report.Curves{Name: name, Title: "Learning curves", XLabel: "Training step", YLabel: "Dev BLEU (greedy, lowercased)"}
		for _, m := range models {
			record, err := lab.Record(m)
			if err != nil {
				return nil, err
			}
			series := report.Series{Label: m.String()}
			for _, point := range record.Training.Curve {
				series.X, series.Y = append(series.X, float64(point.Step)), append(series.Y, point.Dev)
			}
			figure.Series = append(figure.Series, series)
			if m.Parent != nil {
				swap := series.X[len(series.X)-1] - float64(record.Training.Steps)
				figure.Marks = append(figure.Marks, report.Mark{Label: "corpus swapped", X: swap})
			}
		}
		return figure, nil
	}}
}

// Training is a table of how each model was trained and where it stopped. name, if not empty, names its files.
func Training(name string, models ...experiment.Model) experiment.View {
	return view{stages(models), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{
			Name: name, Title: "Training", Header: []string{"Model", "Dropout", "Peak rate", "Steps", "Best at", "Dev BLEU", "Ended by"},
			Caption: fmt.Sprintf("Scale %s, seed %d. Greedy lowercased BLEU of the best average, on the model's own dev set.", lab.Scale.Name, lab.Seed),
		}
		for _, m := range models {
			record, err := lab.Record(m)
			if err != nil {
				return nil, err
			}
			r, p := lab.Recipe(m), record.Training
			best, first := p.Curve[p.BestRound()], p.Curve[len(p.Curve)-1].Step-p.Steps
			ended := "step limit"
			if p.Converged(r.Patience) {
				ended = "no gain on dev"
			}
			table.Rows = append(table.Rows, []string{
				m.Corpus.Direction() + " " + string(m.Role), fmt.Sprint(r.Dropout.Residual),
				fmt.Sprintf("%.4f", r.Optimizer.LearningRate(max(r.Optimizer.Warmup, first+1), lab.Scale.Model.Width)),
				strconv.Itoa(p.Steps), strconv.Itoa(best.Step - first), fmt.Sprintf("%.2f", best.Dev), ended,
			})
		}
		return table, nil
	}}
}
