package show

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// A Study is a row whose systems are each trained from several seeds, parents included.
type Study struct {
	Row
	Seeds int
}

// Over repeats a row over some seeds. Declare it at the top level, so that the command finds all its stages.
func (r Row) Over(seeds int) Study { return Study{r, seeds} }

// Needs returns every seed's translations.
func (s Study) Needs() (stages []experiment.Stage) {
	for seed := range s.Seeds {
		for _, system := range s.Systems {
			stages = append(stages, system.reseeded(uint64(seed)).Of)
		}
	}
	return stages
}

// measure returns one system's score for each seed, and its lead over the first system of that seed.
func (s Study) measure(lab *experiment.Lab, system System) (scores, gains []score.Sampled, err error) {
	for seed := range uint64(s.Seeds) {
		gain, _, own, err := Side("", s.First().reseeded(seed), system.reseeded(seed)).gain(lab)
		if err != nil {
			return nil, nil, err
		}
		scores, gains = append(scores, own), append(gains, gain)
	}
	return scores, gains, nil
}

func seedsCaption(lab *experiment.Lab, seeds int) string {
	if seeds == 1 {
		return fmt.Sprintf("Scale %s, seed %d. A gain holds if it is %s", lab.Scale.Name, lab.Seed, oneSeedRule)
	}
	return fmt.Sprintf("Scale %s, seeds %d to %d, which set the first weights, the batches and the dropout of every model. "+
		"A gain holds if it is above 0 for every seed, and its mean is in over 95%% of %d paired resamples.",
		lab.Scale.Name, lab.Seed, lab.Seed+uint64(seeds)-1, score.Resamples)
}

// Seeds trains each row's first and last system from n seeds, parents included, and tests the last's gain.
func Seeds(name string, n int, rows ...Row) experiment.View {
	var studies []Study
	for _, r := range rows {
		studies = append(studies, Side(r.Label, r.First(), r.Last()).Over(n))
	}
	return view{needs(studies), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: fmt.Sprintf("BLEU over %d seeds", n), Caption: seedsCaption(lab, n),
			Header: []string{"", "", "Mean", "Range", "95% interval of the mean", "Verdict"}}
		for _, s := range studies {
			first, _, err := s.measure(lab, s.First())
			last, gains, lastErr := s.measure(lab, s.Last())
			if err = cmp.Or(err, lastErr); err != nil {
				return nil, err
			}
			line := func(label, system string, seeds []score.Sampled, verdict string) []string {
				return []string{label, system, twoPlaces(mean(seeds).Value), span(extremes(seeds)), span(mean(seeds).Interval()), verdict}
			}
			table.Rows = append(table.Rows, line(fmt.Sprintf("%s, %s set", s.Label, s.First().Of.Part), s.First().Name, first, ""),
				line("", s.Last().Name, last, ""), line("", "Gain", gains, verdict(gains...)))
		}
		return table, nil
	}}
}

// Variants is a table that tests each of a study's systems against the first.
func Variants(name string, s Study) experiment.View {
	return view{s.Needs(), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: s.Label, Caption: fmt.Sprintf("On the %s set. %s", s.First().Of.Part, seedsCaption(lab, s.Seeds)),
			Header: []string{"", "Mean BLEU", "Range", "Gain", "95% interval", "Verdict"}}
		for i, system := range s.Systems {
			scores, gains, err := s.measure(lab, system)
			if err != nil {
				return nil, err
			}
			row := []string{system.Name, twoPlaces(mean(scores).Value), span(extremes(scores)), "", "", ""}
			if i > 0 {
				row[3], row[4] = twoPlaces(mean(gains).Value), span(mean(gains).Interval())
				row[5] = map[string]string{holds: "better", fails: "worse", unclear: unclear}[verdict(gains...)]
			}
			table.Rows = append(table.Rows, row)
		}
		if s.Seeds == 1 { // which has no mean and no range
			table.Header = slices.Replace(table.Header, 1, 3, "BLEU")
			for i, row := range table.Rows {
				table.Rows[i] = slices.Delete(row, 2, 3)
			}
		}
		return table, nil
	}}
}

// VariantEffects plots the mean gain of each study's systems over its first.
func VariantEffects(name, title string, studies ...Study) experiment.View {
	return view{needs(studies), func(lab *experiment.Lab) (report.Item, error) {
		plot := report.Intervals{Label: "BLEU gain", Series: []report.Effects{{Label: "mean gain, with 95% interval"}}}
		for _, s := range studies {
			for _, system := range s.Systems[1:] {
				_, gains, err := s.measure(lab, system)
				if err != nil {
					return nil, err
				}
				low, high := mean(gains).Interval()
				e := &plot.Series[0]
				plot.Rows, e.Value, e.Low, e.High = append(plot.Rows, system.Name), append(e.Value, mean(gains).Value), append(e.Low, low), append(e.High, high)
			}
		}
		return figure(name, title, plot), nil
	}}
}
