package show

import (
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Recipe is a table of every setting of a model, with the reason for its value. It trains nothing.
func Recipe(name string, m experiment.Model) experiment.View {
	return view{nothing, func(lab *experiment.Lab) (report.Item, error) {
		if _, err := lab.Key(m); err != nil {
			return nil, err
		}
		r, err := lab.Recipe(m)
		table := report.Table{Name: name, Title: "The recipe of the " + m.String(), Header: []string{"Setting", "Value", "Why"}}
		for _, s := range r.Settings() {
			table.Rows = append(table.Rows, []string{s.Name, s.Value, s.Why})
		}
		return table, err
	}}
}
