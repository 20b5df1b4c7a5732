package show

import (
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
		own := map[string]int{} // how often the child has each English side
		if err := side(lab, child, experiment.Train, "en").Each(func(line string) { own[corpus.Normalise(line)]++ }); err != nil {
			return nil, err
		}
		var childPairs int
		for i, c := range corpora {
			pairs, shared, met := 0, 0, map[string]bool{"": true}
			err := side(lab, c, experiment.Train, "en").Each(func(line string) {
				pairs++
				if line = corpus.Normalise(line); own[line] > 0 && !met[line] {
					shared, met[line] = shared+own[line], true
				}
			})
			if err != nil {
				return nil, err
			}
			seen := percent(shared, childPairs)
			if i == 0 {
				seen, childPairs = "", pairs
			}
			table.Rows = append(table.Rows, []string{c.Direction(), data.WMT18Table1()[c.Direction()], strconv.Itoa(pairs), seen})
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

// sideOf picks the side of c's pairs that is in the given language.
func sideOf(c experiment.Corpus, language string) func(corpus.Pair) string {
	if c.Source == language {
		return corpus.SourceOf
	}
	return corpus.TargetOf
}

func side(lab *experiment.Lab, c experiment.Corpus, part experiment.Part, language string) corpus.Stream[string] {
	return corpus.Map(lab.Stream(c, part), sideOf(c, language))
}

// A size counts some text.
type size struct{ lines, words int }

func (s *size) add(line string) { s.lines, s.words = s.lines+1, s.words+corpus.CountWords(line) }

// WMT20Sizes is the WMT20 paper's Table 1 for our text.
func WMT20Sizes(name string, parent, child experiment.Corpus, english experiment.Mono) experiment.View {
	return view{[]experiment.Stage{parent, child, english}, func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: "Table 1: the training text",
			Header:  []string{"Text", "Lines", "Paper", "Words (CS/IU)", "Paper", "Words (EN)", "Paper"},
			Caption: credit(lab, parent, child) + " Paper: Table 1 of Kocmi (2020). Words are what spaces separate."}
		add := func(label, key, other string, english size) {
			paper := data.WMT20Table1()[key]
			table.Rows = append(table.Rows, []string{label, strconv.Itoa(english.lines), paper[0], other, paper[1], strconv.Itoa(english.words), paper[2]})
		}
		for _, c := range []experiment.Corpus{parent, child} {
			var other, english size
			err := lab.Stream(c, experiment.Train).Each(func(p corpus.Pair) {
				other.add(sideOf(c, c.Language())(p))
				english.add(sideOf(c, "en")(p))
			})
			if err != nil {
				return nil, err
			}
			add(strings.ToUpper(c.Source+"-"+c.Target), c.Direction(), strconv.Itoa(other.words), english)
		}
		var mono size
		err := lab.StreamMono(english).Each(mono.add)
		add("Mono EN", "en", "", mono)
		return table, err
	}}
}

// LengthFilter is a table of what a limit on the words of both sides would keep of each corpus.
func LengthFilter(name string, least, most int, corpora ...experiment.Corpus) experiment.View {
	return view{stages(corpora), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: fmt.Sprintf("The filter of %d to %d words", least, most), Caption: credit(lab, corpora...),
			Header: []string{"Corpus", "Pairs", "Kept", "Share", "English words", "Kept"}}
		for _, c := range corpora {
			var all, kept size
			err := lab.Stream(c, experiment.Train).Each(func(p corpus.Pair) {
				english := sideOf(c, "en")(p)
				if all.add(english); corpus.HasWords(p.Source, least, most) && corpus.HasWords(p.Target, least, most) {
					kept.add(english)
				}
			})
			if err != nil {
				return nil, err
			}
			table.Rows = append(table.Rows, []string{c.Direction(), strconv.Itoa(all.lines), strconv.Itoa(kept.lines), percent(kept.lines, all.lines),
				strconv.Itoa(all.words), strconv.Itoa(kept.words)})
		}
		return table, nil
	}}
}
