package show

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// MonoSizes is a table of what the length filter keeps of monolingual texts.
func MonoSizes(monos ...experiment.Mono) experiment.View {
	return view{needs(monos...), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Title: "Monolingual text", Header: []string{"Text", "Lines", "Words allowed", "Kept", "Share"}}
		for _, m := range monos {
			record, err := lab.Record(m)
			if err != nil {
				return nil, err
			}
			all, kept, allowed := record.Counts["unfiltered"], record.Counts["lines"], "any"
			if m.MaxWords > 0 {
				allowed = fmt.Sprintf("%d–%d", m.MinWords, m.MaxWords)
			}
			table.Rows = append(table.Rows, []string{m.String(), strconv.Itoa(all), allowed, strconv.Itoa(kept), percent(kept, all)})
		}
		return table, nil
	}}.atLeastOne(len(monos), "text")
}

// Synthetic shows the first n short pairs of a backtranslation.
func Synthetic(b experiment.Backtranslation, n int) experiment.View {
	return view{needs(b), func(lab *experiment.Lab) (report.Item, error) {
		pairs, err := sampleOf(b.Pairs(lab))
		table := report.Table{Title: "Synthetic pairs", Header: []string{"Source, by the reverse model", "Target, by a person"}}
		for _, i := range short(corpus.Corpus(pairs).Targets(), n) {
			table.Rows = append(table.Rows, []string{pairs[i].Source, pairs[i].Target})
		}
		return table, err
	}}.atLeastOne(n, "pair")
}

// sampleOf returns the start of a text, which is enough to find examples in.
func sampleOf[T any](text corpus.Stream[T]) ([]T, error) { return text.Slice(0, 100_000).Collect() }

// filtersOf returns the papers' filters for a backtranslation and then its own, with the authentic pairs of its direction.
func filtersOf(lab *experiment.Lab, b experiment.Backtranslation) ([]experiment.Filter, corpus.Stream[corpus.Pair], error) {
	authentic := corpus.Map(lab.Stream(b.Model.Corpus.Authentic(), experiment.Train), corpus.Pair.Reverse)
	filters, err := experiment.Filters(corpus.Map(authentic, corpus.SourceOf))
	return append(filters, b.OwnFilters()...), authentic, err
}

// Filtered is a table of how much of a backtranslation each filter drops.
func Filtered(name string, b experiment.Backtranslation) experiment.View {
	return view{needs(b), func(lab *experiment.Lab) (report.Item, error) {
		filters, pairs, err := filtersOf(lab, b)
		synthetic, syntheticErr := evaluate.Drops(b.Pairs(lab), filters)
		authentic, authenticErr := evaluate.Drops(pairs, filters)
		all := len(filters) + 1
		table := report.Table{Name: name, Title: "What the filters drop", Header: []string{"Filter", "Synthetic lines", "Share", "Share of authentic lines"},
			Caption: fmt.Sprintf("Scale %s, seed %d. Of %d synthetic lines. Authentic lines are never dropped: the last column shows "+
				"how often a filter would be wrong about a person's text.", lab.Scale.Name, lab.Seed, synthetic[all])}
		for i, f := range append(filters, experiment.Filter{Name: "any"}) {
			table.Rows = append(table.Rows, []string{f.Name, strconv.Itoa(synthetic[i]), percent(synthetic[i], synthetic[all]), percent(authentic[i], authentic[all])})
		}
		return table, cmp.Or(err, syntheticErr, authenticErr)
	}}
}

// Dropped shows the first n short synthetic sources that each filter drops. It quotes no monolingual text.
func Dropped(b experiment.Backtranslation, n int) experiment.View {
	return view{needs(b), func(lab *experiment.Lab) (report.Item, error) {
		filters, _, err := filtersOf(lab, b)
		pairs, pairsErr := sampleOf(b.Pairs(lab))
		table := report.Table{Title: "Some dropped lines", Header: []string{"Filter", "The reverse model's output"}}
		for _, f := range filters {
			dropped := slices.DeleteFunc(slices.Clone(pairs), func(p corpus.Pair) bool { return len([]rune(p.Source)) > 80 || !f.Drops(p) })
			for _, p := range dropped[:min(n, len(dropped))] {
				table.Rows = append(table.Rows, []string{f.Name, p.Source})
			}
		}
		return table, cmp.Or(err, pairsErr)
	}}.atLeastOne(n, "line")
}
