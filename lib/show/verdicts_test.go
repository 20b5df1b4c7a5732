package show

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
)

func TestVerdicts(t *testing.T) {
	low, high, want := right("low", eten, 10), right("high", eten, 30), against(30, 10)
	misspelt := strings.Split(strings.ReplaceAll(strings.Join(text(eten, test).Targets(), " \n")+" ", " ", "0 "), "\n")
	got := table(t, Verdicts("",
		Gains("gain", Side("", low, high)), Above("loss", low, high), Above("one line", right("", eten, 11), low),
		Above("words, not letters", low, says("", eten, misspelt)),
		Claims("two corpora", func(x ...float64) float64 { return x[0] - 2*x[1] }, right("", fien, 60), low))).Rows
	equal(t, got[0], cells("gain", bleu(30)-bleu(10), between(want.DeltaLow, want.DeltaHigh), "holds", chrF(30)-chrF(10)))
	equal(t, got[1], cells("loss", bleu(10)-bleu(30), between(-want.DeltaHigh, -want.DeltaLow), "does not hold", chrF(10)-chrF(30)))
	equal(t, cells(got[2][2][:7], got[2][3]), cells("0.00 to", "not significant"))
	equal(t, cells(got[3][1], got[3][3], got[3][4][:1]), cells(bleu(10), "mixed", "-"))
	equal(t, got[4][1:2], cells(100-2*bleu(10)))
}

func TestAVerdictAgreesWithItsPrintedInterval(t *testing.T) {
	var claims []Claim
	for n := 25; n <= 35; n++ {
		claims = append(claims, Above("", right("", eten, n), right("", eten, 30)))
	}
	seen := map[string]bool{}
	for _, row := range table(t, Verdicts("", claims...)).Rows {
		var low, high float64
		must(fmt.Sscanf(row[2], "%f to %f", &low, &high))
		if seen[row[3]] = true; (row[3] == "holds") != (low > 0) || (row[3] == "does not hold") != (high < 0) {
			t.Errorf("got %q", row)
		}
	}
	equal(t, len(seen), 3)
}

func TestAVerdictNeedsEverySeed(t *testing.T) {
	claim := Above("gain", right("", eten, 50, 50, 9), right("", eten, 10, 10, 10))
	got := table(t, Verdicts("", claim.Over(2), claim.Over(3))).Rows
	equal(t, cells(got[0][0], got[0][3]), cells("gain (2 of the 3 seeds)", "holds"))
	equal(t, cells(got[1][0], got[1][1], got[1][3]), cells("gain", (2*bleu(50)+bleu(9))/3-bleu(10), "not significant"))
}

func study() Row {
	return Side("study", right("base", eten, 10, 20), right("worse", eten, 2, 5), right("better", eten, 30, 50))
}

// gain is the mean lead of study's last system.
func gain(of func(int) float64) float64 { return (of(30) - of(10) + of(50) - of(20)) / 2 }

func gainInterval() (low, high float64) {
	s := must(score.BLEU(true).Resample(text(eten, test).Targets(), rightLines(eten, 30), rightLines(eten, 10), rightLines(eten, 50), rightLines(eten, 20)))
	draws := make([]float64, score.Resamples)
	for i := range draws {
		draws[i] = (s[0].Draws[i] - s[1].Draws[i] + s[2].Draws[i] - s[3].Draws[i]) / 2
	}
	slices.Sort(draws)
	return draws[25], draws[974]
}

func TestSeeds(t *testing.T) {
	got := table(t, Seeds("", 2, study()))
	equal(t, got.Title, "BLEU over 2 seeds")
	equal(t, got.Rows[0][:4], cells("study, test set", "base", (bleu(10)+bleu(20))/2, between(bleu(10), bleu(20))))
	equal(t, got.Rows[1][:4], cells("", "better", (bleu(30)+bleu(50))/2, between(bleu(30), bleu(50))))
	equal(t, got.Rows[2], cells("", "Gain", gain(bleu), between(bleu(30)-bleu(10), bleu(50)-bleu(20)), between(gainInterval()), "holds", gain(chrF)))
}

func TestVariants(t *testing.T) {
	got := table(t, Variants("", study().Over(2)))
	equal(t, got.Header, cells("", "Mean BLEU", "Range", "Gain", "95% interval", "Verdict", "chrF gain"))
	equal(t, got.Rows[0], cells("base", (bleu(10)+bleu(20))/2, between(bleu(10), bleu(20)), "", "", "", ""))
	equal(t, got.Rows[1][5], "worse")
	equal(t, got.Rows[2], cells("better", (bleu(30)+bleu(50))/2, between(bleu(30), bleu(50)), gain(bleu), between(gainInterval()), "better", gain(chrF)))
	equal(t, table(t, Variants("", study().Over(1))).Rows[2][:3], cells("better", bleu(30), bleu(30)-bleu(10)))
}

func TestVariantEffects(t *testing.T) {
	got := plot[report.Intervals](t, VariantEffects("", "", study().Over(2)))
	s := got.Series[0]
	low, high := gainInterval()
	equal(t, got.Rows, cells("worse", "better"))
	near(t, append(s.Value, s.Low[1], s.High[1]), (bleu(2)-bleu(10)+bleu(5)-bleu(20))/2, gain(bleu), low, high)
}

func TestOverSeedsFollowsTheLab(t *testing.T) {
	row := Side("", study().First(), study().Last())
	t.Cleanup(func() { lab.Scale.Seeds = 1 })
	for seeds, want := range map[int]float64{1: bleu(30) - bleu(10), 2: gain(bleu)} {
		lab.Scale.Seeds = seeds
		equal(t, len(row.OverSeeds().Needs(lab)), 2*seeds)
		equal(t, len(Gains("", row).OverSeeds().Needs(lab)), 2*seeds)
		equal(t, table(t, Verdicts("", Gains("", row).OverSeeds())).Rows[0][1:2], cells(want))
		equal(t, table(t, Seeds("", 0, row)).Rows[2][2:3], cells(want))
		near(t, plot[report.Intervals](t, VariantEffects("", "", row.OverSeeds())).Series[0].Value, want)
		near(t, plot[report.Intervals](t, VariantEffects("", "", row.Over(1))).Series[0].Value, bleu(30)-bleu(10))
	}
}

func TestAReasonIsShownOnlyIfItsClaimDoesNotHold(t *testing.T) {
	low, high := right("low", eten, 10), right("high", eten, 30)
	caption := table(t, Verdicts("", Above("gain", high, low).Otherwise("First."), Above("loss", low, high).Otherwise("Second."),
		Above("tie", low, low).Otherwise("Third."), Above("no reason", low, high))).Caption
	lines := strings.Split(caption, "\n")
	equal(t, lines[:len(lines)-1], []string{"“loss”: Second.", "“tie”: Third."})
}
