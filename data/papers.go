package data

import "math"

// A Table is the BLEU scores that a paper printed.
type Table struct {
	Source  string // for captions
	Columns []string
	Rows    map[string][]float64 // NaN where the paper has a dash
	// SystemsInRows is set if the paper has a row for each system and a column for each language pair.
	SystemsInRows bool
}

// Score returns a cell by the paper's labels, or NaN if it has none.
func (t Table) Score(row, column string) float64 {
	for i, x := range t.Rows[row] {
		if t.Columns[i] == column {
			return x
		}
	}
	return math.NaN()
}

// WMT18Table1 returns Table 1 of Kocmi, Sudarikov and Bojar (2018): sentences, by direction or language.
func WMT18Table1() map[string]string {
	return map[string]string{"ETEN": "0.8M", "FIEN": "2.8M", "CSEN": "71.7M", "et": "2.6M", "fi": "12.0M", "cs": "59.2M"}
}

// WMT18Table2 returns that paper's transfer results, on the WMT dev sets.
func WMT18Table2() Table {
	return Table{Source: "Table 2 of Kocmi et al. (2018)", Columns: []string{"Baseline", "Only Parent", "Transfer"},
		Rows: map[string][]float64{
			"ENFI - ENET": {17.03, 2.32, 19.74},
			"FIEN - ETEN": {21.74, 2.44, 24.18},
			"ENET - ENFI": {19.50, 2.04, 20.07},
			"ETEN - FIEN": {24.40, 1.94, 23.95},
			"ETEN - ENET": {17.03, 1.41, 17.46},
			"ENET - ETEN": {21.74, 1.01, 22.04},
		}}
}

// WMT18Table3 returns its results for English to Estonian with fewer and fewer pairs.
func WMT18Table3() Table {
	return Table{Source: "Table 3 of Kocmi et al. (2018)", Columns: []string{"Child BLEU", "Baseline BLEU"},
		Rows: map[string][]float64{
			"800k": {19.74, 17.03},
			"400k": {19.04, 14.94},
			"200k": {17.95, 11.96},
			"100k": {17.61, 9.39},
			"50k":  {15.95, 5.74},
			"10k":  {12.46, 1.95},
		}}
}

// WMT18Table4 returns its results with backtranslation.
func WMT18Table4() Table {
	return Table{Source: "Table 4 of Kocmi et al. (2018)", Columns: []string{"Only Parallel", "Transfer learning", "Equal Size", "All"},
		Rows: map[string][]float64{
			"EN-ET": {17.03, 19.74, 21.43, 22.73},
			"EN-FI": {19.50, math.NaN(), 22.96, 23.57},
		}}
}

// WMT18Table5 returns its results on newstest2018.
func WMT18Table5() Table {
	return Table{Source: "Table 5 of Kocmi et al. (2018)", Columns: []string{"Baseline", "Submitted"},
		Rows: map[string][]float64{
			"FI-EN": {21.52, 21.52},
			"EN-FI": {15.13, 15.13},
			"ET-EN": {20.68, 23.50},
			"EN-ET": {16.54, 19.49},
		}}
}

// WMT18Table6 returns its cased results for English to Czech.
func WMT18Table6() Table {
	return Table{Source: "Table 6 of Kocmi et al. (2018)", Columns: []string{"WMT17", "WMT18"}, SystemsInRows: true,
		Rows: map[string][]float64{
			"CUNI-Transformer": {23.8, 26.0},
			"UEDIN-NMT":        {22.8, 23.4},
			"CUNI-Chimera2017": {20.5, 19.8},
		}}
}

// WMT20Table1 returns Table 1 of Kocmi (2020), by direction or language: lines, other words and English words.
func WMT20Table1() map[string][3]string {
	return map[string][3]string{"CSEN": {"137.2M", "1913M", "2176M"}, "IUEN": {"1.3M", "8M", "17M"}, "en": {"51.7M", "", "1756M"}}
}

// WMT20Table2 returns that paper's results on newstest2020.
func WMT20Table2() Table {
	return Table{Source: "Table 2 of Kocmi (2020)", Columns: []string{"IU→EN", "EN→IU"}, SystemsInRows: true,
		Rows: map[string][]float64{
			"Authentic (baseline)": {20.10, 9.52},
			"Transfer from CS-EN":  {22.98, 10.41},
			"Synthetic + auth":     {20.91, math.NaN()},
			"Authentic only":       {25.38, math.NaN()},
		}}
}
