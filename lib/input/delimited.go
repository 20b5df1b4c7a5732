package input

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A dialect says how a TSV or CSV file is cut into cells.
type dialect struct {
	separator rune
	quoted    bool // else quotation marks are text, as in most TSV files
}

// A rowReader cuts lines into rows. It hands encoding/csv only those with quotation marks, one line at a time,
// which keeps blank rows, the rules for text and the limit on length.
type rowReader struct {
	dialect
	name    string
	lines   *corpus.LineReader
	parser  *csv.Reader
	cells   []string
	raw     []string // the lines of the last row
	size    int      // of raw
	pending string   // what the parser has yet to take of the last line
}

// A quoteError says that a row is not quoted as CSV requires.
type quoteError struct{ error }

func (d dialect) reader(r io.Reader, name string) *rowReader {
	rows := &rowReader{dialect: d, name: name, lines: corpus.NewLineReader(r, name)}
	rows.parser = csv.NewReader(rows)
	rows.parser.Comma, rows.parser.FieldsPerRecord, rows.parser.ReuseRecord = d.separator, -1, true
	rows.parser.TrimLeadingSpace = d.separator != '\t'
	return rows
}

// each visits the rows. A quoted tab or line break is still in its cell.
func (r *rowReader) each(visit func(record) error) error {
	separator := string(r.separator)
	for {
		text, err := r.lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		row := record{line: r.lines.Number()}
		r.raw, r.size = append(r.raw[:0], text), len(text)
		if r.quoted && strings.Contains(text, `"`) {
			r.pending = text + "\n"
			row.cells, err = r.parser.Read()
		} else {
			r.cells = slices.AppendSeq(r.cells[:0], strings.SplitSeq(text, separator))
			row.cells = r.cells
		}
		if _, ok := errors.AsType[*csv.ParseError](err); ok || errors.Is(err, errLongLine) {
			return quoteError{lineError(r.name, row.line, `a quotation mark is stray or never closed; enclose such a cell in marks, `+
				`and double those within it: "say ""no"""`)}
		}
		if err == nil {
			err = visit(row)
		}
		if err != nil {
			return err
		}
	}
}

// Read serves the parser.
func (r *rowReader) Read(p []byte) (int, error) {
	if r.pending == "" {
		text, err := r.lines.Next()
		if err != nil {
			return 0, err
		}
		if r.size += len(text) + 1; r.size > corpus.MaxLineBytes || len(r.raw) > maxRowLines {
			return 0, errLongLine
		}
		r.raw, r.pending = append(r.raw, text), text+"\n"
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

// maxRowLines bounds the search for a closing quotation mark.
const maxRowLines = 10_000

// wasQuoted reports whether a cell of the last row was in quotation marks.
func (r *rowReader) wasQuoted(cell int) bool {
	if !strings.Contains(r.raw[0], `"`) {
		return false
	}
	first, _ := r.parser.FieldPos(0)
	line, column := r.parser.FieldPos(cell)
	text := r.raw[line-first]
	return column <= len(text) && text[column-1] == '"'
}

// quotedByProgram tells a program's quoting of a TSV file from a writer's. A program quotes every cell that has a
// quotation mark, a tab or a line break, and doubles the mark. If there is no such cell to go by, it has quoted all
// cells, or just those with a comma. Any line can settle it, so this reads on to the first mark that is a writer's.
func quotedByProgram(f file) (bool, error) {
	marks, certain, all, byComma := false, false, true, true
	width, brokenWidth := 0, 0 // of the rows without a quoted tab or line break, and of those with one
	err := f.read(func(r io.Reader) error {
		rows := dialect{'\t', true}.reader(r, f.name)
		return rows.each(func(row record) error {
			if len(rows.raw) > 1 || strings.Count(rows.raw[0], "\t") >= len(row.cells) {
				// A quotation that opens on one row and closes on a later one leaves each line a row of its own.
				short := func(text string) bool { return !isBlank(text) && strings.Count(text, "\t") < len(row.cells)-1 }
				if len(row.cells) > 1 && (len(rows.raw) == 1 || slices.ContainsFunc(rows.raw, short)) {
					brokenWidth = len(row.cells)
				}
				all, byComma = all && len(row.cells) > 1, false
			} else if filled(row.cells) > 1 {
				width = len(row.cells)
			}
			for i, cell := range row.cells {
				quoted := rows.wasQuoted(i)
				marks = marks || quoted
				certain = certain || quoted && strings.Contains(cell, `"`)
				if len(row.cells) > 1 { // not a title
					all = all && (quoted || !strings.ContainsFunc(cell, unicode.IsLetter) || isHeader(row.cells))
					byComma = byComma && quoted == strings.Contains(cell, ",")
				}
			}
			return nil
		})
	})
	if _, ok := errors.AsType[quoteError](err); ok {
		return false, nil
	}
	certain = certain || brokenWidth > 0 && (width == 0 || width == brokenWidth)
	return marks && (certain || all || byComma), err
}
