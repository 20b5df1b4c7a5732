package show

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
	"gonum.org/v1/gonum/floats"
)

func scores(t *testing.T, rows ...Row) report.ScoreTable {
	t.Helper()
	return shown[report.ScoreTable](t, Scores("", "", data.Table{}, rows...))
}

func TestScores(t *testing.T) {
	systems := []System{right("Baseline", eten, 10), right("Only Parent", eten, 40), right("Transfer", eten, 41)}
	got := shown[report.ScoreTable](t, Scores("", "", data.WMT18Table2(), Side("FIEN - ETEN", systems...)))
	c, want := got.Cells[2], against(41, 10)
	near(t, []float64{c.Paper, c.BLEU, c.ChrF, c.Low, c.High, c.P}, 24.18, bleu(41), chrF(41), want.Low, want.High, want.P)
	equal(t, cells(c.Row, c.Column, c.Significant, got.Cells[0].Significant), cells("FIEN - ETEN", "Transfer", true, false))
	contains(t, got.Caption, "test sentences: FIEN - ETEN 400 / 60.", "better than the first system at", "case:lc", "Table 2 of Kocmi")

	got = scores(t, Chain("steps", systems...))
	equal(t, cells(got.Cells[2].P, got.Cells[2].Significant), cells(against(41, 40).P, false))
	contains(t, got.Caption, "better than the system before it")

	onDev := As("Baseline", experiment.Translate(recital{BySeed: [][]string{text(eten, dev).Targets()}}, eten, dev))
	contains(t, scores(t, Chain("steps", systems...), Side("dev", onDev)).Caption,
		"the first system (in steps, the system before it)", "test or dev sentences", "dev unknown / 60")
}

func TestADomainIsScoredAloneBesideAPaperWithSystemsInRows(t *testing.T) {
	row := Side("", right("Synthetic + auth", iuen, 40)).In("news")
	row.Label = "IU→EN"
	c := shown[report.ScoreTable](t, Scores("", "", data.WMT20Table2(), row)).Cells[0]
	equal(t, cells(c.Row, c.Column, c.Paper, c.BLEU), cells("Synthetic + auth", "IU→EN", 20.91, bleuOf(text(iuen, test).Targets()[30:], 10)))
	fails(t, Scores("", "", data.Table{}, row.In("poetry")), `no domain called "poetry"`)
}

// comparisons are all the views that set a row's systems against each other.
func comparisons(r Row) []experiment.View {
	return []experiment.View{Scores("", "", data.Table{}, r), Effects("", "", data.Table{}, r), BySize("", "", data.Table{}, r), Examples(r, 1), Movers(r, 1),
		Seeds("", 1, r), Variants("", r.Over(1)), VariantEffects("", "", r.Over(1)), Verdicts("", Gains("", r))}
}

func TestTestSetsAndDomainsAreNeverMixed(t *testing.T) {
	system := right("a", iuen, 40)
	for _, r := range []Row{Side("", right("b", eten, 10), system), Side("", system.In("Hansard"), system.In("news")), Side("", system, system.In("news"))} {
		for _, v := range comparisons(r) {
			fails(t, v, "different references")
		}
	}
}

// shouting has every word of c's test set right, in capitals.
func shouting(name string, c experiment.Corpus) System {
	return says(name, c, strings.Split(strings.ToUpper(strings.Join(text(c, test).Targets(), "\n")), "\n"))
}

func TestCasedAndLowercasedBLEUAreNeverMixed(t *testing.T) {
	lowercased, cased := shouting("a", eten), shouting("b", eten.AsInWMT20())
	for _, v := range append(comparisons(Side("", lowercased, cased)), Verdicts("", Claims("", floatsSum, lowercased, cased))) {
		fails(t, v, "give their rows one metric with By")
	}
	got := scores(t, Side("", lowercased, cased).By(score.BLEU(true))).Cells
	near(t, []float64{got[0].BLEU, got[1].BLEU}, 100, 100)
}

func floatsSum(x ...float64) float64 { return floats.Sum(x) }

