package show

import (
	"fmt"
	"strconv"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Outcome is a row of all the method's models, each tested against the baseline.
func Outcome(m experiment.Method, part experiment.Part) Row {
	row := Compare(m.Baseline, m.Children[0], part)
	for i, child := range m.Children[1:] {
		row.Systems = append(row.Systems, As([]string{"Synthetic + auth", "Authentic only"}[i], child.On(part)))
	}
	return row
}

// Splits is a table of the text that the method uses, and of what it removed to keep the dev and test sets apart.
func Splits(m experiment.Method) experiment.View {
	needs := []experiment.Stage{m.Parent.Corpus, m.Baseline.Corpus}
	names := []string{"parent", "child", "monolingual"}
	if m.Parent.File != "" {
		needs, names = needs[1:], names[1:]
	}
	if len(m.Children) > 1 {
		needs = append(needs, m.Children[1].Corpus.Mix.Synthetic.Mono)
	}
	return view{needs, func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Title: "The text", Header: []string{"Text", "Training", "Dev", "Test", "Removed"},
			Caption: "Removed: training text that holds a dev or test sentence, whatever its case, punctuation and spacing."}
		if m.Parent.File != "" {
			table.Caption += " Nothing could be removed from the saved parent's text: if it has these sentences, the scores are too high."
		}
		for i, stage := range needs {
			record, err := lab.Record(stage)
			if err != nil {
				return nil, err
			}
			n := record.Counts
			table.Rows = append(table.Rows, []string{names[i],
				strconv.Itoa(n["train"] + n["lines"]), strconv.Itoa(n["dev"]), strconv.Itoa(n["test"]), strconv.Itoa(n["removed"])})
		}
		return table, nil
	}}
}

// Choice says which child is best on the dev set, and how it stands to the baseline there.
func Choice(m experiment.Method) experiment.View {
	return view{m.Needs(), func(lab *experiment.Lab) (report.Item, error) {
		best, err := lab.Chosen(m.Best())
		if err != nil {
			return nil, err
		}
		gain, baseline, child, err := Side("", As("", m.Baseline.On(experiment.Dev)), As("", best.On(experiment.Dev))).gain(lab)
		text := fmt.Sprintf("The stage that is kept is “%s”. On the dev set it scores %.2f %s, and the baseline %.2f.",
			best.Title, child.Value, lab.Metric(best.On(experiment.Dev)).Name(), baseline.Value)
		if gain.Value < 0 {
			text += " The parent did not help: use the model in the folder baseline."
		}
		return report.Text(text), err
	}}
}
