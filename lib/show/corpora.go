package show

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// credit names the text behind some corpora.
func credit(lab *experiment.Lab, corpora ...experiment.Corpus) string {
	var titles []string
	for _, c := range corpora {
		entry, _ := lab.Entry(c) // the corpus could not have been resolved with an error here
		titles = appendNew(titles, entry.Title)
	}
	return fmt.Sprintf("Scale %s. Text: %s.", lab.Scale.Name, strings.Join(titles, "; "))
}

// Corpora is a table of the corpora's sizes, with the synthetic part of any mix.
func Corpora(corpora ...experiment.Corpus) experiment.View {
	return view{stages(corpora), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Title: "Sentence pairs", Caption: credit(lab, corpora...), Header: []string{"Corpus", "Training", "Dev", "Test"}}
		for _, c := range corpora {
			record, err := lab.Record(c)
			if err != nil {
				return nil, err
			}
			name, n := c.Direction(), record.Counts
			if c.Mix != nil {
				name += fmt.Sprintf(", %s: %s of the target words are in synthetic pairs", c.Mix.Amount, percent(n["synthetic_words"], n["words"]))
			}
			table.Rows = append(table.Rows, []string{name, strconv.Itoa(n["train"]), strconv.Itoa(n["dev"]), strconv.Itoa(n["test"])})
		}
		return table, nil
	}}
}

// WMT18Sizes is the WMT18 paper's Table 1 for our text. It also tells how much of the child's English each other corpus has.
func WMT18Sizes(name string, child experiment.Corpus, parents []experiment.Corpus, monos ...experiment.Mono) experiment.View {
	corpora := append([]experiment.Corpus{child}, parents...)
	return view{append(stages(corpora), stages(monos)...), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: "Table 1: the training text",
			Header: []string{"Text", "Paper", "Our sentences", "Has this much of the " + child.Direction() + " English"},
			Caption: credit(lab, corpora...) + " Paper: Table 1 of Kocmi et al. (2018). " +
				"English sides are compared without case, punctuation and spacing."}
		own, err := lab.Text(child, experiment.Train)
		for i, c := range corpora {
			text, textErr := lab.Text(c, experiment.Train)
			if err = cmp.Or(err, textErr); err != nil {
				return nil, err
			}
			seen, shared, known := "", 0, corpus.SetOf(text)
			for _, line := range side(child, own, "en") {
				if known.Has(line) {
					shared++
				}
			}
			if i > 0 {
				seen = percent(shared, len(own))
			}
			table.Rows = append(table.Rows, []string{c.Direction(), data.WMT18Table1()[c.Direction()], strconv.Itoa(len(text)), seen})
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

// side returns the lines of c's text that are in the given language.
func side(c experiment.Corpus, text corpus.Corpus, language string) []string {
	if c.Source == language {
		return text.Sources()
	}
	return text.Targets()
}

func words(lines []string) string {
	n := 0
	for _, line := range lines {
		n += corpus.CountWords(line)
	}
	return strconv.Itoa(n)
}

// WMT20Sizes is the WMT20 paper's Table 1 for our text.
func WMT20Sizes(name string, parent, child experiment.Corpus, english experiment.Mono) experiment.View {
	return view{[]experiment.Stage{parent, child, english}, func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: "Table 1: the training text",
			Header:  []string{"Text", "Lines", "Paper", "Words (CS/IU)", "Paper", "Words (EN)", "Paper"},
			Caption: credit(lab, parent, child) + " Paper: Table 1 of Kocmi (2020). Words are what spaces separate."}
		add := func(label, key, other string, english []string) {
			paper := data.WMT20Table1()[key]
			table.Rows = append(table.Rows, []string{label, strconv.Itoa(len(english)), paper[0], other, paper[1], words(english), paper[2]})
		}
		for _, c := range []experiment.Corpus{parent, child} {
			text, err := lab.Text(c, experiment.Train)
			if err != nil {
				return nil, err
			}
			add(strings.ToUpper(c.Source+"-"+c.Target), c.Direction(), words(side(c, text, c.Language())), side(c, text, "en"))
		}
		lines, err := lab.Monolingual(english)
		add("Mono EN", "en", "", lines)
		return table, err
	}}
}

// LengthFilter is a table of what a limit on the words of both sides would keep of each corpus.
func LengthFilter(name string, least, most int, corpora ...experiment.Corpus) experiment.View {
	return view{stages(corpora), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: fmt.Sprintf("The filter of %d to %d words", least, most), Caption: credit(lab, corpora...),
			Header: []string{"Corpus", "Pairs", "Kept", "Share", "English words", "Kept"}}
		for _, c := range corpora {
			text, err := lab.Text(c, experiment.Train)
			if err != nil {
				return nil, err
			}
			kept := text.FilterLength(least, most)
			table.Rows = append(table.Rows, []string{c.Direction(), strconv.Itoa(len(text)), strconv.Itoa(len(kept)), percent(len(kept), len(text)),
				words(side(c, text, "en")), words(side(c, kept, "en"))})
		}
		return table, nil
	}}
}