func TestOneCasedSystemMakesItsRowCased(t *testing.T) {
	loud, half, cased := shouting("loud", eten), right("half", eten, 30), right("cased", eten, 10)
	cased.Of = cased.Of.Cased()
	near(t, []float64{scores(t, Side("", loud, half)).Cells[0].BLEU}, 100)
	row := Side("", loud, cased, half)
	got := scores(t, row)
	near(t, []float64{got.Cells[0].BLEU}, 0)
	contains(t, got.Caption, "case:mixed")
	claims := table(t, Verdicts("", Gains("", row), Above("", cased, loud))).Rows
	equal(t, cells(claims[0][1], claims[1][1]), cells(bleu(30), bleu(10)))
}

func TestBySetsTheMetricOfEveryNumber(t *testing.T) {
	plain := Side("plain", right("a", eten, 10), right("b", eten, 30))
	for _, metric := range []score.Metric{score.ChrF(), score.ChrFPlusPlus()} {
		want := must(metric.Bootstrap(text(eten, test).Targets(), rightLines(eten, 10), rightLines(eten, 30)))
		row := plain.By(metric)
		got := scores(t, row)
		near(t, []float64{got.Cells[1].ChrF, got.Cells[1].Low, got.Cells[1].BLEU}, want[1].Score, want[1].Low, bleu(30))
		equal(t, got.ByChrF, true)
		equal(t, table(t, Verdicts("", Gains("", row))).Rows[0][1:2], cells(want[1].Score-want[0].Score))
		equal(t, table(t, Variants("", Side("", plain.First(), row.Last()).Over(1))).Rows[0][1:2], cells(want[0].Score))
	}
	fails(t, Scores("", "", data.Table{}, Side("", plain.By(score.BLEU(true)).First(), plain.By(score.BLEU(false)).Last())), "cannot be compared")
}

func TestBLEUAndChrFNeverShareAnAxisOrAColumn(t *testing.T) {
	spaced, unspaced := Side("et", right("a", eten, 10), right("b", eten, 30)), Side("km", right("a", enkm, 10), right("b", enkm, 30))
	for _, v := range []experiment.View{Scores("", "", data.Table{}, spaced, unspaced), Effects("", "", data.Table{}, spaced, unspaced),
		BySize("", "", data.Table{}, spaced, unspaced), Seeds("", 1, spaced, unspaced), VariantEffects("", "", spaced.Over(1), unspaced.Over(1))} {
		fails(t, v, `the row "km" is judged by chrF, and those before it by BLEU`)
	}
	got := table(t, Verdicts("", Gains("et", spaced), Gains("km", unspaced)))
	equal(t, cells(got.Rows[0][0], got.Rows[1][0]), cells("et", "km (in chrF)"))
	contains(t, got.Caption, "An effect is in BLEU unless")
}

func TestAnUnknownSystemIsNamed(t *testing.T) {
	row := Side("row", right("a", eten, 10), right("b", eten, 30))
	for _, v := range append(comparisons(Side("", row.First(), row.System("c"))), Verdicts("", Claims("", floatsSum, row.System("c")).Over(2))) {
		fails(t, v, `the row "row" has no system called "c"; it has ["a" "b"]`)
	}
}

func TestEffects(t *testing.T) {
	row, want := Side("FIEN - ETEN", right("Baseline", eten, 10), right("Only Parent", eten, 5), right("Transfer", eten, 30)), against(30, 10)
	got := plot[report.Intervals](t, Effects("", "", data.WMT18Table2(), row))
	ours := got.Series[0]
	near(t, slices.Concat(ours.Value, ours.Low, ours.High, got.Series[1].Value), bleu(30)-bleu(10), want.DeltaLow, want.DeltaHigh, 24.18-21.74)
	equal(t, got.Rows, cells("FIEN - ETEN"))
	equal(t, len(plot[report.Intervals](t, Effects("", "", data.WMT18Table2(), row.By(score.ChrF()))).Series), 1) // the paper's is BLEU

	row = Side("WMT18", right("UEDIN-NMT", eten, 10), right("CUNI-Transformer", eten, 30))
	near(t, plot[report.Intervals](t, Effects("", "", data.WMT18Table6(), row)).Series[1].Value, 26.0-23.4)
}

