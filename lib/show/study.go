package show

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// A Study is a row whose systems are each trained from several seeds, parents included.
type Study struct {
	Row
	Seeds int // 0 is the lab's number
}

// Over repeats a row over some seeds. Declare it at the top level, so that the command finds all its stages.
func (r Row) Over(seeds int) Study { return Study{r, seeds} }

// OverSeeds is Over with the lab's number of seeds: --seeds, $HEIRLOOM_SEEDS, or else the scale's.
func (r Row) OverSeeds() Study { return r.Over(0) }

// Needs returns every seed's translations.
func (s Study) Needs(lab *experiment.Lab) (stages []experiment.Stage) {
	for _, system := range s.Systems {
		stages = append(stages, evaluate.Value(system, s.Seeds).Needs(lab)...)
	}
	return stages
}

// measure returns one system's score, and its lead over the first system of the same seed.
func (s Study) measure(lab *experiment.Lab, system System) (score, gain evaluate.Effect, err error) {
	if gain, err = evaluate.Gain(system, s.First(), s.Seeds).Test(lab); err == nil {
		system.Metric = &gain.Metric
		score, err = evaluate.Value(system, s.Seeds).Test(lab)
	}
	return score, gain, err
}

// Seeds trains each row's first and last system from n seeds, or for 0 the lab's number, and tests the last's gain.
func Seeds(name string, n int, rows ...Row) experiment.View {
	var studies []Study
	for _, r := range rows {
		studies = append(studies, r.ends().Over(n))
	}
	return view{needs(studies...), func(lab *experiment.Lab) (report.Item, error) {
		n := evaluate.Seeds(lab, n)
		table := report.Table{Name: name, Caption: seedsCaption(lab, n), Header: []string{"", "", "Mean", "Range", "95% interval of the mean", "Verdict", "chrF"}}
		var metric unit
		for _, s := range studies {
			first, _, err := s.measure(lab, s.First())
			last, gain, lastErr := s.measure(lab, s.Last())
			if err = cmp.Or(err, lastErr, metric.add(s.Label, gain.Metric)); err != nil {
				return nil, err
			}
			line := func(label, system string, e evaluate.Effect, verdict evaluate.Verdict) []string {
				return []string{label, system, twoPlaces(e.Mean().Value), span(e.Range()), span(e.Mean().Interval()), string(verdict), twoPlaces(e.ChrF)}
			}
			table.Title = fmt.Sprintf("%s over %d seeds", gain.Metric.Name(), n)
			table.Rows = append(table.Rows, line(fmt.Sprintf("%s, %s set", s.Label, s.First().Of.Part), s.First().Name, first, ""),
				line("", s.Last().Name, last, ""), line("", "Gain", gain, gain.Verdict()))
		}
		return table, nil
	}}.atLeastOne(len(rows), "row")
}

// Variants is a table that tests each of a study's systems against the first.
func Variants(name string, s Study) experiment.View {
	return view{s.Needs, func(lab *experiment.Lab) (report.Item, error) {
		seeds := evaluate.Seeds(lab, s.Seeds)
		table := report.Table{Name: name, Title: s.Label, Caption: fmt.Sprintf("On the %s set. %s", s.First().Of.Part, seedsCaption(lab, seeds)),
			Header: []string{"", "", "Range", "Gain", "95% interval", "Verdict", "chrF gain"}}
		for i, system := range s.Systems {
			score, gain, err := s.measure(lab, system)
			if err != nil {
				return nil, err
			}
			row := []string{system.Name, twoPlaces(score.Mean().Value), span(score.Range()), "", "", "", ""}
			if table.Header[1] = gain.Metric.Name(); i > 0 {
				verdict := cmp.Or(map[evaluate.Verdict]string{evaluate.Holds: "better", evaluate.Fails: "worse"}[gain.Verdict()], string(gain.Verdict()))
				copy(row[3:], []string{twoPlaces(gain.Mean().Value), span(gain.Mean().Interval()), verdict, twoPlaces(gain.ChrF)})
			}
			table.Rows = append(table.Rows, row)
		}
		if seeds == 1 {
			dropColumn(&table, 2)
		} else {
			table.Header[1] = "Mean " + table.Header[1]
		}
		return table, nil
	}}.atLeastOne(len(s.Systems), "system")
}

func dropColumn(table *report.Table, column int) {
	table.Header = slices.Delete(table.Header, column, column+1)
	for i, row := range table.Rows {
		table.Rows[i] = slices.Delete(row, column, column+1)
	}
}

// VariantEffects plots the mean gain of each study's systems over its first.
func VariantEffects(name, title string, studies ...Study) experiment.View {
	return view{needs(studies...), func(lab *experiment.Lab) (report.Item, error) {
		plot := report.Intervals{Series: []report.Effects{{Label: "mean gain, with 95% interval"}}}
		var metric unit
		for _, s := range studies {
			if len(s.Systems) < 2 {
				return nil, fmt.Errorf("the row %q has no system to compare with its first", s.Label)
			}
			for _, system := range s.Systems[1:] {
				gain, err := evaluate.Gain(system, s.First(), s.Seeds).Test(lab)
				if err = cmp.Or(err, metric.add(s.Label, gain.Metric)); err != nil {
					return nil, err
				}
				plot.Label, plot.Rows = gain.Metric.Name()+" gain", append(plot.Rows, system.Name)
				addEffect(&plot.Series[0], gain)
			}
		}
		return figure(name, title, plot), nil
	}}.atLeastOne(len(studies), "study")
}

func addEffect(series *report.Effects, e evaluate.Effect) {
	low, high := e.Mean().Interval()
	series.Value, series.Low, series.High = append(series.Value, e.Mean().Value), append(series.Low, low), append(series.High, high)
}
