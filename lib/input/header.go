package input

import (
	"regexp"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// maxTitles is how many rows may stand above a table.
const maxTitles = 10

// findHeader returns the index of the row that names the columns, or -1. Only titles may stand above it:
// rows with one cell filled, narrower rows, or a block that a blank line sets apart.
func findHeader(rows []record, asked []string) int {
	for i, row := range rows[:min(len(rows), maxTitles+1)] {
		if !isHeader(row.cells) && !hasNames(row.cells, asked) && !headsNumbers(rows[i:]) {
			continue
		}
		apart := i > 0 && rows[i-1].line < row.line-1 && i+1 < len(rows) && rows[i+1].line == row.line+1
		isData := func(above record) bool { return filled(above.cells) > 1 && len(above.cells) >= filled(row.cells) }
		if apart || !slices.ContainsFunc(rows[:i], isData) {
			return i
		}
	}
	return -1
}

var columnWord = regexp.MustCompile(`(?i)^(source|target|src|tgt|trg|translation|reference|original|sentence|text|input|output)[12]?$`)

// isHeader reports whether a row is short labels, with two language codes, a language's name or a word such as "source".
func isHeader(cells []string) bool {
	if filled(cells) < 2 || !areLabels(cells) {
		return false
	}
	codes := 0
	for _, cell := range cells {
		// A short word with a capital is more often a sentence, unless it is a code of ISO 639-1.
		if cell = strings.TrimSpace(cell); languageCode.MatchString(cell) || len(cell) == 2 && languageOf(cell) != "" {
			codes++
		}
		if slices.ContainsFunc(labelWords(cell), func(word string) bool {
			return columnWord.MatchString(word) || codesByName()[strings.ToLower(word)] != ""
		}) {
			return true
		}
	}
	return codes >= 2
}

func areLabels(cells []string) bool {
	most := 2
	if filled(cells) > 2 {
		most = 4 // a wide row of short cells is less likely to be text
	}
	return !slices.ContainsFunc(cells, func(cell string) bool {
		cell = strings.TrimSpace(cell)
		return len(cell) > 100 || isNumber(cell) || !languageCode.MatchString(cell) && len(labelWords(cell)) > most || strings.ContainsAny(cell, ".?!")
	})
}

func labelWords(cell string) []string {
	return strings.FieldsFunc(cell, func(r rune) bool { return !corpus.InWord(r) })
}

// hasNames reports whether a row has all the names that were asked for, which may be in any language.
func hasNames(cells, asked []string) bool {
	return len(asked) > 0 && !slices.ContainsFunc(asked, func(name string) bool {
		return isNumber(name) || isBlank(name) ||
			!slices.ContainsFunc(cells, func(cell string) bool { return strings.EqualFold(corpus.Clean(cell), corpus.Clean(name)) })
	})
}

// headsNumbers reports whether the first row is labels, of which one stands above a column of whole numbers.
func headsNumbers(rows []record) bool {
	if len(rows) < 3 || filled(rows[0].cells) < 2 || !areLabels(rows[0].cells) {
		return false
	}
	for i := range rows[0].cells {
		if !slices.ContainsFunc(rows[1:], func(r record) bool { return i >= len(r.cells) || !isNumber(strings.TrimSpace(r.cells[i])) }) {
			return true
		}
	}
	return false
}
