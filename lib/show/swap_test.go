package show

import (
	"math"
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
)

func TestAColourFollowsTheRole(t *testing.T) {
	baseline := experiment.Baseline(eten, vocab)
	equal(t, styles([]experiment.Model{baseline, child, parent, child.Reseeded(1)}), []int{baselineStyle, childStyle, parentStyle, firstSpareStyle})
	rich := experiment.Baseline(fien, vocab)
	equal(t, styles([]experiment.Model{baseline, rich, rich.Transfer(eten)}), []int{baselineStyle, parentStyle, childStyle})
	equal(t, plot[report.Curves](t, Curves("", "", child)).Series[0].Style, childStyle)
}

func TestSwap(t *testing.T) {
	plots := shown[report.Figure](t, Swap("", "", parent, child)).Plots
	loss, rate := plots[0].(report.Curves).Series[1], plots[1].(report.Curves).Series[1]
	near(t, append(loss.X, plots[0].(report.Curves).Marks[0].X), 0.031, 0.04, 0.05, 0.06, 0.03)
	near(t, loss.Y[:2], must(lab.Record(child.WithSteps(1))).Training.Curve[0].Loss, must(lab.Record(child)).Training.Curve[0].Loss)
	near(t, []float64{rate.X[0], rate.Y[0]}, 0.031, 0.6/math.Sqrt(32*31))
}

func TestForgetting(t *testing.T) {
	got := plot[report.Curves](t, Forgetting("", "", child, 1, 30)).Series // the child itself ends at 30 too
	on := func(c experiment.Corpus) float64 {
		return must(score.BLEU(true).Corpus(must(lab.Lines(child.Translate(c, dev))), text(c, dev).Targets()))
	}
	near(t, slices.Concat(got[0].X, got[0].Y[1:], got[1].Y[1:]), 1, 30, on(fien), on(eten))
	fails(t, Forgetting("", "", parent, 1), "has no parent")
}
