package show

import (
	"fmt"
	"strconv"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Settings is a table of every setting of some models, with a column for each. Recipe gives one model's reasons.
func Settings(name string, models ...experiment.Model) experiment.View {
	return view{needs(models...), func(lab *experiment.Lab) (report.Item, error) {
		search := lab.Scale.Search
		table := report.Table{Name: name, Title: "Settings", Header: []string{"Setting"},
			Caption: fmt.Sprintf("Scale %s. The search has a beam of %d, an alpha of %g and an extra_length of %d.", lab.Scale.Name, search.Beam, search.Alpha, search.Extra)}
		for _, m := range models {
			if !m.Trains() { // how it was trained is not known
				continue
			}
			vocab, err := lab.Record(m.Vocab)
			if err != nil {
				return nil, err
			}
			r, _ := lab.Recipe(m) // the model could not have been resolved with an error here
			column := [][2]string{{"vocab", strconv.Itoa(vocab.Counts["subwords"])}}
			for _, s := range r.Settings() {
				column = append(column, [2]string{s.Name, s.Value})
			}
			for i, setting := range column {
				if len(table.Header) == 1 {
					table.Rows = append(table.Rows, []string{setting[0]})
				}
				table.Rows[i] = append(table.Rows[i], setting[1])
			}
			table.Header = append(table.Header, m.String())
		}
		return table, nil
	}}
}

// Validations is a table of the points of some models' learning curves.
func Validations(name string, models ...experiment.Model) experiment.View {
	return view{needs(models...), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: "Validations", Header: []string{"Model", "Step", "Training loss", "Dev " + metrics(lab, models)},
			Caption: "The loss is the mean for a token since the last validation. The score is greedy. A child's steps go on from its parent's."}
		for _, m := range models {
			record, err := lab.Record(m)
			if err != nil {
				return nil, err
			}
			for i := 0; record.Training != nil && i < len(record.Training.Curve); i++ {
				p := record.Training.Curve[i]
				table.Rows = append(table.Rows, []string{m.String(), strconv.Itoa(p.Step), fmt.Sprintf("%.4f", p.Loss), twoPlaces(p.Dev)})
			}
		}
		return table, nil
	}}
}
