package show

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Scores is a table of BLEU with intervals and significance, beside a paper's numbers for the same labels.
// Give an empty data.Table where there are none.
func Scores(name, title string, paper data.Table, rows ...Row) experiment.View {
	return view{needs(rows...), func(lab *experiment.Lab) (report.Item, error) {
		table := report.ScoreTable{Name: name, Title: title}
		var notes scoreNotes
		var metric unit
		for _, row := range rows {
			loaded, err := row.load(lab)
			if err != nil {
				return nil, err
			}
			scores, err := loaded.Scores(row.chained)
			pairs, pairsErr := evaluate.TrainedPairs(lab, row.First().Of.By)
			if err = cmp.Or(err, pairsErr, notes.add(lab, row, loaded, pairs), metric.add(row.Label, loaded.Metric)); err != nil {
				return nil, err
			}
			label := row.Label
			if row.counted && pairs >= 0 {
				label = message.NewPrinter(language.English).Sprintf("%d pairs", pairs)
			}
			for i, s := range scores {
				c := report.ScoreCell{BLEU: s.BLEU, ChrF: s.ChrF, P: s.P, Significant: s.P < evaluate.Level}
				c.Low, c.High = s.Interval()
				c.Row, c.Column = row.papersLabels(paper, row.Systems[i])
				if ourRow, ourColumn := oriented(paper, label, row.Systems[i].Name); ourRow != c.Row || ourColumn != c.Column {
					c.OurRow, c.OurColumn = ourRow, ourColumn
				}
				c.Paper = paper.Score(c.Row, c.Column)
				table.Cells = append(table.Cells, c)
			}
		}
		table.ByChrF, table.Caption = metric != "BLEU", notes.caption(lab, paper, rows, metric)
		return table, nil
	}}.atLeastOne(len(rows), "row")
}

// scoreNotes are what a caption says of a table's rows.
type scoreNotes struct{ corpora, parts, chains, sizes, beams, signatures, caveats []string }

func (n *scoreNotes) add(lab *experiment.Lab, row Row, loaded evaluate.Row, pairs int) error {
	for _, s := range row.Systems {
		if o, used := s.Of.Search(lab); used {
			n.beams = appendNew(n.beams, strconv.Itoa(o.Beam))
		}
		for _, c := range s.Of.By.TrainedOn() {
			entry, _ := c.Entry(lab) // the system could not have been trained with an error here
			n.corpora = appendNew(n.corpora, entry.Title)
		}
		if plan, _ := lab.Plan(s.Of); hasImported(plan) {
			n.caveats = appendNew(n.caveats, importedCaveat)
		}
	}
	if row.method != nil {
		overridden, err := row.method.Check(lab)
		if err != nil {
			return err
		}
		for _, r := range overridden {
			n.caveats = appendNew(n.caveats, fmt.Sprintf("Forced past a check, so these scores may mean little: %s: %s.", r.File, r.Cause))
		}
	}
	if n.parts = appendNew(n.parts, string(row.First().Of.Part)); row.chained {
		n.chains = append(n.chains, row.Label)
	}
	n.sizes = append(n.sizes, fmt.Sprintf("%s %s / %d", row.Label, strings.Replace(strconv.Itoa(pairs), "-1", "unknown", 1), len(loaded.Text)))
	n.signatures = append(n.signatures, loaded.Metric.Signature())
	return nil
}

const importedCaveat = "The parent was trained elsewhere: if it has seen these sentences, the scores are too high."

func hasImported(plan *experiment.Plan) bool {
	for _, s := range plan.Stages {
		if m, ok := s.(experiment.Model); ok && !m.Trains() {
			return true
		}
	}
	return false
}

func (n scoreNotes) caption(lab *experiment.Lab, paper data.Table, rows []Row, metric unit) string {
	beam, against := "", "the first system"
	if n.beams != nil {
		beam = ", beam " + strings.Join(n.beams, ", ")
	}
	if len(n.chains) == len(rows) {
		against = "the system before it"
	} else if n.chains != nil {
		against += " (in " + strings.Join(n.chains, " and ") + ", the system before it)"
	}
	sentences := []string{fmt.Sprintf("Scale %s, seed %d%s. Corpus: %s. Authentic training pairs / %s sentences: %s. "+
		"‡: better than %s at p < %g, by %d paired resamples, which also give the 95%% interval.",
		lab.Scale.Name, lab.Seed, beam, cmp.Or(strings.Join(n.corpora, "; "), "unknown"), strings.Join(n.parts, " or "),
		strings.Join(n.sizes, "; "), against, evaluate.Level, score.Resamples)}
	if metric != "BLEU" {
		sentences = append(sentences, fmt.Sprintf("The interval and p are those of %s.", metric))
	}
	if paper.Source != "" {
		sentences = append(sentences, "Paper: "+paper.Source+", with far more data; only the direction of an effect is comparable.")
	}
	signatures := slices.Compact(slices.Clone(n.signatures))
	if len(signatures) > 1 {
		signatures = nil
		for i, row := range rows {
			signatures = append(signatures, row.Label+": "+n.signatures[i])
		}
	}
	return strings.Join(slices.Concat(sentences, n.caveats, signatures), " ")
}
