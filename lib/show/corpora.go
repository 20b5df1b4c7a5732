package show

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// credit names where some corpora come from.
func credit(lab *experiment.Lab, corpora ...experiment.Corpus) string {
	var titles []string
	for _, c := range corpora {
		entry, _ := c.Entry(lab) // the corpus could not have been resolved with an error here
		titles = appendNew(titles, entry.Title)
	}
	return fmt.Sprintf("Scale %s. Corpus: %s.", lab.Scale.Name, strings.Join(titles, "; "))
}

// Corpora is a table of the corpora's sizes, with the synthetic part of any mix.
func Corpora(corpora ...experiment.Corpus) experiment.View {
	return view{needs(corpora...), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Title: "Sentence pairs", Caption: credit(lab, corpora...), Header: []string{"Corpus", "Training", "Dev", "Test"}}
		for _, c := range corpora {
			record, err := lab.Record(c)
			if err != nil {
				return nil, err
			}
			name, n := c.Direction(), record.Counts
			if mixes := c.Mixes(); mixes != nil && n["words"] > 0 {
				name += fmt.Sprintf(", %s: %s of the target words are in synthetic pairs", mixes[len(mixes)-1].Amount, percent(n["synthetic_words"], n["words"]))
			}
			table.Rows = append(table.Rows, []string{name, strconv.Itoa(n["train"]), strconv.Itoa(n["dev"]), strconv.Itoa(n["test"])})
		}
		return table, nil
	}}.atLeastOne(len(corpora), "corpus")
}

// WMT18Sizes is the WMT18 paper's Table 1 for our corpora. It also tells how much of the child's English each other corpus has.
func WMT18Sizes(name string, child experiment.Corpus, parents []experiment.Corpus, monos ...experiment.Mono) experiment.View {
	corpora := append([]experiment.Corpus{child}, parents...)
	return view{func(lab *experiment.Lab) []experiment.Stage {
		return append(needs(corpora...)(lab), needs(monos...)(lab)...)
	}, func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: "Table 1: the training corpora",
			Header: []string{"Corpus", "Paper", "Our sentences", "Has this much of the " + child.Direction() + " English"},
			Caption: credit(lab, corpora...) + " Paper: Table 1 of Kocmi et al. (2018). " +
				"English sides are compared without case, punctuation and spacing."}
		english := func(c experiment.Corpus) corpus.Stream[string] { return evaluate.Side(lab, c, experiment.Train, "en") }
		var childPairs int
		for i, c := range corpora {
			record, err := lab.Record(c)
			covered, coveredErr := evaluate.Covered(english(child), english(c))
			if err = cmp.Or(err, coveredErr); err != nil {
				return nil, err
			}
			seen := percent(covered, childPairs)
			if i == 0 {
				seen, childPairs = "", record.Counts["train"]
			}
			table.Rows = append(table.Rows, []string{c.Direction(), data.WMT18Table1()[c.Direction()], strconv.Itoa(record.Counts["train"]), seen})
		}
		for _, m := range monos {
			record, err := lab.Record(m)
			if err != nil {
				return nil, err
			}
			label := m.String()
			if m.Of.Apart && lab.Scale.SetAside[m.Of.Language()] > 0 {
				label += ", set aside from the pairs"
			}
			table.Rows = append(table.Rows, []string{label, data.WMT18Table1()[m.Of.Target], strconv.Itoa(record.Counts["lines"]), ""})
		}
		return table, nil
	}}
}

// WMT20Sizes is the WMT20 paper's Table 1 for our corpora.
func WMT20Sizes(name string, parent, child experiment.Corpus, english experiment.Mono) experiment.View {
	return view{needs[experiment.Stage](parent, child, english), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: "Table 1: the training corpora",
			Header:  []string{"Corpus", "Lines", "Paper", "Words (CS/IU)", "Paper", "Words (EN)", "Paper"},
			Caption: credit(lab, parent, child) + " Paper: Table 1 of Kocmi (2020). Words are what spaces separate."}
		add := func(label, key, other string, english evaluate.Size) {
			paper := data.WMT20Table1()[key]
			table.Rows = append(table.Rows, []string{label, strconv.Itoa(english.Lines), paper[0], other, paper[1], strconv.Itoa(english.Words), paper[2]})
		}
		for _, c := range []experiment.Corpus{parent, child} {
			english, other, err := evaluate.Sizes(lab, c)
			if err != nil {
				return nil, err
			}
			add(strings.ToUpper(c.Source+"-"+c.Target), c.Direction(), strconv.Itoa(other.Words), english)
		}
		var mono evaluate.Size
		err := english.Lines(lab).Each(mono.Add)
		add("Mono EN", "en", "", mono)
		return table, err
	}}
}

// LengthFilter is a table of what a limit on the words of both sides would keep of each corpus.
func LengthFilter(name string, least, most int, corpora ...experiment.Corpus) experiment.View {
	if least < 0 || most < max(least, 1) {
		return refused("no sentence has from %d to %d words: give the least, and then the most", least, most)
	}
	return view{needs(corpora...), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: fmt.Sprintf("The filter of %d to %d words", least, most), Caption: credit(lab, corpora...),
			Header: []string{"Corpus", "Pairs", "Kept", "Share", "English words", "Kept"}}
		for _, c := range corpora {
			all, kept, err := evaluate.WithinLength(lab, c, least, most)
			if err != nil {
				return nil, err
			}
			table.Rows = append(table.Rows, []string{c.Direction(), strconv.Itoa(all.Lines), strconv.Itoa(kept.Lines), percent(kept.Lines, all.Lines),
				strconv.Itoa(all.Words), strconv.Itoa(kept.Words)})
		}
		return table, nil
	}}.atLeastOne(len(corpora), "corpus")
}
