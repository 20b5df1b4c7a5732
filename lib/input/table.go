package input

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A table is a file with several texts side by side: columns, keys, languages or an archive's members.
type table struct {
	file
	noun    string // what its format calls the columns
	columns []column
	notes   []string
	// unordered is set if the order of the columns does not tell the source: tools sort keys, languages and files by name.
	unordered bool

	rows    func(chosen []int) corpus.Stream[record] // with the chosen cells, in that order
	members []file                                   // in place of rows, for an archive
}

// A record is a row. Its cells are valid only until the next.
type record struct {
	line  int
	cells []string
}

type column struct {
	name, alias string // either may be asked for
	language    string
	example     string
	role        role
}

type role int

const (
	holdsNothing role = iota
	holdsIDs          // or scores, addresses or labels
	holdsText
)

// sampleRows, or sampleBytes if that is less, is how much of a file its layout is told from.
const sampleRows, sampleBytes = 1000, 1 << 20

var (
	idCell    = regexp.MustCompile(`^(\PL*|[!-~]*\d[!-~]*|https?://\S+|(\d ?)?\pL+\.? \d+:\d+)$`) // the last is a verse
	labelCell = regexp.MustCompile(`^[\w-]+$`)
)

// describe tells from a sample of its cells what a column holds.
func describe(name string, cells []string) column {
	c := column{name: name, language: languageOf(name)}
	if cells = slices.DeleteFunc(cells, isBlank); len(cells) == 0 {
		return c
	}
	c.example, c.role = cells[0], holdsText
	most := func(pattern *regexp.Regexp) bool {
		others := 0
		for i, cell := range cells {
			if (i > 0 || len(cells) < 4) && !pattern.MatchString(strings.TrimSpace(cell)) { // the first may be a header in any language
				others++
			}
		}
		return 20*others < len(cells)
	}
	if kinds := len(slices.Compact(slices.Sorted(slices.Values(cells)))); most(idCell) || most(labelCell) && 3*kinds <= len(cells) {
		c.role, c.language = holdsIDs, "" // a column called id is seldom Indonesian
	}
	return c
}

// find returns the columns that were asked for, each by name, number or language.
func (t *table) find(asked []string) ([]int, error) {
	var chosen []int
	for _, label := range asked {
		label = corpus.Clean(label)
		found := t.where(func(c column) bool {
			return label != "" && (strings.EqualFold(c.name, label) || strings.EqualFold(c.alias, label))
		})
		if n, err := strconv.Atoi(label); err == nil { // before a name, as pandas calls its columns 0 and 1
			found = nil
			if 1 <= n && n <= len(t.columns) {
				found = []int{n - 1}
			}
		}
		if found == nil {
			found = t.where(func(c column) bool { return covers(languageOf(label), c.language) })
		}
		switch {
		case found == nil:
			return nil, t.choiceError(len(asked), "has no %q", label)
		case len(found) > 1:
			return nil, t.choiceError(len(asked), "has more than one %q", label)
		case slices.Contains(chosen, found[0]):
			return nil, t.choiceError(len(asked), "cannot have %q as both source and target", label)
		}
		chosen = append(chosen, found[0])
	}
	return chosen, nil
}

// findPair returns the source and target, if only two columns can be meant.
func (t *table) findPair() ([]int, error) {
	chosen := t.where(func(c column) bool { return c.role == holdsText })
	ids := t.where(func(c column) bool { return c.role == holdsIDs })
	switch {
	case len(chosen) == 1 && ids != nil && len(ids) == len(t.columns)-1:
		return nil, fmt.Errorf("%s has ids or labels beside one text, and no translation: %s; give two such files as %s,OTHER:%d",
			t.name, t.list(), t.syntax(strconv.Itoa(chosen[0]+1)), chosen[0]+1)
	case len(t.columns) < 2:
		return nil, fmt.Errorf("%s has one text and no translation: %s; give both languages' files as SRC,TGT", t.name, t.list())
	case len(t.columns) == 2:
		chosen = []int{0, 1}
	case len(chosen) != 2:
		return nil, t.choiceError(2, "has %d %s, so the source and target must be named", len(t.columns), t.noun)
	}
	switch first, second := t.columns[chosen[0]].side(), t.columns[chosen[1]].side(); {
	case first > second:
		slices.Reverse(chosen)
	case first == second && t.unordered:
		a, b := t.label(chosen[0]), t.label(chosen[1])
		return nil, t.listError(fmt.Sprintf("choose with FILE:SRC,TGT, as %s or %s", t.syntax(a, b), t.syntax(b, a)), "does not say which language is the source")
	}
	if t.columns[chosen[0]].name+t.columns[chosen[1]].name != "" || len(t.columns) > 2 {
		t.notes = append(t.notes, fmt.Sprintf("%s: the source is %s and the target is %s; for the reverse, give %s",
			t.name, t.title(chosen[0]), t.title(chosen[1]), t.syntax(t.label(chosen[1]), t.label(chosen[0]))))
	}
	return chosen, nil
}

// side is negative if a column's name says that it is the source, and positive for the target. A member's folder says nothing.
func (c column) side() int {
	switch name := path.Base(c.name); {
	case targetWord.MatchString(name) == sourceWord.MatchString(name):
		return 0
	case targetWord.MatchString(name):
		return 1
	}
	return -1
}

func (t *table) where(test func(column) bool) (found []int) {
	for i, c := range t.columns {
		if test(c) {
			found = append(found, i)
		}
	}
	return found
}
