package show

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// Short pairs among longer ones, so that some share a row.
var packed = experiment.Baseline(eten.Map(func(p corpus.Pair) corpus.Pair {
	if len(p.Source)%2 == 0 {
		return corpus.Pair{Source: strings.Fields(p.Source)[0], Target: strings.Join(strings.Fields(p.Target)[:2], " ")}
	}
	return p
}), vocab)

func tokens(sentence string) []string { return append(lab.Segment(vocab, sentence), "EOS") }

func TestBatch(t *testing.T) {
	known := map[[2]string]bool{}
	for _, p := range text(packed.Corpus, experiment.Train) {
		known[[2]string{strings.Join(tokens(p.Source), " "), strings.Join(tokens(p.Target), " ")}] = true
	}
	got, total := table(t, Batch(packed, 1000)), 0
	for row := range slices.Chunk(got.Rows, 2) {
		sources, targets := strings.SplitAfter(row[0][2], "EOS"), strings.SplitAfter(row[1][2], "EOS")
		for i := range len(sources) - 1 {
			if total += words(targets[i]); !known[[2]string{strings.TrimSpace(sources[i]), strings.TrimSpace(targets[i])}] {
				t.Errorf("%q and %q are no training pair", sources[i], targets[i])
			}
		}
	}
	contains(t, got.Caption, fmt.Sprintf("%d rows of %d source and %d target positions, with %d target tokens", len(got.Rows)/2, words(got.Rows[0][2]), words(got.Rows[1][2]), total))
	equal(t, table(t, Batch(packed, 2)).Rows, got.Rows[:4])
	equal(t, lab.Store.Has(must(lab.Key(packed))), false)
}

func TestMasks(t *testing.T) {
	fullest := slices.MaxFunc(slices.Collect(slices.Chunk(table(t, Batch(packed, 1000)).Rows, 2)), func(a, b [][]string) int {
		return strings.Count(a[0][2], "EOS") - strings.Count(b[0][2], "EOS")
	})
	source, target := strings.Fields(fullest[0][2]), strings.Fields(fullest[1][2])
	pairAt := func(row []string, i int) int { return strings.Count(strings.Join(row[:i], " "), "EOS") }
	got := shown[report.Figure](t, Masks("", packed))
	contains(t, got.Title, fmt.Sprint("a row of ", pairAt(source, len(source)), " pairs"))
	for i, c := range []struct{ queries, keys []string }{{source, source}, {target, target}, {target, source}} {
		values := got.Plots[i].(report.HeatMap).Values
		for q, token := range c.queries {
			if token == "PAD" {
				equal(t, slices.Max(values[q]) < 0.5, true)
				continue
			}
			want := make([]float64, len(c.keys))
			for k := range want {
				if pairAt(c.queries, q) == pairAt(c.keys, k) && (i != 1 || k <= q) {
					want[k] = 1
				}
			}
			equal(t, values[q], want)
		}
	}
}

// even gives each key the same weight, whatever the query.
func even(h transformer.Heads) (output, weights *graph.Node) {
	h.Queries = graph.ZerosLike(h.Queries)
	return transformer.ScaledDotProduct(h)
}

// withoutEOS drops the last token, which a translation that reaches the length limit lacks.
func withoutEOS(rows [][]string) [][]string {
	return slices.DeleteFunc(rows, func(row []string) bool { return row[0] == "EOS" })
}

func TestProbabilities(t *testing.T) {
	sentence := text(eten, dev)[0].Source
	translation := must(lab.Lines(child.On(dev)))[0]
	got := table(t, Probabilities(child, sentence))
	contains(t, got.Title, "“"+translation+"”")
	var want [][]string
	for i, p := range lab.Inspect(child, sentence, translation).Probabilities {
		want = append(want, cells(tokens(translation)[i], fmt.Sprintf("%.3f", p)))
	}
	equal(t, withoutEOS(got.Rows), withoutEOS(want))
}

var indifferent = child.WithAttention(even).WithSteps(5)

func isEven(t *testing.T, got report.HeatMap, source string) {
	t.Helper()
	n := len(tokens(source))
	equal(t, got.Columns, tokens(source))
	near(t, slices.Concat(got.Values...), slices.Repeat([]float64{1 / float64(n)}, n*len(got.Rows))...)
}

func TestAttentionTo(t *testing.T) {
	sentence := text(eten, dev)[0].Source
	isEven(t, plot[report.HeatMap](t, AttentionTo("", indifferent, sentence)), sentence)
	written := strings.Join(plot[report.HeatMap](t, AttentionTo("", child, sentence)).Rows, "")
	equal(t, strings.TrimSuffix(written, "EOS"), strings.Join(lab.Segment(vocab, lab.Translate(child, sentence)), ""))
}

func TestAttention(t *testing.T) {
	pair, got := readAtAGlance(text(eten, dev), 1)[0], plot[report.HeatMap](t, Attention("", indifferent))
	isEven(t, got, pair.Source)
	equal(t, got.Rows, tokens(pair.Target))
}
