package report

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// A Table is rows of plain text. Columns of numbers are set flush right.
type Table struct {
	Name    string // the stem of its .md, .tex and .csv files
	Title   string
	Caption string
	Header  []string
	Rows    [][]string // each as long as Header
}

func (t Table) fileName() string { return t.Name }

func (t Table) check() error {
	if len(t.Header) == 0 {
		return fmt.Errorf("table %q has no header", t.Title)
	}
	for i, row := range t.Rows {
		if len(row) != len(t.Header) {
			return fmt.Errorf("table %q: row %d has %d cells, but the header has %d", t.Title, i+1, len(row), len(t.Header))
		}
	}
	return nil
}

func (t Table) files() ([]file, error) { return t.filesWithData(t) }

// filesWithData returns t for readers, with data as its CSV.
func (t Table) filesWithData(data Table) ([]file, error) {
	md, mdErr := t.Markdown()
	records, csvErr := data.csv()
	return []file{{".md", []byte(md)}, {".tex", []byte(t.latex())}, {".csv", records}}, errors.Join(mdErr, csvErr)
}

func (t Table) text(width int, _ []string) (string, error) {
	body := t.escaped(strings.Clone)
	widths := t.fit(width)
	for _, row := range body.lines() {
		for i := range row {
			row[i] = wrap(row[i], widths[i])
		}
	}
	grid, err := t.render(body, renderer.NewBlueprint())
	return paragraphText(t.Title, width) + grid + paragraphText(t.Caption, width), err
}

func (t Table) rich() (bundle, error) {
	grid, htmlErr := t.render(t.escaped(strings.Clone), renderer.NewHTML())
	if t.Title != "" {
		grid = "<p><b>" + html.EscapeString(printable(t.Title)) + "</b></p>\n" + grid
	}
	plain, textErr := t.text(maxWidth, nil)
	return htmlBundle(grid+paragraphHTML(t.Caption), plain), errors.Join(htmlErr, textErr)
}

// Markdown returns the table as its .md file has it, with all its text escaped.
func (t Table) Markdown() (string, error) {
	if err := t.check(); err != nil {
		return "", err
	}
	md, err := t.render(t.escaped(markdown), renderer.NewMarkdown())
	if t.Title != "" {
		md = "### " + markdown(printable(t.Title)) + "\n\n" + md
	}
	for _, line := range printableLines(t.Caption) {
		md += "\n" + markdownLine(line) + "\n"
	}
	return md, err
}

func (t Table) csv() ([]byte, error) {
	var b bytes.Buffer
	err := csv.NewWriter(&b).WriteAll(t.escaped(spreadsheet).lines())
	return b.Bytes(), err
}

// render lays out body, which is t after escaping, with t's alignment.
func (t Table) render(body Table, r tw.Renderer) (string, error) {
	align := make(tw.Alignment, len(t.Header))
	for i := range align {
		align[i] = tw.AlignLeft
		if t.numeric(i) {
			align[i] = tw.AlignRight
		}
	}
	var b strings.Builder
	w := tablewriter.NewTable(&b,
		tablewriter.WithRenderer(r),
		tablewriter.WithAlignment(align),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
	)
	w.Header(body.Header)
	if err := w.Bulk(body.Rows); err != nil {
		return "", err
	}
	err := w.Render()
	return b.String(), err
}

// lines returns the header and then the rows.
func (t Table) lines() [][]string {
	return append([][]string{t.Header}, t.Rows...)
}

// escaped returns a copy of the header and rows, made printable and then passed through escape.
func (t Table) escaped(escape func(string) string) Table {
	lines := t.lines()
	for i, line := range lines {
		lines[i] = make([]string, len(line))
		for j, cell := range line {
			lines[i][j] = escape(printable(cell))
		}
	}
	return Table{Header: lines[0], Rows: lines[1:]}
}

// figures matches numbers with their usual company: signs, ranges, marks and short units.
var figures = regexp.MustCompile(`^([-+−–—±<>≈‡%.,:/()\[\]\d ]| to )*(\d ?[kMsx×])?$`)

func (t Table) numeric(column int) bool {
	digits := false
	for _, row := range t.Rows {
		if !figures.MatchString(row[column]) {
			return false
		}
		digits = digits || strings.ContainsAny(row[column], "0123456789")
	}
	return digits
}

// widths returns the width of each column's widest cell.
func (t Table) widths() []int {
	widths := make([]int, len(t.Header))
	for _, line := range t.lines() {
		for i, cell := range line {
			widths[i] = max(widths[i], twwidth.Width(printable(cell)))
		}
	}
	return widths
}

// fit narrows the widest columns until the table takes at most width characters, or until
// more would split a word or leave a column too narrow to read.
func (t Table) fit(width int) []int {
	const narrowest, border = 12, 3
	floors := slices.Repeat([]int{narrowest}, len(t.Header))
	for _, line := range t.lines() {
		for i, cell := range line {
			for word := range strings.SplitSeq(printable(cell), " ") {
				floors[i] = max(floors[i], twwidth.Width(word))
			}
		}
	}
	widths := t.widths()
	excess := 1 - width
	for _, w := range widths {
		excess += w + border
	}
	for ; excess > 0; excess-- {
		widest := -1
		for i, w := range widths {
			if w > floors[i] && (widest < 0 || w > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	return widths
}
