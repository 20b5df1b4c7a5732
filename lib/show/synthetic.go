package show

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// MonoSizes is a table of what the length filter keeps of monolingual texts.
func MonoSizes(monos ...experiment.Mono) experiment.View {
	return view{stages(monos), func(lab *experiment.Lab) (report.Item, error) {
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
	}}
}

// Synthetic shows the first n short pairs of a backtranslation.
func Synthetic(b experiment.Backtranslation, n int) experiment.View {
	return view{[]experiment.Stage{b}, func(lab *experiment.Lab) (report.Item, error) {
		pairs, err := lab.Synthetic(b)
		table := report.Table{Title: "Synthetic pairs", Header: []string{"Source, by the reverse model", "Target, by a person"}}
		for _, i := range short(pairs.Targets(), n) {
			table.Rows = append(table.Rows, []string{pairs[i].Source, pairs[i].Target})
		}
		return table, err
	}}
}

// filtering is a backtranslation's sources, and the authentic text from which its filters are made.
func filtering(lab *experiment.Lab, b experiment.Backtranslation) (sources []string, authentic corpus.Corpus, err error) {
	synthetic, err := lab.Synthetic(b)
	reverse, textErr := lab.Text(b.Model.Corpus.Authentic(), experiment.Train)
	return synthetic.Sources(), reverse.Reverse(), cmp.Or(err, textErr)
}

func matching(lines []string, drops func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !drops(line) })
}

// Filtered is a table of how much of a backtranslation each filter drops.
func Filtered(name string, b experiment.Backtranslation) experiment.View {
	return view{[]experiment.Stage{b}, func(lab *experiment.Lab) (report.Item, error) {
		sources, authentic, err := filtering(lab, b)
		filters := experiment.Filters(authentic)
		either := experiment.Filter{Name: "either", Drops: func(line string) bool {
			return slices.ContainsFunc(filters, func(f experiment.Filter) bool { return f.Drops(line) })
		}}
		table := report.Table{Name: name, Title: "What the filters drop", Header: []string{"Filter", "Synthetic lines", "Share", "Share of authentic lines"},
			Caption: fmt.Sprintf("Scale %s, seed %d. Of %d synthetic lines. Authentic lines are never dropped: the last column shows "+
				"how often a filter would be wrong about a person's text.", lab.Scale.Name, lab.Seed, len(sources))}
		for _, f := range slices.Concat(filters, []experiment.Filter{either}) {
			n := len(matching(sources, f.Drops))
			table.Rows = append(table.Rows, []string{f.Name, strconv.Itoa(n), percent(n, len(sources)),
				percent(len(matching(authentic.Sources(), f.Drops)), len(authentic))})
		}
		return table, err
	}}
}

// Dropped shows the first n short synthetic sources that each filter drops. It quotes no monolingual text.
func Dropped(b experiment.Backtranslation, n int) experiment.View {
	return view{[]experiment.Stage{b}, func(lab *experiment.Lab) (report.Item, error) {
		sources, authentic, err := filtering(lab, b)
		table := report.Table{Title: "Some dropped lines", Header: []string{"Filter", "The reverse model's output"}}
		for _, f := range experiment.Filters(authentic) {
			dropped := matching(sources, func(line string) bool { return len([]rune(line)) <= 80 && f.Drops(line) })
			for _, line := range dropped[:min(n, len(dropped))] {
				table.Rows = append(table.Rows, []string{f.Name, line})
			}
		}
		return table, err
	}}
}
