package show

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// sentence is a table's lines for the i-th sentence of a row.
func (r Row) sentence(loaded evaluate.Row, heading string, i int) [][]string {
	rows := [][]string{{heading, "Source", loaded.Text[i].Source}, {"", "Reference", loaded.Text[i].Target}}
	for k, s := range r.Systems {
		rows = append(rows, []string{"", s.Name, loaded.Lines[k][i]})
	}
	return rows
}

// Examples sets a row's translations of n sentences side by side.
func Examples(r Row, n int) experiment.View {
	return view{r.Needs, func(lab *experiment.Lab) (report.Item, error) {
		o, err := r.load(lab)
		if err != nil {
			return nil, err
		}
		table := report.Table{Title: "Some translations", Header: []string{"", "", "Text"},
			Caption: fmt.Sprintf("The first short sentences of the %s set, whatever the systems made of them.", r.First().Of.Part)}
		for number, i := range short(o.Text.Targets(), n) {
			table.Rows = append(table.Rows, r.sentence(o, fmt.Sprint(number+1), i)...)
		}
		return table, nil
	}}.atLeastOne(n, "sentence")
}

// Movers shows the n sentences on which a row's last system gains most over its first, and the n on which it loses most.
func Movers(r Row, n int) experiment.View {
	r = r.ends()
	return view{r.Needs, func(lab *experiment.Lab) (report.Item, error) {
		o, err := r.load(lab)
		if err != nil {
			return nil, err
		}
		better, worse := o.Changes()
		table := report.Table{Title: "The sentences that gain and lose most", Header: []string{"chrF", "", "Text"},
			Caption: fmt.Sprintf("%s, %s set. By each sentence's chrF, %d gain, %d lose and %d stay the same.",
				r.Label, r.First().Of.Part, len(better), len(worse), len(o.Text)-len(better)-len(worse))}
		for _, c := range slices.Concat(better[:min(n, len(better))], worse[max(0, len(worse)-n):]) {
			table.Rows = append(table.Rows, r.sentence(o, fmt.Sprintf("%+.0f", c.Gain), c.Sentence)...)
		}
		return table, nil
	}}.atLeastOne(n, "sentence")
}

// short returns the indices of the first n lines that can be read at a glance: 6 to 12 words, or about as many letters.
func short(lines []string, n int) []int {
	var indices []int
	unspaced := corpus.Unspaced(lines)
	for i, line := range lines {
		words := corpus.CountWords(line)
		if unspaced {
			words = utf8.RuneCountInString(line) / 4
		}
		if words >= 6 && words <= 12 && len(indices) < n {
			indices = append(indices, i)
		}
	}
	return indices
}

// Translations sets some models' translations of a sentence side by side.
func Translations(sentence string, models ...experiment.Model) experiment.View {
	return view{needs(models...), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Header: []string{"", "Text"}, Rows: [][]string{{"Source", sentence}}}
		for _, m := range models {
			table.Rows = append(table.Rows, []string{m.Label(), lab.Translate(m, sentence)})
		}
		return table, nil
	}}.atLeastOne(len(models), "model")
}
