package data

// WMT18Table2 returns Table 2 of Kocmi, Sudarikov and Bojar (2018) by row and column:
// lowercased BLEU on the WMT dev sets.
func WMT18Table2() map[string]map[string]float64 {
	row := func(baseline, onlyParent, transfer float64) map[string]float64 {
		return map[string]float64{"Baseline": baseline, "Only Parent": onlyParent, "Transfer": transfer}
	}
	return map[string]map[string]float64{
		"ENFI - ENET": row(17.03, 2.32, 19.74),
		"FIEN - ETEN": row(21.74, 2.44, 24.18),
		"ENET - ENFI": row(19.50, 2.04, 20.07),
		"ETEN - FIEN": row(24.40, 1.94, 23.95),
		"ETEN - ENET": row(17.03, 1.41, 17.46),
		"ENET - ETEN": row(21.74, 1.01, 22.04),
	}
}
