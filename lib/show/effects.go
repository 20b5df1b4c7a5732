package show

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Effects plots each row's gain, from its first system to its last, beside the paper's.
func Effects(name, title string, paper data.Table, rows ...Row) experiment.View {
	return view{needs(rows...), func(lab *experiment.Lab) (report.Item, error) {
		var plot report.Intervals
		ours := report.Effects{Label: fmt.Sprintf("here (%s scale), with 95%% interval", lab.Scale.Name)}
		theirs := report.Effects{Label: "the paper"}
		var metric unit
		published := true
		for _, r := range rows {
			gain, err := evaluate.Gain(r.Last(), r.First(), 1).Test(lab)
			if err = cmp.Or(err, metric.add(r.Label, gain.Metric)); err != nil {
				return nil, err
			}
			plot.Label, plot.Rows = gain.Metric.Name()+" gain over the baseline", append(plot.Rows, r.Label)
			addEffect(&ours, gain)
			x := r.inPaper(paper, r.Last()) - r.inPaper(paper, r.First())
			theirs.Value, published = append(theirs.Value, x), published && !math.IsNaN(x)
		}
		if plot.Series = []report.Effects{ours}; published && metric == "BLEU" {
			plot.Series = append(plot.Series, theirs)
		}
		return figure(name, title, plot), nil
	}}.atLeastOne(len(rows), "row")
}

// inPaper is the paper's score for one of the row's systems, or NaN.
func (r Row) inPaper(paper data.Table, s System) float64 {
	return paper.Score(r.papersLabels(paper, s))
}

// BySize plots BLEU against the size of the training corpus, beside the paper's. Each row has a baseline, a
// child and any other systems, and the paper's size as its label or its InPaper, such as "50k".
func BySize(name, title string, paper data.Table, rows ...Row) experiment.View {
	return view{needs(rows...), func(lab *experiment.Lab) (report.Item, error) {
		panel := func(title, yLabel string) report.Curves {
			return report.Curves{Title: title, XLabel: "Child's training pairs", YLabel: yLabel, LogX: true,
				Series: []report.Series{{Label: "transfer", Style: childStyle}, {Label: "baseline", Style: baselineStyle}}}
		}
		ours, theirs := panel(fmt.Sprintf("Here (%s scale)", lab.Scale.Name), ""), panel("The paper (news)", "BLEU")
		var metric unit
		for _, r := range rows {
			if len(r.Systems) < 2 {
				r = r.ends()
			}
			row, err := r.load(lab)
			if err != nil {
				return nil, err
			}
			scores, err := row.Scores(false)
			pairs, pairsErr := evaluate.TrainedPairs(lab, r.Last().Of.By)
			if err = cmp.Or(err, pairsErr, metric.add(r.Label, row.Metric)); err != nil {
				return nil, err
			}
			if pairs < 0 {
				return nil, fmt.Errorf("the row %q ends in a system that was trained elsewhere, on pairs that cannot be counted", r.Label)
			}
			r.Systems, scores[0], scores[1] = slices.Concat(r.Systems[1:2], r.Systems[:1], r.Systems[2:]), scores[1], scores[0] // in the legend's order
			for i, bleu := range scores {
				if i == len(ours.Series) {
					ours.Series = append(ours.Series, report.Series{Label: r.Systems[i].Name, Style: firstSpareStyle + i - 2})
				}
				s := &ours.Series[i]
				low, high := bleu.Interval()
				s.X, s.Y = append(s.X, float64(pairs)), append(s.Y, bleu.Value)
				s.Low, s.High = append(s.Low, low), append(s.High, high)

				thousands, err := strconv.ParseFloat(strings.TrimSuffix(cmp.Or(r.papersLabel, r.Label), "k"), 64)
				if published := r.inPaper(paper, r.Systems[i]); i < len(theirs.Series) && err == nil && !math.IsNaN(published) {
					s = &theirs.Series[i]
					s.X, s.Y = append(s.X, 1000*thousands), append(s.Y, published)
				}
			}
		}
		if ours.YLabel = string(metric) + ", with 95% interval"; theirs.Series[0].X == nil {
			return figure(name, title, ours), nil
		}
		return figure(name, title, ours, theirs), nil
	}}.atLeastOne(len(rows), "row")
}
