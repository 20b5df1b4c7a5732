package show

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Findings is a table of the faults in a user's training text, and of what it shares with any dev and test sets.
// The error tells of a misalignment that makes one of them unfit for use.
func Findings(title string, inputs map[experiment.Part]corpus.Input) (report.Table, error) {
	in := inputs[experiment.Train]
	f, usable := corpus.Inspect(in), in.Usable()
	table := report.Table{Title: title, Header: []string{"Check", "Found", "Where"}}
	add := func(check, found, where string) { table.Rows = append(table.Rows, []string{check, found, where}) }
	lines := func(check string, at []int) { add(check, strconv.Itoa(len(at)), firstLines(at)) }

	add("Pairs", strconv.Itoa(len(in.Pairs)), "")
	lines("Empty on either side", f.Empty)
	lines("Duplicates", f.Duplicate)
	lines("Untranslated", f.Untranslated)
	add("Median length ratio, target to source", twoPlaces(f.Ratio), "")
	lines("Over 3 times off that ratio", f.OddRatio)
	add("Source script", scripts(usable.Sources()), "")
	add("Target script", scripts(usable.Targets()), "")
	switch {
	case len(f.Shifts) > 0:
		add("Alignment", fmt.Sprintf("about %.0f%% is shifted", 100*f.Shifted), shift(f.Shifts[0]))
	case len(usable) < 40 || math.IsNaN(f.Correlation):
		add("Alignment", "too little to judge by", "")
	case f.Correlation < 0.3:
		add("Alignment", fmt.Sprintf("doubtful: the lengths hardly match (r = %.2f)", f.Correlation), "")
	default:
		add("Alignment", fmt.Sprintf("the lengths match (r = %.2f)", f.Correlation), "")
	}
	unfit := misalignment(in.Name, f)
	for _, part := range []experiment.Part{experiment.Dev, experiment.Test} {
		held, given := inputs[part]
		if !given {
			continue
		}
		var at []int
		set := corpus.SetOf(held.Usable())
		for i, p := range in.Pairs {
			if set.Shares(p) {
				at = append(at, in.Lines[i])
			}
		}
		lines("Share a sentence with the "+string(part)+" set", at)
		unfit = errors.Join(unfit, misalignment(held.Name, corpus.Inspect(held)))
	}
	return table, unfit
}

func misalignment(name string, f corpus.Findings) error {
	if !f.Misaligned() {
		return nil
	}
	return fmt.Errorf("%s is misaligned: %s; look for a line that is missing or split on one side near there", name, shift(f.Shifts[0]))
}

func firstLines(at []int) string {
	if len(at) == 0 {
		return ""
	}
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(at[:min(3, len(at))]), "[]"), " ", ", ")
	if len(at) > 3 {
		list += ", …"
	}
	return "line " + list
}

func shift(s corpus.Shift) string {
	direction := "down"
	if s.By < 0 {
		direction = "up"
	}
	return fmt.Sprintf("from about line %d, each translation lies %d further %s", s.From, max(s.By, -s.By), direction)
}

func scripts(lines []string) string {
	shares := corpus.ScriptsOf(lines)
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(shares)) {
		if shares[name] >= 0.005 {
			parts = append(parts, fmt.Sprintf("%s %.0f%%", strings.ReplaceAll(name, "_", " "), 100*shares[name]))
		}
	}
	if corpus.Unspaced(lines) {
		parts = append(parts, "without spaces")
	}
	return strings.Join(parts, ", ")
}

// Check is the Findings for a user's training text, or for the first 100,000 pairs of a scale's.
// It fails if any of a user's files are misaligned.
func Check(c experiment.Corpus) experiment.View {
	var needs []experiment.Stage
	if c.Files == nil {
		needs = append(needs, c)
	}
	return view{needs, func(lab *experiment.Lab) (report.Item, error) {
		inputs, err := lab.Inputs(c)
		if err != nil {
			return nil, err
		}
		if c.Files == nil {
			in := corpus.Input{Name: c.String()}
			if in.Pairs, err = sampleOf(lab.Stream(c, experiment.Train)); err != nil {
				return nil, err
			}
			for i := range in.Pairs {
				in.Lines = append(in.Lines, i+1)
			}
			inputs = map[experiment.Part]corpus.Input{experiment.Train: in}
		}
		return Findings("The "+c.Direction()+" training text", inputs)
	}}
}
