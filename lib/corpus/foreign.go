package corpus

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// A ScriptFilter knows which letters belong in a language, from its authentic text.
//
// Any script with 1% of the letters belongs. Many orthographies also borrow from another script, as Mooré does
// Greek iota, and most texts quote names. So runs of other letters are allowed too, the commonest first, until
// 99% of the authentic lines pass. Allowing runs and not letters keeps "CBC" in Inuktitut from admitting English.
type ScriptFilter struct {
	scripts []*unicode.RangeTable
	allowed map[string]bool
}

// ScriptsIn learns the filter for the language of lines, in two passes.
func ScriptsIn(lines Stream[string]) (ScriptFilter, error) {
	shares, err := countScripts(lines)
	if err != nil {
		return ScriptFilter{}, err
	}
	f := ScriptFilter{scripts: []*unicode.RangeTable{unicode.Common}}
	for name, share := range shares {
		if share >= 0.01 {
			f.scripts = append(f.scripts, unicode.Scripts[name])
		}
	}
	var failing [][]string // the runs of each line that has any
	total := 0
	err = lines.Each(func(line string) {
		total++
		if runs := f.otherRuns(line); len(runs) > 0 {
			failing = append(failing, runs)
		}
	})
	f.allowed = commonestRuns(failing, len(failing)-total/100)
	return f, err
}

// commonestRuns takes runs in order of frequency until at least n of the lines have no others.
func commonestRuns(lines [][]string, n int) map[string]bool {
	linesWith, left := map[string][]int{}, make([]int, len(lines))
	for i, runs := range lines {
		left[i] = len(runs)
		for _, run := range runs {
			linesWith[run] = append(linesWith[run], i)
		}
	}
	byFrequency := func(a, b string) int {
		return cmp.Or(cmp.Compare(len(linesWith[b]), len(linesWith[a])), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	}
	taken := map[string]bool{}
	for _, run := range slices.SortedFunc(maps.Keys(linesWith), byFrequency) {
		if n <= 0 {
			break
		}
		taken[run] = true
		for _, i := range linesWith[run] {
			if left[i]--; left[i] == 0 {
				n--
			}
		}
	}
	return taken
}

// otherRuns returns the distinct runs of letters outside the language's scripts. Case and doubling are folded,
// since a borrowed letter also starts sentences and spells long vowels.
func (f ScriptFilter) otherRuns(line string) []string {
	var runs []string
	for run := range strings.FieldsFuncSeq(line, func(r rune) bool { return !unicode.IsLetter(r) || unicode.In(r, f.scripts...) }) {
		runs = append(runs, string(slices.Compact([]rune(strings.ToLower(run)))))
	}
	slices.Sort(runs)
	return slices.Compact(runs)
}

// Foreign returns a test for lines with letters that do not belong. For Inuktitut's syllabics that is the paper's
// Latin filter, and it suits any other language.
func (f ScriptFilter) Foreign() func(line string) bool {
	return func(line string) bool {
		return slices.ContainsFunc(f.otherRuns(line), func(run string) bool { return !f.allowed[run] })
	}
}
