package show

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/probe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
)

func labelsOf(d report.Diagram, fills ...report.Fill) (labels []string) {
	for _, b := range d.Boxes {
		if slices.Contains(fills, b.Fill) {
			labels = append(labels, b.Label)
		}
	}
	return labels
}

func TestHeads(t *testing.T) {
	got := plot[report.Grid](t, Heads("", "", [][][]float64{{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}, []string{"a", "b"}))
	equal(t, got.Values, [][]float64{{1, 2, 5, 6}, {3, 4, 7, 8}})
	equal(t, got.Columns, []string{"a", "b", "a", "b"})
}

func TestTiles(t *testing.T) {
	got := plot[report.Diagram](t, Tiles("", "", Cut{"One", []string{"sal", "vesta_", "fail_", "ja_"}}))
	equal(t, labelsOf(got, report.Blue), []string{"sal", "vesta_", "ja_"})
	equal(t, labelsOf(got, report.Bare), []string{"One: 4 tokens"})
	fails(t, Tiles("", ""), "at least one cut")
}

func TestPieceTiles(t *testing.T) {
	got := plot[report.Diagram](t, PieceTiles("", vocab, experiment.ParentOnlyVocab(fien, eten)))
	equal(t, len(labelsOf(got, report.Bare)), 6)
	contains(t, strings.Join(labelsOf(got, report.Bare), "\n"), "et, balanced", "et, parent-only", "fi, balanced", "en, parent-only")
}

func TestBeamTree(t *testing.T) {
	h := func(logProb float64, ids ...int32) search.Hypothesis {
		return search.Hypothesis{IDs: ids, LogProb: logProb}
	}
	got := plot[report.Diagram](t, BeamTree("", vocab, [][]search.Hypothesis{
		{h(-1, 5), h(-2, 6)}, {h(-2.5, 5, 7), h(-3, 6, 1)}, {h(-3, 6, 1), h(-4, 5, 7, 8)}}))
	equal(t, labelsOf(got, report.Blue), []string{lab.TokensOf(vocab, 6)[0] + "    -2.00", "EOS    -3.00"})
	equal(t, len(got.Arrows), 3)
	fails(t, BeamTree("", vocab, nil), "at least one step")
}

func TestArchitecture(t *testing.T) {
	got := plot[report.Diagram](t, Architecture(""))
	equal(t, len(labelsOf(got, report.Orange)), 3)
	for _, b := range got.Boxes {
		if b.X < 0 || b.Y < 0 || b.X+b.W > got.Width || b.Y+b.H > got.Height {
			t.Errorf("%+v lies outside", b)
		}
	}
}

func TestTranslations(t *testing.T) {
	sentence := text(eten, dev)[0].Source
	equal(t, table(t, Translations(sentence, child)).Rows, [][]string{{"Source", sentence}, {child.Label(), must(lab.Lines(child.On(dev)))[0]}})
}

func TestProbesReadTheModel(t *testing.T) {
	sentence := text(eten, dev)[0].Source
	inside := lab.Inspect(child, sentence, text(eten, dev)[0].Target)
	target, _ := lab.Tokenise(vocab, text(eten, dev)[0].Target)
	near(t, []float64{math.Exp(lab.NextToken(child, sentence)(target[:1])[target[1]])}, inside.Probabilities[1])

	gain := func(w probe.Weights) []*graph.Node { return []*graph.Node{w.Get("encoder/norm/gain")} }
	equal(t, lab.EvalUntrained(child, gain)[0][0][0], 1)
	equal(t, lab.EvalWith(child, gain)[0][0][0] != 1, true)
}

func TestDraw(t *testing.T) {
	values := [][]float64{{1, -2}}
	equal(t, plot[report.Grid](t, Draw("", "", Grid("In", values, []string{"row"}, nil))), report.Grid{Title: "In", Values: values, Rows: []string{"row"}})
	fails(t, Draw("", ""), "at least one plot")
}
