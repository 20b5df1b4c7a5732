package show

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/chimera"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
)

var (
	phraseBased = experiment.PhraseBased(eten, eten.Mono())
	ranking     = fien.RankedBy(fien.ApartFromMono().Mono().WithWords(4, 4))
)

func TestAlignment(t *testing.T) {
	// The toy languages put the verb after its object, and the first pair with 8 words has an object.
	pairs := text(eten, experiment.Train)
	pair := pairs[slices.IndexFunc(pairs, func(p corpus.Pair) bool { return words(p.Target) == 8 })]
	got, want := plot[report.HeatMap](t, Alignment("", phraseBased)), make([][]float64, 8)
	for target, source := range []int{0, 1, 2, 6, 3, 4, 5, 7} {
		want[target] = make([]float64, 8)
		want[target][source] = 1
	}
	equal(t, [][]string{got.Columns, got.Rows}, [][]string{strings.Fields(pair.Source), strings.Fields(pair.Target)})
	equal(t, got.Values, want)
}

// A phrase that starts every sentence, and that is translated in two ways, three times to one.
func greeting(t *testing.T) experiment.Chimera {
	t.Helper()
	greet := func(pairs corpus.Corpus) string {
		for i := range pairs {
			pairs[i].Source, pairs[i].Target = "aa bb cc "+pairs[i].Source, []string{"xx yy zz ", "xx yy ww "}[i%4/3]+pairs[i].Target
		}
		return files(t, pairs)
	}
	c := experiment.Own(experiment.Files{Name: "greeting", Train: greet(text(eten, experiment.Train)), Dev: greet(text(eten, dev)[:10]), Test: greet(text(eten, test)[:10])})
	return experiment.PhraseBased(c, c.Mono(file(t, "mono.txt", text(c, experiment.Train).Targets())))
}

func TestPhrases(t *testing.T) {
	c := greeting(t)
	got := table(t, Phrases("", c, 2))
	equal(t, got.Title, "Translations of “aa bb cc”")
	var want [][]string
	for i, target := range []string{"xx yy zz", "xx yy ww"} {
		want = append(want, cells("authentic", target))
		for _, p := range must(c.PhraseTables(lab))[0]["aa bb cc"][i].Scores {
			want[i] = append(want[i], fmt.Sprintf("%.4f", p))
		}
	}
	equal(t, got.Rows, want)
	equal(t, table(t, Phrases("", c, 1)).Rows, want[:1])
}

func TestTuning(t *testing.T) {
	got, tuned := plot[report.Curves](t, Tuning("", phraseBased)).Series[0], must(phraseBased.Tuned(lab))
	equal(t, got, report.Series{Label: "authentic", X: []float64{0, 1, 2, 3, 4}[:len(tuned.Iterations)], Y: tuned.Iterations})
	near(t, []float64{slices.Max(got.Y)}, must(score.BLEU(false).Corpus(must(lab.Lines(phraseBased.On(dev))), text(eten, dev).Targets())))
}

func TestWeights(t *testing.T) {
	member := func(part experiment.Part) string {
		lines := text(eten, part).Targets()
		lines[0] = "nothing"
		return file(t, "output.txt", lines)
	}
	c := phraseBased.With(experiment.Outputs("member", member(dev), member(test)))
	got := table(t, Weights("", c))
	w, counts, total := must(c.Tuned(lab)).Weights, must(lab.Record(c.On(dev))).Counts, words(must(lab.Lines(c.On(dev)))...)
	for i, name := range []string{"authentic", "member"} {
		want := cells(name)
		for _, x := range w.OfTable(i) {
			want = append(want, fmt.Sprintf("%.3f", x))
		}
		equal(t, got.Rows[i], append(want, share(counts[fmt.Sprint("table_", i)], total)))
	}
	contains(t, got.Caption, fmt.Sprintf("language model %.3f", w[chimera.LanguageModel]))
}

func TestSelection(t *testing.T) {
	n := lab.Scale.Chimera.Select
	equal(t, table(t, Selection("", ranking.Best())).Rows, [][]string{cells("all", 2000, n, share(n, 2000))})
}

func TestExtremes(t *testing.T) {
	ranks, best, worst := must(ranking.Ranks(lab)), -1, -1
	pool := text(fien, experiment.Train)
	for i, p := range pool {
		if words(p.Source) >= 6 && (best < 0 || ranks[i] < ranks[best]) {
			best = i
		}
		if words(p.Source) >= 6 && (worst < 0 || ranks[i] >= ranks[worst]) {
			worst = i
		}
	}
	row := func(i int) []string { return cells(float64(ranks[i]), pool[i].Source, pool[i].Target) }
	equal(t, table(t, Extremes(ranking, 1)).Rows, [][]string{row(best), row(worst)})
}
