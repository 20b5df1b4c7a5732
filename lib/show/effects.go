package show

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// Effects plots each row's gain, from its first system to its last, beside the paper's.
func Effects(name, title string, paper data.Table, rows ...Row) experiment.View {
	return view{needs(rows), func(lab *experiment.Lab) (report.Item, error) {
		plot := report.Intervals{Label: "BLEU gain over the baseline"}
		ours := report.Effects{Label: fmt.Sprintf("here (%s scale), with 95%% interval", lab.Scale.Name)}
		theirs := report.Effects{Label: "the paper"}
		published := true
		for _, r := range rows {
			gain, _, _, err := r.gain(lab)
			if err != nil {
				return nil, err
			}
			low, high := gain.Interval()
			plot.Rows = append(plot.Rows, r.Label)
			ours.Value, ours.Low, ours.High = append(ours.Value, gain.Value), append(ours.Low, low), append(ours.High, high)
			x := paper.Score(r.Label, r.Last().Name) - paper.Score(r.Label, r.First().Name)
			theirs.Value, published = append(theirs.Value, x), published && !math.IsNaN(x)
		}
		if plot.Series = []report.Effects{ours}; published {
			plot.Series = append(plot.Series, theirs)
		}
		return figure(name, title, plot), nil
	}}
}

// BySize plots BLEU against the size of the training corpus, beside the paper's. Each row has a baseline and a
// child, and the paper's size as its label, such as "50k".
func BySize(name, title string, paper data.Table, rows ...Row) experiment.View {
	return view{needs(rows), func(lab *experiment.Lab) (report.Item, error) {
		panel := func(title, yLabel string) report.Curves {
			return report.Curves{Title: title, XLabel: "Child's training pairs", YLabel: yLabel, LogX: true,
				Series: []report.Series{{Label: "transfer"}, {Label: "baseline"}}}
		}
		ours, theirs := panel(fmt.Sprintf("Here (%s scale)", lab.Scale.Name), "BLEU, with 95% interval"), panel("The paper (news)", "BLEU")
		for _, r := range rows {
			_, baseline, child, err := r.gain(lab)
			if err != nil {
				return nil, err
			}
			record, err := lab.Record(r.Last().Of.Model.Corpus)
			if err != nil {
				return nil, err
			}
			for i, bleu := range []score.Sampled{child, baseline} {
				s := &ours.Series[i]
				low, high := bleu.Interval()
				s.X, s.Y = append(s.X, float64(record.Counts["train"])), append(s.Y, bleu.Value)
				s.Low, s.High = append(s.Low, low), append(s.High, high)

				thousands, err := strconv.ParseFloat(strings.TrimSuffix(r.Label, "k"), 64)
				if published := paper.Score(r.Label, []System{r.Last(), r.First()}[i].Name); err == nil && !math.IsNaN(published) {
					s = &theirs.Series[i]
					s.X, s.Y = append(s.X, 1000*thousands), append(s.Y, published)
				}
			}
		}
		return figure(name, title, ours, theirs), nil
	}}
}
