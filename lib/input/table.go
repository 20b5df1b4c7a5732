package input

import (
	"fmt"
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
	first, second := t.columns[chosen[0]], t.columns[chosen[1]]
	if t.members == nil && targetWord.MatchString(first.name) != targetWord.MatchString(second.name) {
		if targetWord.MatchString(first.name) {
			slices.Reverse(chosen)
		}
	} else if t.members == nil && sourceWord.MatchString(second.name) && !sourceWord.MatchString(first.name) {
		slices.Reverse(chosen)
	}
	if first.name != "" || len(t.columns) > 2 {
		t.notes = append(t.notes, fmt.Sprintf("%s: the source is %s and the target is %s; for the reverse, give %s",
			t.name, t.title(chosen[0]), t.title(chosen[1]), t.syntax(t.label(chosen[1]), t.label(chosen[0]))))
	}
	return chosen, nil
}

func (t *table) where(test func(column) bool) (found []int) {
	for i, c := range t.columns {
		if test(c) {
			found = append(found, i)
		}
	}
	return found
}

var shellWord = regexp.MustCompile(`^\pL[\pL\d_.-]*$`)

// label returns a way to ask for a column that needs no quoting in a shell.
func (t *table) label(i int) string {
	c := t.columns[i]
	for _, label := range []string{c.language, c.name} {
		same := t.where(func(other column) bool { return covers(label, other.language) || strings.EqualFold(label, other.name) })
		if len(same) == 1 && shellWord.MatchString(label) {
			return label
		}
	}
	return strconv.Itoa(i + 1)
}

func (t *table) title(i int) string {
	if t.columns[i].name == "" {
		return "column " + strconv.Itoa(i+1)
	}
	return Printable(fmt.Sprintf("%.80s", t.columns[i].name))
}

// list shows what there is to choose from.
func (t *table) list() string {
	const most = 30
	var items []string
	for i, c := range t.columns[:min(len(t.columns), most)] {
		item := strconv.Itoa(i + 1)
		if c.name != "" {
			item += " " + t.title(i)
		}
		if c.example != "" {
			item += " " + excerpt(c.example)
		}
		items = append(items, item)
	}
	if len(t.columns) > most {
		items = append(items, fmt.Sprintf("and %d more", len(t.columns)-most))
	}
	return strings.Join(items, ", ")
}

// choiceError says why n columns could not be chosen, what there is, and how to ask.
func (t *table) choiceError(n int, format string, args ...any) error {
	var labels []string
	for _, i := range t.where(func(c column) bool { return c.role == holdsText }) {
		if len(labels) < n {
			labels = append(labels, t.label(i))
		}
	}
	if len(labels) < n {
		labels = []string{"1", "2"}[:n]
	}
	remedy := fmt.Sprintf("choose with FILE:%s, such as %s", []string{"COLUMN", "SRC,TGT"}[n-1], t.syntax(labels...))
	if t.member && t.stored == "" {
		remedy = "unpack the archive to choose among them"
	}
	return fmt.Errorf("%s %s. Its %s are %s; %s", t.name, fmt.Sprintf(format, args...), t.noun, t.list(), remedy)
}