func TestBySize(t *testing.T) {
	rows := []Row{Side("800k", right("Baseline BLEU", eten, 30), right("Child BLEU", eten, 40)),
		Side("10k", right("Baseline BLEU", eten, 5), right("Child BLEU", eten.Sample(0.25), 10))}
	plots := shown[report.Figure](t, BySize("", "", data.WMT18Table3(), rows...)).Plots
	ours, theirs := plots[0].(report.Curves).Series, plots[1].(report.Curves).Series
	near(t, slices.Concat(ours[0].X, ours[0].Y, ours[1].Y, ours[0].Low[:1]), 400, 100, bleu(40), bleu(10), bleu(30), bleu(5), against(40, 30).Low)
	near(t, slices.Concat(theirs[0].X, theirs[0].Y, theirs[1].Y), 800_000, 10_000, 19.74, 12.46, 17.03, 1.95)
	equal(t, len(shown[report.Figure](t, BySize("", "", data.Table{}, rows...)).Plots), 1)
	rows[0].Systems = append(rows[0].Systems, right("Another", eten, 50))
	if third := plot[report.Curves](t, BySize("", "", data.Table{}, rows[0])).Series[2]; third.Label == "Another" {
		near(t, third.Y, bleu(50))
	} else {
		t.Errorf("the third line is %+v", third)
	}
	fails(t, BySize("", "", data.Table{}, Side("", As("", saved().Translate(eten, test)))), "trained elsewhere")
}

func TestExamples(t *testing.T) {
	var want [][]string
	for i, p := range readAtAGlance(text(eten, test), 2) {
		want = append(want, cells(i+1, "Source", p.Source), cells("", "Reference", p.Target), cells("", "loud", strings.ToUpper(p.Target)), cells("", "exact", p.Target))
	}
	equal(t, table(t, Examples(Side("", shouting("loud", eten), right("exact", eten, 60)), 2)).Rows, want)
}

func TestMovers(t *testing.T) {
	pairs := text(eten, test)
	before, after := pairs.Targets(), pairs.Targets()
	before[3], before[7], after[9], after[20], after[21] = before[3]+" 0", "000", after[9]+" 0", "000", after[21]+" 0"
	got := table(t, Movers(Side("", says("before", eten, before), says("after", eten, after)), 1))
	equal(t, got.Rows, [][]string{
		{"+100", "Source", pairs[7].Source}, {"", "Reference", pairs[7].Target}, {"", "before", "000"}, {"", "after", pairs[7].Target},
		{"-100", "Source", pairs[20].Source}, {"", "Reference", pairs[20].Target}, {"", "before", pairs[20].Target}, {"", "after", "000"},
	})
	contains(t, got.Caption, "2 gain, 3 lose and 55 stay the same")
}

func TestWithQuotesFollowsTheSource(t *testing.T) {
	quoted := eten.MapAll(func(p corpus.Pair) corpus.Pair {
		return corpus.Pair{Source: "„" + p.Source + "“", Target: "„" + p.Target + "“"}
	})
	var lines []string
	for _, p := range text(eten, test) {
		lines = append(lines, `"`+p.Target+`"`)
	}
	got := scores(t, Side("", says("plain", quoted, lines), says("corrected", quoted, lines).WithQuotes())).Cells
	if got[0].BLEU > 90 || math.Abs(got[1].BLEU-100) > 1e-6 {
		t.Errorf("got %+v", got)
	}
}

func TestARowAndASystemHaveTheirOwnNamesBesideThePapers(t *testing.T) {
	row := Side("all", right("Baseline BLEU", eten, 10), right("Mine", eten, 30).InPaper("Child BLEU")).Counted().InPaper("800k")
	c := shown[report.ScoreTable](t, Scores("", "", data.WMT18Table3(), row)).Cells[1]
	equal(t, cells(c.OurRow, c.OurColumn, c.Row, c.Column, c.Paper), cells("400 pairs", "Mine", "800k", "Child BLEU", 19.74))
	theirs := shown[report.Figure](t, BySize("", "", data.WMT18Table3(), row)).Plots[1].(report.Curves).Series[0]
	near(t, []float64{theirs.X[0], theirs.Y[0]}, 800_000, 19.74)
}
