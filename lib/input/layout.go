package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// maxColumns bounds what is worked out for each column. FLORES has some 200 languages.
const maxColumns = 2000

// A layout is how a TSV or CSV file looks in one dialect, going by its start.
type layout struct {
	dialect
	titles int      // rows above the header or the data
	header record   // if there is one
	data   []record // the sample, less titles, header and blank rows
	start  int      // the first line after the titles and header
	width  int      // the number of cells that most rows have
	fit    float64  // the share of rows that have it, or 0 for a single column
}

// sample returns the first lines of a file.
func sample(f file) (string, error) {
	var text strings.Builder
	rows, enough := 0, errors.New("the sample is full")
	err := f.lines()(func(l line) error {
		if !isBlank(l.text) {
			rows++
		}
		if text.WriteString(l.text + "\n"); rows == sampleRows || text.Len() > sampleBytes {
			return enough
		}
		return nil
	})
	if errors.Is(err, enough) {
		err = nil
	}
	return text.String(), err
}

func (d dialect) layout(sample string, asked []string) layout {
	var rows []record
	// A fault is reported when the whole file is read. Here it may only be where the sample ends.
	err := d.reader(strings.NewReader(sample), "").each(func(row record) error {
		if filled(row.cells) > 0 {
			rows = append(rows, record{row.line, slices.Clone(row.cells)})
		}
		return nil
	})
	l := layout{dialect: d, data: rows, width: 1}
	if at := findHeader(rows, asked); at >= 0 {
		l.titles, l.header, l.data, l.start = at, rows[at], rows[at+1:], rows[at].line+1
	} else if at := slices.IndexFunc(rows, isRow); 0 < at && at <= maxTitles && 2*at <= len(rows) {
		l.titles, l.data, l.start = at, rows[at:], rows[at].line
	}
	counts := map[int]int{}
	for _, row := range rows[l.titles:] {
		if n := len(row.cells); isRow(row) {
			if counts[n]++; counts[n] > counts[l.width] {
				l.width = n
			}
		}
	}
	total := len(rows) - l.titles
	if l.header.cells == nil {
		total = len(rows) // else a separator in the last lines alone would fit best
	}
	if err != nil && len(rows) < sampleRows/10 { // too early to be where the sample ends
		total++
	}
	l.fit = float64(counts[l.width]) / float64(max(total, 1))
	if len(l.header.cells) > 1 {
		l.width = len(l.header.cells)
	}
	return l
}

// isRow reports whether a line has columns, and is not the one that tells Excel the separator.
func isRow(r record) bool { return len(r.cells) > 1 && r.cells[0] != "sep=" }

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if !isBlank(cell) {
			n++
		}
	}
	return n
}

// tabbed reports whether a tab stands between two texts in a line.
func tabbed(text string) bool { return strings.Contains(strings.TrimFunc(text, corpus.IsSpace), "\t") }

// findLayout chooses the separator. It finds none in plain lines, whose commas are punctuation.
func findLayout(f file, asked []string, hopeful bool) (l layout, found bool, err error) {
	text, err := sample(f)
	if err != nil {
		return l, false, err
	}
	lines := slices.DeleteFunc(strings.Split(text, "\n"), isBlank)
	withTab := 0
	for _, text := range lines {
		withTab += min(strings.Count(text, "\t"), 1)
	}
	commas, semicolons := dialect{',', true}.layout(text, asked), dialect{';', true}.layout(text, asked)
	if l = commas; semicolons.fit > 0 && semicolons.fit >= commas.fit { // sentences have more commas than semicolons
		l = semicolons
	}
	prose := slices.ContainsFunc(lines, func(text string) bool {
		return !strings.Contains(text, `"`) && strings.Contains(text, string(l.separator)+" ")
	})
	named, headed := f.extension(), l.header.cells != nil && len(l.data) > 0
	mostlyTabs := 2*withTab > len(lines) && (hopeful || slices.ContainsFunc(lines, tabbed))
	switch {
	case mostlyTabs && (named != "csv" || l.fit < 1 || withTab == len(lines)):
	case named == "csv", l.fit == 1 && (hopeful && (headed || !prose) || headed && !prose):
		return l, true, nil
	case withTab == 0 || !hopeful && (named != "tsv" || !slices.ContainsFunc(lines, tabbed)):
		return l, false, nil
	}
	quoted, err := quotedByProgram(f)
	return dialect{'\t', quoted}.layout(text, asked), true, err
}

// delimitedTable reads TSV or CSV, and returns nil for plain lines.
func delimitedTable(f file, asked []string, hopeful bool) (*table, error) {
	l, found, err := findLayout(f, asked, hopeful)
	if err != nil || !found {
		return nil, err
	}
	if l.width > maxColumns {
		return nil, fmt.Errorf("%s has %d columns, and the limit is %d; put each pair on a line of its own", f.name, l.width, maxColumns)
	}
	t := &table{file: f, noun: "columns"}
	for i := range l.width {
		var cells []string
		for _, row := range l.data {
			if i < len(row.cells) && filled(row.cells[min(l.width, len(row.cells)):]) == 0 {
				cells = append(cells, row.cells[i])
			}
		}
		name := ""
		if i < len(l.header.cells) {
			name = corpus.Clean(l.header.cells[i])
		}
		t.columns = append(t.columns, describe(name, cells))
	}
	for n := len(t.columns); n > 2 && t.columns[n-1] == (column{}); n-- { // a spreadsheet's empty columns
		t.columns = t.columns[:n-1]
	}
	if l.titles > 0 {
		t.notes = append(t.notes, fmt.Sprintf("%s: what stands above line %d was taken for a title, and skipped", f.name, cmp.Or(l.header.line, l.start)))
	}
	if l.header.cells != nil {
		t.notes = append(t.notes, fmt.Sprintf("%s: line %d was taken for a header, and skipped", f.name, l.header.line))
	}
	t.rows = func(chosen []int) corpus.Stream[record] { return l.rows(f, len(t.columns), chosen) }
	return t, nil
}

var breaksToSpaces = strings.NewReplacer("\t", " ", "\n", " ")

// rows streams the chosen cells. A row must have the columns that are in use, and no more: else its cells may have moved.
func (l layout) rows(f file, used int, chosen []int) corpus.Stream[record] {
	return func(visit func(record) error) error {
		cells := make([]string, len(chosen))
		return f.read(func(r io.Reader) error {
			return l.reader(r, f.name).each(func(row record) error {
				switch n := len(row.cells); {
				case row.line < l.start:
					return nil
				case n == l.width || n >= used && filled(row.cells[used:]) == 0:
					for i, c := range chosen {
						if cells[i] = row.cells[c]; l.quoted {
							cells[i] = breaksToSpaces.Replace(cells[i])
						}
					}
				case filled(row.cells) == 0:
					clear(cells)
				default:
					return lineError(f.name, row.line, "%d columns, not %d; give each row the same columns, with no %s or line break "+
						"in a sentence unless it is quoted as a spreadsheet does it", n, used, separatorNames[l.separator])
				}
				return visit(record{row.line, cells})
			})
		})
	}
}

var separatorNames = map[rune]string{'\t': "tab", ',': "comma", ';': "semicolon"}
