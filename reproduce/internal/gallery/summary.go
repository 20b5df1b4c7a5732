package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A headline is the one line that stands for a table: of a size, or of a difference in BLEU between two of its cells.
type headline struct {
	title, file, what string
	values            func(rows [][]string) (paper, ours string)
}

var headlines = []headline{
	{"WMT18 1", "01-balanced-vocabulary/wmt18-table1", "Estonian–English pairs", size("ETEN", 1, 2)},
	{"WMT18 2", "03-transfer/wmt18-table2", "a Finnish parent, for English to Estonian", gain("ENFI - ENET", "Baseline", "ENFI - ENET", "Transfer")},
	{"WMT18 3", "04-downscaled-child/wmt18-table3", "the same, for the smallest child", gain("10k", "Baseline BLEU", "10k", "Child BLEU")},
	{"WMT18 4", "05-backtranslation/wmt18-table4", "backtranslation, on top of transfer", gain("EN-ET", "Transfer learning", "EN-ET", "All")},
	{"WMT18 5", "03-transfer/wmt18-table5", "transfer on the test set, Estonian to English", gain("ET-EN", "Baseline", "ET-EN", "Submitted")},
	{"WMT18 6", "07-chimera/wmt18-table6", "Chimera, over a Transformer that it combines", gain("CUNI-Transformer", "WMT18", "CUNI-Chimera2017", "WMT18")},
	{"WMT20 1", "06-inuktitut/wmt20-table1", "Inuktitut–English pairs", size("IU-EN", 2, 1)},
	{"WMT20 2", "06-inuktitut/wmt20-table2", "the whole method, Inuktitut to English", gain("Authentic (baseline)", "IU→EN", "Authentic only", "IU→EN")},
}

// summary is a Markdown table of the headlines.
func summary(checkout fs.FS) (string, error) {
	text := "| table | size, or gain in BLEU from | paper | here |\n|---|---|---:|---:|\n"
	for _, h := range headlines {
		rows, err := readCSV(checkout, "figures/"+h.file+".csv")
		if err != nil {
			return "", err
		}
		paper, ours := h.values(rows)
		if paper == "" || ours == "" {
			return "", fmt.Errorf("figures/%s.csv lacks the cells for %q", h.file, h.what)
		}
		text += fmt.Sprintf("| [%s](figures/%s.md) | %s | %s | %s |\n", h.title, h.file, h.what, paper, ours)
	}
	return text, nil
}

// find returns the row that starts with some labels, or nil.
func find(rows [][]string, labels ...string) []string {
	if i := slices.IndexFunc(rows, func(row []string) bool { return slices.Equal(row[:len(labels)], labels) }); i >= 0 {
		return rows[i]
	}
	return nil
}

func size(label string, paperColumn, ourColumn int) func([][]string) (string, string) {
	return func(rows [][]string) (paper, ours string) {
		if row := find(rows, label); row != nil {
			return row[paperColumn], row[ourColumn]
		}
		return "", ""
	}
}

func gain(fromRow, fromColumn, toRow, toColumn string) func([][]string) (string, string) {
	return func(rows [][]string) (paper, ours string) {
		from, to := find(rows, fromRow, fromColumn), find(rows, toRow, toColumn)
		if from == nil || to == nil {
			return "", ""
		}
		difference := func(column int) string {
			a, aErr := strconv.ParseFloat(from[column], 64)
			b, bErr := strconv.ParseFloat(to[column], 64)
			if cmp.Or(aErr, bErr) != nil {
				return ""
			}
			return fmt.Sprintf("%+.1f", b-a)
		}
		return difference(2), difference(3)
	}
}

// tally counts each verdict in a folder's tables of claims.
func tally(checkout fs.FS, folder string) (string, error) {
	counts := map[string]int{}
	files, _ := fs.Glob(checkout, folder+"/*-verdicts.csv") // the pattern is well formed
	for _, file := range files {
		rows, err := readCSV(checkout, file)
		if err != nil {
			return "", err
		}
		for _, row := range rows[1:] {
			counts[row[slices.Index(rows[0], "Verdict")]]++
		}
	}
	var parts []string
	for _, verdict := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s: %d", verdict, counts[verdict]))
	}
	return strings.Join(parts, "; "), nil
}

func readCSV(checkout fs.FS, file string) ([][]string, error) {
	text, err := fs.ReadFile(checkout, file)
	if err != nil {
		return nil, err
	}
	return csv.NewReader(bytes.NewReader(text)).ReadAll()
}
