package show

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// level is the papers' significance level.
const level = 0.05

// Scores is a table of BLEU with intervals and significance, beside a paper's numbers for the same labels.
// Give an empty data.Table where there are none.
func Scores(name, title string, paper data.Table, rows ...Row) experiment.View {
	return view{needs(rows), func(lab *experiment.Lab) (report.Item, error) {
		table := report.ScoreTable{Name: name, Title: title}
		for _, row := range rows {
			cells, err := row.cells(lab)
			if err != nil {
				return nil, err
			}
			for i, c := range cells {
				table.ByChrF = lab.Metric(row.Systems[i].Of) == score.ChrF()
				if paper.SystemsInRows {
					c.Row, c.Column = c.Column, c.Row
				}
				c.Paper = paper.Score(c.Row, c.Column)
				table.Cells = append(table.Cells, c)
			}
		}
		var err error
		table.Caption, err = scoresCaption(lab, paper, rows)
		return table, err
	}}
}

func (r Row) cells(lab *experiment.Lab) ([]report.ScoreCell, error) {
	var cells []report.ScoreCell
	var against score.Sampled
	for i, s := range r.Systems {
		bleu, err := s.measure(lab)
		if err != nil {
			return nil, err
		}
		cell := report.ScoreCell{Row: r.Label, Column: s.Name, BLEU: bleu.Value, P: math.NaN()}
		if cell.Low, cell.High = bleu.Interval(); i > 0 {
			cell.P, _ = bleu.Minus(against).P()
			cell.Significant = cell.P < level
		}
		if i == 0 || r.chained {
			against = bleu
		}
		text, lines, err := s.load(lab)
		if err == nil {
			cell.ChrF, err = score.ChrF().Corpus(lines, text.Targets())
		}
		if err == nil && lab.Metric(s.Of) == score.ChrF() {
			cell.BLEU, err = score.BLEU(false).Corpus(lines, text.Targets())
		}
		if err != nil {
			return nil, err
		}
		cells = append(cells, cell)
	}
	return cells, nil
}

func scoresCaption(lab *experiment.Lab, paper data.Table, rows []Row) (string, error) {
	if len(rows) == 0 || len(rows[0].Systems) == 0 {
		return "", errors.New("a table of scores needs at least one system")
	}
	var texts, sizes, beams []string
	for _, row := range rows {
		for _, s := range row.Systems {
			if s.Of.Chimera == nil {
				beams = appendNew(beams, fmt.Sprint(lab.Search(s.Of).Beam))
			}
			for _, c := range s.Of.TrainedOn() {
				entry, err := lab.Entry(c)
				if err != nil {
					return "", err
				}
				texts = appendNew(texts, entry.Title)
			}
		}
		size, err := row.size(lab)
		if err != nil {
			return "", err
		}
		sizes = append(sizes, size)
	}
	beam, against := "", "the first system"
	if beams != nil {
		beam = ", beam " + strings.Join(beams, ", ")
	}
	if rows[0].chained {
		against = "the system before it"
	}
	caption := fmt.Sprintf("Scale %s, seed %d%s. Text: %s. Authentic training pairs / %s sentences: %s. "+
		"‡: better than %s at p < %g, by %d paired resamples, which also give the 95%% interval. ",
		lab.Scale.Name, lab.Seed, beam, strings.Join(texts, "; "), rows[0].First().Of.Part,
		strings.Join(sizes, "; "), against, level, score.Resamples)
	if lab.Metric(rows[0].First().Of) == score.ChrF() {
		caption += "The target language has no spaces, so BLEU means little, and the interval and p are those of chrF. "
	}
	if paper.Source != "" {
		caption += "Paper: " + paper.Source + ", with far more data; only the direction of an effect is comparable. "
	}
	return caption + lab.Metric(rows[0].First().Of).Signature(), nil
}

// size counts the pairs that the row's first system was trained on, and those that it was scored on.
func (r Row) size(lab *experiment.Lab) (string, error) {
	trained, err := lab.Record(r.First().Of.TrainedOn()[0].Authentic())
	if err != nil {
		return "", err
	}
	scored, _, err := r.First().load(lab)
	return fmt.Sprintf("%s %d / %d", r.Label, trained.Counts["train"], len(scored)), err
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
