package show

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Corpora is a table of the corpora's sizes.
func Corpora(corpora ...experiment.Corpus) experiment.View {
	return view{stages(corpora), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Title: "Sentence pairs", Caption: "Text: " + catalog.Describe(lab.Scale.Corpora) + ".",
			Header: []string{"Corpus", "Training", "Dev", "Test"}}
		for _, c := range corpora {
			record, err := lab.Record(c)
			if err != nil {
				return nil, err
			}
			count := func(part experiment.Part) string { return strconv.Itoa(record.Counts[string(part)]) }
			table.Rows = append(table.Rows, []string{c.Direction(), count(experiment.Train), count(experiment.Dev), count(experiment.Test)})
		}
		return table, nil
	}}
}

// Pieces shows how a vocabulary cuts a dev sentence of each of its languages.
func Pieces(v experiment.Vocab) experiment.View {
	return view{[]experiment.Stage{v}, func(lab *experiment.Lab) (report.Item, error) {
		vocab, err := lab.Wordpieces(v)
		if err != nil {
			return nil, err
		}
		table := report.Table{Title: fmt.Sprintf("One vocabulary of %d wordpieces", vocab.Size()),
			Caption: "An underscore ends a word.", Header: []string{"Language", "Pieces"}}
		examples := map[string]string{}
		for _, c := range []experiment.Corpus{v.Parent, v.Child} {
			dev, err := lab.Text(c, experiment.Dev)
			if err != nil {
				return nil, err
			}
			for _, i := range short(dev.Targets(), 1) {
				examples[c.Source], examples[c.Target] = dev[i].Source, dev[i].Target
			}
		}
		for _, language := range slices.Sorted(maps.Keys(examples)) {
			table.Rows = append(table.Rows, []string{language, strings.Join(vocab.Pieces(examples[language]), " ")})
		}
		return table, nil
	}}
}

// Examples sets the systems' translations of n sentences side by side.
func Examples(c Comparison, n int) experiment.View {
	return view{c.Needs(), func(lab *experiment.Lab) (report.Item, error) {
		o, err := c.load(lab)
		if err != nil {
			return nil, err
		}
		table := report.Table{Title: "Some translations", Header: []string{"", "Text"},
			Caption: fmt.Sprintf("The first short sentences of the %s set, whatever the systems made of them.", c.Part)}
		for number, i := range short(o.references, n) {
			table.Rows = append(table.Rows, []string{fmt.Sprintf("Source %d", number+1), o.sources[i]}, []string{"Reference", o.references[i]})
			for s, column := range columns() {
				table.Rows = append(table.Rows, []string{column, o.systems[s][i]})
			}
		}
		return table, nil
	}}
}

// short returns the indices of the first n lines that can be read at a glance.
func short(lines []string, n int) []int {
	var indices []int
	for i, line := range lines {
		if words := corpus.CountWords(line); words >= 6 && words <= 12 && len(indices) < n {
			indices = append(indices, i)
		}
	}
	return indices
}
