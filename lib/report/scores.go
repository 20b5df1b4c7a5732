package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A ScoreTable sets our scores beside a paper's, one line for each cell of the paper's table.
// Rows and columns come in the order of their first appearance.
type ScoreTable struct {
	Name    string // the stem of its .md, .tex and .csv files
	Title   string
	Caption string // should say what p and ‡ compare
	Cells   []ScoreCell
	ByChrF  bool // the intervals, p and ‡ are chrF's, and not BLEU's
}

// A ScoreCell is one system's result. NaN stands for a number that is absent.
type ScoreCell struct {
	Row, Column string  // the paper's labels, such as "ENFI - ENET" and "Transfer"
	Paper       float64 // the published BLEU
	BLEU, ChrF  float64
	Low, High   float64 // the confidence interval of BLEU
	P           float64
	Significant bool // marks BLEU with ‡

	// These name what was run, where the paper's labels would mislead: "8,000 pairs" for its "800k".
	OurRow, OurColumn string
}

func (s ScoreTable) fileName() string { return s.Name }

func (s ScoreTable) check() error {
	seen := map[[2]string]bool{}
	for _, c := range s.Cells {
		key := [2]string{c.Row, c.Column}
		if seen[key] {
			return fmt.Errorf("table %q has two scores for row %q and column %q", s.Title, c.Row, c.Column)
		}
		seen[key] = true
	}
	return nil
}

func (s ScoreTable) files() ([]file, error) { return s.table().filesWithData(s.data()) }
func (s ScoreTable) rich() (bundle, error)  { return s.table().rich() }

func (s ScoreTable) text(width int, saved []string) (string, error) {
	return s.table().text(width, saved)
}

func (s ScoreTable) ordered() []ScoreCell {
	row := func(c ScoreCell) int {
		return slices.IndexFunc(s.Cells, func(first ScoreCell) bool { return first.Row == c.Row })
	}
	column := func(c ScoreCell) int {
		return slices.IndexFunc(s.Cells, func(first ScoreCell) bool { return first.Column == c.Column })
	}
	return slices.SortedFunc(slices.Values(s.Cells), func(a, b ScoreCell) int {
		return cmp.Or(row(a)-row(b), column(a)-column(b))
	})
}

// data is the table for programs: fixed columns, full labels and more digits.
func (s ScoreTable) data() Table {
	t := Table{Header: []string{"row", "column", "paper", "bleu", "chrf", "low", "high", "p"}}
	for _, c := range s.ordered() {
		row := []string{c.Row, c.Column, decimal(c.Paper, -1)}
		for _, x := range []float64{c.BLEU, c.ChrF, c.Low, c.High, c.P} {
			row = append(row, decimal(x, 4))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// table is the table for readers.
func (s ScoreTable) table() Table {
	t := Table{
		Title:   s.Title,
		Caption: s.Caption,
		Header:  []string{"", "", "In the paper", "Paper", "Our BLEU", "Interval", "chrF", "p"},
	}
	if s.ByChrF {
		t.Header[4], t.Header[6] = "Our chrF", "BLEU"
	}
	cells := s.ordered()
	for i, c := range cells {
		if s.ByChrF {
			c.BLEU, c.ChrF = c.ChrF, c.BLEU
		}
		label := cmp.Or(c.OurRow, c.Row)
		if i > 0 && cells[i-1].Row == c.Row {
			label = ""
		}
		t.Rows = append(t.Rows, []string{label, cmp.Or(c.OurColumn, c.Column), c.papersName(), decimal(c.Paper, 2), c.bleu(), c.interval(), decimal(c.ChrF, 2), c.p()})
	}
	return withoutEmptyColumns(t)
}

// papersName is what the paper's score belongs to, if ours is called otherwise.
func (c ScoreCell) papersName() string {
	var names []string
	for _, n := range [][2]string{{c.Row, c.OurRow}, {c.Column, c.OurColumn}} {
		if n[1] != "" && n[1] != n[0] && !math.IsNaN(c.Paper) {
			names = append(names, n[0])
		}
	}
	return strings.Join(names, ", ")
}

// bleu puts the mark first, which keeps the digits of a column aligned.
func (c ScoreCell) bleu() string {
	if c.Significant {
		return "‡ " + decimal(c.BLEU, 2)
	}
	return decimal(c.BLEU, 2)
}

func (c ScoreCell) interval() string {
	if math.IsNaN(c.Low) || math.IsNaN(c.High) {
		return ""
	}
	return decimal(c.Low, 1) + "–" + decimal(c.High, 1)
}

func (c ScoreCell) p() string {
	if c.P < 0.0005 {
		return "<0.001"
	}
	return decimal(c.P, 3)
}

func decimal(x float64, digits int) string {
	if math.IsNaN(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'f', digits, 64)
}

// withoutEmptyColumns drops, in place, the columns that no row fills.
func withoutEmptyColumns(t Table) Table {
	for i := len(t.Header) - 1; i >= 0 && len(t.Rows) > 0; i-- {
		if slices.ContainsFunc(t.Rows, func(row []string) bool { return row[i] != "" }) {
			continue
		}
		t.Header = slices.Delete(t.Header, i, i+1)
		for r := range t.Rows {
			t.Rows[r] = slices.Delete(t.Rows[r], i, i+1)
		}
	}
	return t
}
