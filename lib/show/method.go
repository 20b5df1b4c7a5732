package show

import (
	"fmt"
	"strconv"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Outcome is a row of all the method's models, each tested against the baseline, or without one against the parent.
func Outcome(m experiment.Method, part experiment.Part) Row {
	row := Compare(m.Baseline, m.Children[0], part)
	for i, child := range m.Children[1:] {
		row.Systems = append(row.Systems, As([]string{"Synthetic + auth", "Authentic only"}[i], child.On(part)))
	}
	if row.method = &m; m.NoBaseline {
		row.Systems = row.Systems[1:]
	}
	return row
}

// Splits is a table of the corpora that the method uses, and of what it removed to keep the dev and test sets apart.
// It fails if the method's Check does.
func Splits(m experiment.Method) experiment.View {
	stages, names := []experiment.Stage{m.Parent.Corpus, m.Baseline.Corpus}, []string{"parent", "child", "monolingual"}
	if !m.Parent.Trains() {
		stages, names = stages[1:], names[1:]
	}
	if b, has := m.Backtranslation(); has {
		stages = append(stages, b.Mono)
	}
	return view{needs(stages...), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Title: "The corpora", Header: []string{"Corpus", "Training", "Dev", "Test", "Removed"},
			Caption: "Removed: training lines that hold a dev or test sentence, whatever its case, punctuation and spacing. " +
				"A sentence of more than a few words is also found with other numbers, or inside a longer line."}
		if !m.Parent.Trains() {
			table.Caption += " " + importedCaveat
		}
		for i, stage := range stages {
			record, err := lab.Record(stage)
			if err != nil {
				return nil, err
			}
			n := record.Counts
			table.Rows = append(table.Rows, []string{names[i],
				strconv.Itoa(n["train"] + n["lines"]), strconv.Itoa(n["dev"]), strconv.Itoa(n["test"]), strconv.Itoa(n["removed"])})
		}
		_, err := m.Check(lab)
		return table, err
	}}
}

// Choice says which child is best on the dev set, and how it stands to the baseline there.
func Choice(m experiment.Method) experiment.View {
	return view{m.Needs, func(lab *experiment.Lab) (report.Item, error) {
		best, err := m.Best().Chosen(lab)
		if err != nil {
			return nil, err
		}
		row, err := Side("", Outcome(m, experiment.Dev).First(), As("", best.On(experiment.Dev))).load(lab)
		if err != nil {
			return nil, err
		}
		scores, err := row.Scores(false)
		if err != nil {
			return nil, err
		}
		baseline, child := scores[0].Value, scores[1].Value
		text := fmt.Sprintf("The stage that is kept is “%s”. On the dev set it scores %.2f %s, and the %s %.2f.", best.Title, child, row.Metric.Name(), map[bool]string{false: "baseline", true: "parent"}[m.NoBaseline], baseline)
		if child < baseline && !m.NoBaseline {
			text += " The parent did not help: use the model in the folder baseline."
		}
		return report.Text(text), nil
	}}
}
