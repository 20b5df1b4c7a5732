package show

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/inspect"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Check is Findings, but fails if a user's files have a mistake that makes them unfit for training, unless they have Force.
func Check(c experiment.Corpus) experiment.View {
	findings := Findings(c)
	return view{findings.Needs, func(lab *experiment.Lab) (report.Item, error) {
		table, err := findings.Render(lab)
		if err != nil || c.Files == nil || c.Files.Force {
			return table, err
		}
		refusals, err := experiment.Refusals(lab, experiment.Corpus{}, c)
		return table, cmp.Or(err, experiment.Refuse(refusals))
	}}
}

// Findings is a table of the faults in a user's training files, of what they share with any dev and test sets, and of
// a sample from each file. For a scale's corpus it looks at the first 100,000 pairs.
func Findings(c experiment.Corpus) experiment.View {
	table := findings{Title: "The " + c.Direction() + " corpus", Header: []string{"Check", "Found", "Where"}}
	if c.Files == nil {
		return view{needs(c), func(lab *experiment.Lab) (report.Item, error) {
			pairs, err := sampleOf(lab.Stream(c, experiment.Train))
			rows := make([]corpus.Row, len(pairs))
			for i, p := range pairs {
				rows[i] = corpus.Row{Pair: p, Line: i + 1}
			}
			r, inspectErr := inspect.Pairs(lab.Context(), c.String(), corpus.StreamOf(rows), nil)
			table := table
			table.report(r)
			return report.Table(table), cmp.Or(err, inspectErr)
		}}
	}
	return view{nothing, func(lab *experiment.Lab) (report.Item, error) {
		train, err := c.Files.Read(lab, experiment.Train)
		dev, devErr := c.Files.Read(lab, experiment.Dev)
		test, testErr := c.Files.Read(lab, experiment.Test)
		table := table
		for _, r := range train {
			if len(train) > 1 {
				table.add("File", r.Name, "")
			}
			table.report(r.Report)
			for i, set := range slices.Concat(dev, test) {
				leaks, leaksErr := evaluate.Leaks(r.Rows(), set.Rows())
				table.count("Share a sentence with "+setName(i, dev, test), leaks)
				err = cmp.Or(err, leaksErr)
			}
		}
		for i, set := range slices.Concat(dev, test) {
			if set.Usable < set.Pairs {
				table.count("Left out of "+setName(i, dev, test), unusable(set.Report))
			}
			table.sample(" of "+setName(i, dev, test), set.Sample)
		}
		return report.Table(table), cmp.Or(err, devErr, testErr)
	}}
}

// unusable joins the findings for which a pair is dropped.
func unusable(r inspect.Report) inspect.Finding {
	lines := slices.Sorted(slices.Values(slices.Concat(r.Empty.Lines, r.Placeholder.Lines, r.Overlong.Lines)))
	return inspect.Finding{Count: r.Pairs - r.Usable, Lines: lines[:min(len(lines), 3)]}
}

func setName(i int, dev, test []*experiment.Reading) string {
	switch {
	case i < len(dev):
		return "the dev set"
	case len(test) == 1:
		return "the test set"
	}
	return fmt.Sprint("test set ", i-len(dev)+1)
}

// MonoSamples is a table of a line from each of a user's monolingual files.
func MonoSamples(m experiment.Mono) experiment.View {
	return view{nothing, func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Title: "The monolingual text", Header: []string{"File", "Lines", "Script", "Sample"}}
		readings, err := m.Read(lab)
		for _, r := range readings {
			table.Rows = append(table.Rows, []string{r.Name, strconv.Itoa(r.Lines), scripts(r.Side), r.Sample})
		}
		return table, err
	}}
}

type findings report.Table

func (t *findings) add(check, found, where string) {
	t.Rows = append(t.Rows, []string{check, found, where})
}

func (t *findings) count(check string, f inspect.Finding) {
	where := ""
	if f.Count > 0 {
		where = "line " + strings.ReplaceAll(strings.Trim(fmt.Sprint(f.Lines), "[]"), " ", ", ")
	}
	if f.Count > len(f.Lines) {
		where += ", …"
	}
	t.add(check, strconv.Itoa(f.Count), where)
}

func (t *findings) sample(of string, row corpus.Row) {
	t.add("A source"+of, row.Source, fmt.Sprint("line ", row.Line))
	t.add("Its target", row.Target, "")
}

func (t *findings) report(r inspect.Report) {
	t.add("Pairs", strconv.Itoa(r.Pairs), "")
	t.count("Empty on either side", r.Empty)
	if r.Placeholder.Count > 0 {
		t.count("Placeholders, such as "+r.Placeholders[0], r.Placeholder)
	}
	if r.Overlong.Count > 0 {
		t.count("Too long to be a sentence", r.Overlong)
	}
	t.count("Duplicates", r.Duplicate)
	t.count("Untranslated", r.Untranslated)
	t.add("Median length ratio, target to source", twoPlaces(r.Ratio), "")
	t.count("Over 3 times off that ratio", r.OddRatio)
	t.add("Source script", scripts(r.Source), "")
	t.add("Target script", scripts(r.Target), "")
	where := ""
	if len(r.Alignment.Shifts) > 0 {
		where = r.Alignment.Shifts[0].String()
	}
	t.add("Alignment", r.Alignment.String(), where)
	t.sample("", r.Sample)
}

func scripts(side inspect.Side) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(side.Scripts)) {
		if side.Scripts[name] >= 0.005 {
			parts = append(parts, fmt.Sprintf("%s %.0f%%", strings.ReplaceAll(name, "_", " "), 100*side.Scripts[name]))
		}
	}
	if side.Unspaced {
		parts = append(parts, "without spaces")
	}
	return strings.Join(parts, ", ")
}
