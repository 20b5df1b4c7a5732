package show

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
	"github.com/heirloom-mt/heirloom/lib/search"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// effect has the given value, and its opposite in some of the resamples.
func effect(value float64, opposite int) score.Sampled {
	return score.Sampled{Value: value, Draws: append(slices.Repeat([]float64{value}, score.Resamples-opposite), slices.Repeat([]float64{-value}, opposite)...)}
}

func TestVerdicts(t *testing.T) {
	for i, c := range []struct {
		want  string
		seeds []score.Sampled
	}{
		{"holds", []score.Sampled{effect(1, 49)}},
		{"not significant", []score.Sampled{effect(1, 50)}},
		{"not significant", []score.Sampled{effect(0, 0)}},
		{"does not hold", []score.Sampled{effect(-1, 0)}},
		{"holds", []score.Sampled{effect(3, 0), effect(0.1, 400)}},
		{"not significant", []score.Sampled{effect(3, 0), effect(3, 0), effect(-0.1, 400)}},
	} {
		if got := verdict(c.seeds...); got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestTablesAgreeWithTheScorer(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	lab := experiment.NewLab(t.Context(), must(experiment.LoadScale("smoke")), 1, report.Display{})
	iuen := experiment.Pairs("iu", "en")
	model := experiment.Baseline(iuen, experiment.BalancedVocab(iuen, iuen))
	var systems []System
	var halves [][]string
	for i, name := range []string{"Authentic (baseline)", "Transfer from CS-EN", "Synthetic + auth"} {
		systems = append(systems, As(name, model.WithSteps([]int{40, 100, 70}[i]).On(experiment.Test)))
		halves = append(halves, must(lab.Lines(systems[i].Of))[30:])
	}
	want := must(score.BLEU(true).Bootstrap(must(lab.Text(iuen, experiment.Test)).Targets()[30:], halves[1], halves[2]))[1]

	row := Chain("", systems...).In("news")
	row.Label = "IU→EN"
	got := must(Scores("", "", data.WMT20Table2(), row).Render(lab)).(report.ScoreTable).Cells[2]
	if got.Row != "Synthetic + auth" || got.Paper != 20.91 || got.BLEU != want.Score || got.Low != want.Low || got.P != want.P {
		t.Errorf("got %+v, want %+v", got, want)
	}

	whole := Side("row", systems[0], systems[1])
	var gains []float64
	for seed := range uint64(2) {
		gains = append(gains, must(systems[1].reseeded(seed).measure(lab)).Value-must(systems[0].reseeded(seed).measure(lab)).Value)
	}
	for seeds, want := range map[int]float64{1: gains[0], 2: (gains[0] + gains[1]) / 2} {
		table := must(Variants("", whole.Over(seeds)).Render(lab)).(report.Table)
		if got := table.Rows[1][slices.Index(table.Header, "Gain")]; got != twoPlaces(want) || len(table.Rows[1]) != len(table.Header) {
			t.Errorf("over %d seeds: %q under %q, want a gain of %.2f", seeds, table.Rows[1], table.Header, want)
		}
		if claim := must(Verdicts("", Gains("", whole).Over(seeds)).Render(lab)).(report.Table).Rows[0]; claim[1] != twoPlaces(want) {
			t.Errorf("over %d seeds: %q, want an effect of %.2f", seeds, claim, want)
		}
		plot := must(VariantEffects("", "", whole.Over(seeds)).Render(lab)).(report.Figure).Plots[0].(report.Intervals)
		if got := plot.Series[0].Value; len(got) != 1 || twoPlaces(got[0]) != twoPlaces(want) {
			t.Errorf("over %d seeds: plotted %v, want a gain of %.2f", seeds, got, want)
		}
	}
	line := must(Seeds("", 2, whole).Render(lab)).(report.Table).Rows[2]
	if gains[0] == gains[1] || line[2] != fmt.Sprintf("%.2f", (gains[0]+gains[1])/2) || line[3] != span(slices.Min(gains), slices.Max(gains)) {
		t.Errorf("got %q for gains of %v", line, gains)
	}
	if _, err := Scores("", "", data.Table{}, whole.In("poetry")).Render(lab); err == nil {
		t.Error("an unknown domain was scored")
	}
	if !math.IsNaN(data.WMT18Table4().Score("EN-FI", "Transfer learning")) {
		t.Error("the paper has no such cell")
	}
}

func TestSourceQuotesWholeFunctions(t *testing.T) {
	got := string(must(Source(search.Source, "LengthPenalty", "advance").Render(nil)).(report.Code))
	if !strings.HasPrefix(got, "// LengthPenalty") || !strings.HasSuffix(got, "\n}") || !strings.Contains(string(must(search.Source.ReadFile("beam.go"))), strings.SplitN(got, "\n\n", 2)[1]) {
		t.Errorf("got\n%s", got)
	}
	if _, err := Source(search.Source, "renamed").Render(nil); err == nil {
		t.Error("a missing function was quoted")
	}
}
