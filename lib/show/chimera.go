package show

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/chimera"
	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// readable drops the marks that say where a token had no space.
func readable(tokens ...string) []string {
	out := make([]string, len(tokens))
	for i, token := range tokens {
		out[i] = chimera.Detokenise([]string{token}, "")
	}
	return out
}

// Alignment is a picture of the links in the first authentic pair that is short and changes the order of its words.
func Alignment(name string, c experiment.Chimera) experiment.View {
	return view{needs(c), func(lab *experiment.Lab) (report.Item, error) {
		pairs, err := c.Alignment(lab)
		if err != nil || len(pairs) == 0 {
			return nil, cmp.Or(err, errors.New("no pair was aligned"))
		}
		a := pairs[max(0, slices.IndexFunc(pairs, func(a chimera.Aligned) bool {
			crosses := func(k chimera.Link) bool {
				return slices.ContainsFunc(a.Links, func(l chimera.Link) bool { return k.Source < l.Source && k.Target > l.Target })
			}
			return len(a.Target) >= 8 && len(a.Source) <= 13 && slices.ContainsFunc(a.Links, crosses)
		}))]
		plot := report.HeatMap{XLabel: "Source", YLabel: "Target", Columns: readable(a.Source...), Rows: readable(a.Target...)}
		for range a.Target {
			plot.Values = append(plot.Values, make([]float64, len(a.Source)))
		}
		for _, l := range a.Links {
			plot.Values[l.Target][l.Source] = 1
		}
		return figure(name, "Word alignment, "+c.Corpus.Direction(), plot), nil
	}}
}

// Phrases shows each table's n most frequent translations of the dev set's commonest phrase of three words.
func Phrases(name string, c experiment.Chimera, n int) experiment.View {
	return view{needs(c), func(lab *experiment.Lab) (report.Item, error) {
		tables, err := c.PhraseTables(lab)
		dev, devErr := lab.Text(c.Authentic(), experiment.Dev)
		source := evaluate.CommonestTrigram(dev.Sources())
		if source == "" {
			return nil, cmp.Or(err, devErr, errors.New("no dev sentence has three words in a row"))
		}
		table := report.Table{Name: name, Title: "Translations of “" + source + "”", Header: []string{"Table", "Target", "p(s|t)", "lex(s|t)", "p(t|s)", "lex(t|s)"},
			Caption: credit(lab, c.Corpus) + " s is the source and t the target. p is a relative frequency, and lex its estimate word by word."}
		for i, t := range tables {
			for _, e := range t[source][:min(n, len(t[source]))] {
				row := []string{c.TableNames()[i], chimera.Detokenise(strings.Fields(e.Target), "")}
				for _, p := range e.Scores {
					row = append(row, fmt.Sprintf("%.4f", p))
				}
				table.Rows = append(table.Rows, row)
			}
		}
		return table, cmp.Or(err, devErr)
	}}.atLeastOne(n, "translation")
}

// Tuning plots the dev BLEU of each iteration of MERT.
func Tuning(name string, systems ...experiment.Chimera) experiment.View {
	return view{needs(systems...), func(lab *experiment.Lab) (report.Item, error) {
		plot := report.Curves{XLabel: "Iteration (0 has the starting weights)", YLabel: "Dev BLEU (cased)"}
		for _, c := range systems {
			tuned, err := c.Tuned(lab)
			if err != nil {
				return nil, err
			}
			series := report.Series{Label: strings.Join(c.TableNames(), ", "), Y: tuned.Iterations}
			for iteration := range tuned.Iterations {
				series.X = append(series.X, float64(iteration))
			}
			plot.Series = append(plot.Series, series)
		}
		return figure(name, "Minimum error rate training, by the tables in use", plot), nil
	}}.atLeastOne(len(systems), "system")
}

// Weights is a table of how far MERT trusts each phrase table, and of how much of the dev translation each supplies.
func Weights(name string, c experiment.Chimera) experiment.View {
	return view{needs(c.On(experiment.Dev)), func(lab *experiment.Lab) (report.Item, error) {
		tuned, err := c.Tuned(lab)
		words, total, wordsErr := evaluate.Supplied(lab, c)
		if err = cmp.Or(err, wordsErr); err != nil {
			return nil, err
		}
		w := tuned.Weights
		table := report.Table{Name: name, Title: "The weights of the tables", Header: []string{"Table", "p(s|t)", "lex(s|t)", "p(t|s)", "lex(t|s)", "Each phrase", "Words supplied"},
			Caption: fmt.Sprintf("Scale %s, seed %d. The first four weights multiply the logarithm of a probability, so a higher one makes unlikely phrases cost more. "+
				"The fifth is added for each phrase that is taken from the table. "+
				"The other weights: language model %.3f, word penalty %.3f, distortion %.3f. MERT took dev BLEU from %.2f to %.2f.",
				lab.Scale.Name, lab.Seed, w[chimera.LanguageModel], w[chimera.WordPenalty], w[chimera.Distortion],
				tuned.Iterations[0], slices.Max(tuned.Iterations))}
		for i, name := range c.TableNames() {
			row := []string{name}
			for _, x := range w.OfTable(i) {
				row = append(row, fmt.Sprintf("%.3f", x))
			}
			table.Rows = append(table.Rows, append(row, percent(words[i], total)))
		}
		return table, nil
	}}
}
