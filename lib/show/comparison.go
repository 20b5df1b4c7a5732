// Package show turns stages into tables, figures and verdicts. Each function returns a cheap description,
// which lab.Show computes and displays.
package show

import (
	"fmt"
	"math"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// level is the papers' significance level.
const level = 0.05

// A Comparison is one row of the WMT18 paper's Table 2: three systems on the child's dev or test set.
type Comparison struct {
	Baseline, Parent, Child experiment.Model
	Part                    experiment.Part
}

// Compare sets a child beside its baseline, and beside its parent with no training on the child's corpus.
func Compare(baseline, parent, child experiment.Model, part experiment.Part) Comparison {
	return Comparison{baseline, parent, child, part}
}

// columns are the paper's labels for the three systems, in the order of translations.
func columns() []string { return []string{"Baseline", "Only Parent", "Transfer"} }

func (c Comparison) translations() []experiment.Translation {
	on := c.Child.Corpus
	return []experiment.Translation{c.Baseline.Translate(on, c.Part), c.Parent.Translate(on, c.Part), c.Child.Translate(on, c.Part)}
}

// Needs returns the three translations.
func (c Comparison) Needs() []experiment.Stage { return stages(c.translations()) }

func (c Comparison) label() string {
	return c.Parent.Corpus.Direction() + " - " + c.Child.Corpus.Direction()
}

// outputs is a comparison's text: what was translated, what it should be, and what each system made of it.
type outputs struct {
	sources, references []string
	systems             [][]string
}

func (c Comparison) load(lab *experiment.Lab) (outputs, error) {
	text, err := lab.Text(c.Child.Corpus, c.Part)
	if err != nil {
		return outputs{}, err
	}
	o := outputs{sources: text.Sources(), references: text.Targets()}
	for _, t := range c.translations() {
		lines, err := lab.Lines(t)
		if err != nil {
			return outputs{}, err
		}
		o.systems = append(o.systems, lines)
	}
	return o, nil
}

// bleu is lowercased, as in the WMT18 paper.
func bleu() score.Metric { return score.BLEU(true) }

// Scores is a table of BLEU with intervals and significance, beside the paper's numbers. name names its files.
func Scores(name string, c Comparison) experiment.View {
	return view{c.Needs(), func(lab *experiment.Lab) (report.Item, error) {
		o, err := c.load(lab)
		if err != nil {
			return nil, err
		}
		estimates, err := bleu().Bootstrap(o.references, o.systems...)
		if err != nil {
			return nil, err
		}
		table := report.ScoreTable{Name: name, Title: fmt.Sprintf("Transfer against the baseline, on the %s set", c.Part)}
		for i, column := range columns() {
			e := estimates[i]
			cell := report.ScoreCell{Row: c.label(), Column: column, Paper: math.NaN(),
				BLEU: e.Score, Low: e.Low, High: e.High, P: e.P, Significant: e.P < level}
			if published, ok := data.WMT18Table2()[c.label()]; ok {
				cell.Paper = published[column]
			}
			if cell.ChrF, err = score.ChrF().Corpus(o.systems[i], o.references); err != nil {
				return nil, err
			}
			table.Cells = append(table.Cells, cell)
		}
		table.Caption, err = c.caption(lab, len(o.references))
		return table, err
	}}
}

func (c Comparison) caption(lab *experiment.Lab, sentences int) (string, error) {
	parent, err := lab.Record(c.Parent.Corpus)
	if err != nil {
		return "", err
	}
	child, err := lab.Record(c.Child.Corpus)
	return fmt.Sprintf("Scale %s, seed %d, beam %d. Text: %s; %d parent pairs, %d child pairs, %d %s sentences. "+
		"‡: better than the baseline at p < %g, by %d paired resamples, which also give the 95%% interval. "+
		"Paper: Table 2 of Kocmi et al. (2018), on news, with far more data; only the direction of an effect is comparable. "+
		"BLEU: %s",
		lab.Scale.Name, lab.Seed, lab.Scale.Search.Beam, catalog.Describe(lab.Scale.Corpora), parent.Counts["train"],
		child.Counts["train"], sentences, c.Part, level, score.Resamples, bleu().Signature()), err
}

// Verdicts tests the paper's two claims about a comparison. name names its files.
func Verdicts(name string, c Comparison) experiment.View {
	return view{c.Needs(), func(lab *experiment.Lab) (report.Item, error) {
		o, err := c.load(lab)
		if err != nil {
			return nil, err
		}
		table := report.Table{
			Name: name, Title: "The paper's claims", Header: []string{"Claim", "BLEU gain", "95% interval", "Verdict"},
			Caption: fmt.Sprintf("%s, %s set, scale %s, seed %d. The bootstrap allows for the choice of sentences, not of the seed.",
				c.label(), c.Part, lab.Scale.Name, lab.Seed),
		}
		baseline, parent, child := o.systems[0], o.systems[1], o.systems[2]
		for _, claim := range []struct {
			text          string
			worse, better []string
		}{
			{"Transfer beats the baseline", baseline, child},
			{"The parent alone is worse than the baseline", parent, baseline},
		} {
			e, err := bleu().Bootstrap(o.references, claim.worse, claim.better)
			if err != nil {
				return nil, err
			}
			table.Rows = append(table.Rows, []string{claim.text, fmt.Sprintf("%.2f", e[1].Score-e[0].Score),
				fmt.Sprintf("%.2f to %.2f", e[1].DeltaLow, e[1].DeltaHigh), verdict(e[1])})
		}
		return table, nil
	}}
}

// verdict judges the claim that a system is better than the first of its bootstrap.
func verdict(e score.Estimate) string {
	switch {
	case e.P < level:
		return "holds"
	case e.PWorse < level:
		return "does not hold"
	}
	return "not significant"
}
