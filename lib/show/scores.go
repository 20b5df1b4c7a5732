package show

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// Scores is a table of BLEU with intervals and significance, beside a paper's numbers for the same labels.
// Give an empty data.Table where there are none.
func Scores(name, title string, paper data.Table, rows ...Row) experiment.View {
	return view{needs(rows...), func(lab *experiment.Lab) (report.Item, error) {
		if len(rows) == 0 {
			return nil, errors.New("a table of scores needs at least one row")
		}
		table := report.ScoreTable{Name: name, Title: title}
		var notes scoreNotes
		for n, row := range rows {
			loaded, err := row.load(lab)
			if err != nil {
				return nil, err
			}
			scores, err := loaded.Scores(row.chained)
			if err = cmp.Or(err, notes.add(lab, row, loaded)); err != nil {
				return nil, err
			}
			if n > 0 && table.ByChrF != (loaded.Metric.Name() != "BLEU") {
				return nil, fmt.Errorf("the rows %q and %q are judged by BLEU and by chrF; give them a table each, or one metric with By", rows[0].Label, row.Label)
			}
			table.ByChrF = loaded.Metric.Name() != "BLEU"
			for i, s := range scores {
				c := report.ScoreCell{Row: row.Label, Column: row.Systems[i].Name, BLEU: s.BLEU, ChrF: s.ChrF, P: s.P, Significant: s.P < evaluate.Level}
				if c.Low, c.High = s.Interval(); paper.SystemsInRows {
					c.Row, c.Column = c.Column, c.Row
				}
				c.Paper = paper.Score(c.Row, c.Column)
				table.Cells = append(table.Cells, c)
			}
		}
		table.Caption = notes.caption(lab, paper, rows, table.ByChrF)
		return table, nil
	}}
}

// scoreNotes are what a caption says of a table's rows.
type scoreNotes struct{ corpora, sizes, beams, signatures, caveats []string }

func (n *scoreNotes) add(lab *experiment.Lab, row Row, loaded evaluate.Row) error {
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
	pairs, err := evaluate.TrainedPairs(lab, row.First().Of.By)
	n.sizes = append(n.sizes, fmt.Sprintf("%s %s / %d", row.Label, strings.Replace(strconv.Itoa(pairs), "-1", "unknown", 1), len(loaded.Text)))
	n.signatures = append(n.signatures, loaded.Metric.Signature())
	return err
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

func (n scoreNotes) caption(lab *experiment.Lab, paper data.Table, rows []Row, byChrF bool) string {
	beam, against := "", "the first system"
	if n.beams != nil {
		beam = ", beam " + strings.Join(n.beams, ", ")
	}
	if rows[0].chained {
		against = "the system before it"
	}
	sentences := []string{fmt.Sprintf("Scale %s, seed %d%s. Corpus: %s. Authentic training pairs / %s sentences: %s. "+
		"‡: better than %s at p < %g, by %d paired resamples, which also give the 95%% interval.",
		lab.Scale.Name, lab.Seed, beam, cmp.Or(strings.Join(n.corpora, "; "), "unknown"), rows[0].First().Of.Part,
		strings.Join(n.sizes, "; "), against, evaluate.Level, score.Resamples)}
	if byChrF {
		sentences = append(sentences, "The interval and p are those of chrF, which judges a target language without spaces.")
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
