package show

import (
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
	"gonum.org/v1/gonum/floats"
)

func TestBootstrap(t *testing.T) {
	gains := func(references, first, last []string) []float64 {
		s := must(score.BLEU(true).Resample(references, first, last))
		return s[1].Minus(s[0]).Draws
	}
	row, want := Side("", right("low", eten, 10), right("high", eten, 30)), against(30, 10)
	got := plot[report.Curves](t, Bootstrap("", row, gains))
	near(t, []float64{floats.Sum(got.Series[0].Y), got.Marks[1].X, got.Marks[2].X}, score.Resamples, want.DeltaLow, want.DeltaHigh)

	fails(t, Bootstrap("", row, func(r, first, last []string) []float64 { return gains(r, last, first) }), "on resample 1 ")
	fails(t, Bootstrap("", row, func(_, _, _ []string) []float64 { return nil }), "has 0 resamples")
}

func TestEnsembles(t *testing.T) {
	lab.Scale.Seeds = 2
	defer func() { lab.Scale.Seeds = 1 }()
	got := table(t, Ensembles("", parent)).Rows[0]
	var x []float64
	for _, lines := range [][]string{must(lab.Lines(parent.On(dev))), must(lab.Lines(parent.Reseeded(1).On(dev))), must(lab.Lines(parent.Ensemble(2).Translate(fien, dev)))} {
		x = append(x, must(score.BLEU(true).Corpus(lines, text(fien, dev).Targets())))
	}
	equal(t, got[1:4], []string{twoPlaces(x[0]) + ", " + twoPlaces(x[1]), twoPlaces(x[2]), twoPlaces(x[2] - slices.Max(x[:2]))})
}
