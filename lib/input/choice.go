package input

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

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
	return printable(fmt.Sprintf("%.80s", t.columns[i].name))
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
	return t.listError(remedy, fmt.Sprintf(format, args...))
}

func (t *table) listError(remedy, cause string) error {
	if t.member && t.stored == "" {
		remedy = "unpack the archive to choose among them"
	}
	return fmt.Errorf("%s %s. Its %s are %s; %s", t.name, cause, t.noun, t.list(), remedy)
}
