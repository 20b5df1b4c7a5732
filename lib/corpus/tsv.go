package corpus

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

// parseTSV reads rows of a source, a tab and a target. No CSV parser will do: in most TSV files a quotation mark
// is just text, and sentences often start with one.
func (in *Input) parseTSV(lines []string) error {
	var cells []string // two for each row
	for i, line := range lines {
		if CountWords(line) == 0 {
			continue
		}
		row := strings.Split(line, "\t")
		for len(row) > 2 && CountWords(row[len(row)-1]) == 0 { // a spreadsheet's empty columns
			row = row[:len(row)-1]
		}
		switch {
		case len(row) == 1 && !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "\t") }):
			return fmt.Errorf("%s, line %d: no tab here or on any other line; if it is a CSV file, save it as tab-separated text (TSV), "+
				"and if it is one language, give both files as SRC,TGT", in.Name, i+1)
		case len(row) != 2:
			return fmt.Errorf("%s, line %d: %d columns, not 2; each line must be a sentence, one tab and its translation, "+
				"with no tab or line break inside a sentence", in.Name, i+1, len(row))
		}
		cells, in.Lines = append(cells, row...), append(in.Lines, i+1)
	}
	if quotedBySpreadsheet(cells) {
		for i, cell := range cells {
			if quotedCell.MatchString(cell) {
				cells[i] = strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`)
			}
		}
	}
	numbers, first := in.Lines, true
	in.Lines = nil
	for i, number := range numbers {
		in.add(number, cells[2*i], cells[2*i+1])
		if p := in.Pairs[len(in.Pairs)-1]; first && !p.isEmpty() { // a title in one column may stand above a header
			if first = false; isHeader(p) {
				in.Pairs, in.Lines, in.Header = nil, nil, true
			}
		}
	}
	return nil
}

var quotedCell = regexp.MustCompile(`^"([^"]|"")*"$`)

// quotedBySpreadsheet tells a program's quoting from a writer's. A program quotes every cell that has a quotation
// mark, and doubles that mark. If there is no such mark to go by, it has quoted all cells, or just those with a comma.
func quotedBySpreadsheet(cells []string) bool {
	doubled, all, byComma := false, true, true
	for _, cell := range cells {
		quoted := quotedCell.MatchString(cell)
		if !quoted && strings.Contains(cell, `"`) {
			return false
		}
		doubled = doubled || quoted && strings.Contains(cell[1:len(cell)-1], `"`)
		all = all && (quoted || cell == "")
		byComma = byComma && quoted == strings.Contains(cell, ",")
	}
	return doubled || all || byComma
}

var (
	columnWord   = regexp.MustCompile(`(?i)^(source|target|src|tgt|trg|translation|reference|original|sentence|text|input|output)$`)
	languageCode = regexp.MustCompile(`^([a-z]{2,3}|[A-Z]{2,3})([-_][a-zA-Z0-9]{2,4}){0,2}$`)
)

// isHeader reports whether a first row names its columns: two language codes, or two labels of which one has a word
// such as "source" or a language's name.
func isHeader(p Pair) bool {
	if languageCode.MatchString(p.Source) && languageCode.MatchString(p.Target) {
		return true
	}
	label := func(cell string) []string { return strings.FieldsFunc(cell, func(r rune) bool { return !InWord(r) }) }
	source, target := label(p.Source), label(p.Target)
	if max(len(source), len(target)) > 2 || strings.ContainsAny(p.Source+p.Target, ".?!") {
		return false
	}
	return slices.ContainsFunc(append(source, target...), func(word string) bool {
		return columnWord.MatchString(strings.TrimRight(word, "12")) || slices.ContainsFunc(display.Values.BaseLanguages(), func(base language.Base) bool {
			return strings.EqualFold(word, display.English.Languages().Name(base))
		})
	})
}
