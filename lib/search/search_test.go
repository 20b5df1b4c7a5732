package search

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// model is untrained, but tilted towards EOS so that its translations end at many different lengths.
func model(vocab int) transformer.Trained {
	c := transformer.Config{Vocab: vocab, Layers: 2, Width: 16, FeedForward: 32, Heads: 2}
	w := c.Init(1)
	for i, p := range c.Params() {
		for j := range w[i] {
			switch {
			case p.Name == "decoder/norm/bias":
				w[i][j] = 1.5 * w[0][wordpiece.EOS*c.Width+j]
			case len(p.Dims) == 2 && i > 0:
				w[i][j] *= 2.5 // or else each token only repeats the one before
			}
		}
	}
	return transformer.Trained{Config: c, Weights: w}
}

func sentences(n, longest, vocab int) []transformer.Sentence {
	r, out := rand.New(rand.NewPCG(1, 2)), make([]transformer.Sentence, n)
	for i := range out {
		for range 1 + r.IntN(longest) {
			out[i] = append(out[i], 2+r.Int32N(int32(vocab-2)))
		}
		out[i] = append(out[i], wordpiece.EOS)
	}
	return out
}

func search(t *testing.T, b *backend.Backend, m transformer.Trained, o Options, sources []transformer.Sentence) []Hypothesis {
	t.Helper()
	s := must(New(b, m, o))
	defer s.Close()
	return must(s.Search(t.Context(), sources))
}

func same(a, b Hypothesis) bool {
	return slices.Equal(a.IDs, b.IDs) && math.Abs(a.LogProb-b.LogProb) < 2e-3
}

// uncached returns a function that gives the log-probabilities after a prefix, by the forward pass of training.
func uncached(t *testing.T, m transformer.Trained) func(source, prefix transformer.Sentence) []float32 {
	b := must(backend.New("go"))
	weights, v := m.Weights.Upload(b, m.Config.Params()), m.Config.Vocab
	p := b.Program("uncached", func(in []*graph.Node) []*graph.Node {
		n := len(weights)
		return []*graph.Node{graph.LogSoftmax(transformer.New(m.Config, in[:n]).WithParts(m.Parts).Logits(in[n], in[n+1]))}
	})
	t.Cleanup(p.Close)
	return func(source, prefix transformer.Sentence) []float32 {
		row := func(s transformer.Sentence) transformer.Rows {
			return transformer.Rows{Sentences: [][]transformer.Sentence{{s}}, Length: 32}
		}
		out := p.Run(weights, row(source).Upload(b), row(append(slices.Clip(prefix), wordpiece.EOS)).Upload(b))
		return backend.Download[float32](b, out[0])[len(prefix)*v:][:v]
	}
}

// plainSearch has no cache, no batch, no shortlist and no early stop. It looks at width candidates a step.
func plainSearch(next func(source, prefix transformer.Sentence) []float32, source transformer.Sentence, o Options, width int) Hypothesis {
	alive, finished := []Hypothesis{{}}, []Hypothesis(nil)
	for step := 0; step < len(source)+o.Extra && len(alive) > 0; step++ {
		var all []Hypothesis
		for _, h := range alive {
			for id, logProb := range next(source, h.IDs) {
				if id > wordpiece.EOS || id == wordpiece.EOS && step > 0 {
					all = append(all, Hypothesis{IDs: append(slices.Clip(h.IDs), int32(id)), LogProb: h.LogProb + float64(logProb)})
				}
			}
		}
		slices.SortFunc(all, func(a, b Hypothesis) int { return cmp.Compare(b.LogProb, a.LogProb) })
		alive = nil
		for _, h := range all[:min(len(all), width)] {
			if h.IDs[step] == wordpiece.EOS {
				finished = append(finished, h)
			} else if len(alive) < o.Beam {
				alive = append(alive, h)
			}
		}
	}
	if len(finished) == 0 {
		return alive[0]
	}
	score := func(h Hypothesis) float64 { return h.LogProb / math.Pow(float64(5+len(h.IDs))/6, o.Alpha) }
	return slices.MaxFunc(finished, func(a, b Hypothesis) int { return cmp.Compare(score(a), score(b)) })
}

// The attention here depends on positions, which lie otherwise in the cache than in a row.
func TestAModelWithItsOwnFunctionsIsSearchedAsItIsTrained(t *testing.T) {
	b, papers, o := must(backend.Open()), model(150), Options{Beam: 3, Alpha: 1, Extra: 8}
	for _, parts := range []transformer.Parts{
		{Attention: func(h transformer.Heads) (_, _ *graph.Node) {
			near := graph.LessThan(graph.Abs(graph.Sub(h.QueryPositions, h.KeyPositions)), graph.ConstAs(h.KeyPositions, 3))
			first := graph.BroadcastToShape(graph.IsZero(h.KeyPositions), h.Mask.Shape())
			h.Mask = graph.And(h.Mask, graph.Or(near, first))
			return transformer.ScaledDotProduct(h)
		}},
		{FeedForward: func(x *graph.Node, l transformer.Layer) *graph.Node { return l.Out(graph.Tanh(l.In(x))) }},
		{Positions: func(length, width int) [][]float32 { return transformer.PositionSignal(length+5, width)[5:] }},
	} {
		m, sources := papers, sentences(5, 10, 150)
		m.Parts = parts
		next, found := uncached(t, m), search(t, b, m, o, sources)
		for i, got := range found {
			if want := plainSearch(next, sources[i], o, 6); !same(got, want) {
				t.Errorf("%v, source %v:\n got %v\nwant %v", parts.Replaced(), sources[i], got, want)
			}
		}
		if slices.EqualFunc(found, search(t, b, papers, o, sources), same) {
			t.Errorf("%v changed nothing", parts.Replaced())
		}
	}
}

func TestCachedSearchEqualsUncached(t *testing.T) {
	b := must(backend.Open())
	for _, c := range []struct {
		vocab, width int
		Options
	}{
		{150, 1, Options{Beam: 1, Alpha: 1, Extra: 12}}, // greedy
		{150, 8, Options{Beam: 4, Alpha: 1, Extra: 12}},
		{128, 6, Options{Beam: 3, Alpha: 2, Extra: 12}},
		{5, 16, Options{Beam: 8, Alpha: 0.6, Extra: 2}}, // fewer tokens than hypotheses
	} {
		m, sources, lengths := model(c.vocab), sentences(10, 12, c.vocab), map[int]bool{}
		next := uncached(t, m)
		for i, got := range search(t, b, m, c.Options, sources) {
			if want := plainSearch(next, sources[i], c.Options, c.width); !same(got, want) {
				t.Errorf("%+v, source %v:\n got %v\nwant %v", c, sources[i], got, want)
			}
			lengths[len(got.IDs)] = true
		}
		if c.vocab > 5 && len(lengths) < 3 {
			t.Errorf("%+v: the translations have only the lengths %v, which tests too little", c, lengths)
		}
	}
}

func TestBatchMatesAndBackendChangeNothing(t *testing.T) {
	m, o, sources := model(150), Options{Beam: 8, Alpha: 1, Extra: 20}, sentences(70, 60, 150)
	b := must(backend.Open())
	together := search(t, b, m, o, sources)
	if n := b.Compilations(); !b.CompilesQuickly() && n > 1 {
		t.Errorf("%d compilations, want one for all these lengths", n)
	}
	for _, on := range []*backend.Backend{b, must(backend.New("go"))} {
		s := must(New(on, m, o))
		defer s.Close()
		for i := 0; i < len(sources); i += 7 {
			if alone := must(s.Search(t.Context(), sources[i:i+1]))[0]; !same(alone, together[i]) {
				t.Errorf("source %d alone on %s: %v\nin a batch: %v", i, on, alone, together[i])
			}
		}
	}
}

func TestNoTranslationIsEmptyOrHoldsPadding(t *testing.T) {
	b := must(backend.Open())
	for _, favourite := range []int{wordpiece.Pad, wordpiece.EOS} {
		m := model(70)
		bias := m.Weights[len(m.Weights)-1]
		for j := range bias {
			bias[j] = 20 * m.Weights[0][favourite*m.Config.Width+j]
		}
		for _, h := range search(t, b, m, Options{Beam: 2, Alpha: 1, Extra: 3}, sentences(5, 5, 70)) {
			if len(h.IDs) == 0 || h.IDs[0] == wordpiece.EOS || slices.Contains(h.IDs, wordpiece.Pad) {
				t.Errorf("a model that wants id %d gave %v", favourite, h.IDs)
			}
		}
	}
}

func textSearcher(t *testing.T) *Searcher {
	vocab := wordpiece.Build([]string{"kala maja kana. majad kalad"}, 60)
	m := model(vocab.Size())
	m.Vocab = vocab
	s := must(New(must(backend.Open()), m, Options{Beam: 2, Alpha: 1, Extra: 2}))
	t.Cleanup(s.Close)
	return s
}

func TestOneLineForEachLine(t *testing.T) {
	s := textSearcher(t)
	lines := []string{"kala", "", " \t", "ᐃᓄᒃ", strings.Repeat("kala maja. ", 80), " kala "}
	got := must(s.Translate(t.Context(), lines))
	if len(got) != len(lines) || got[0] != got[5] || got[1]+got[2] != "" || got[4] == "" || strings.Contains(strings.Join(got, ""), "\n") {
		t.Errorf("got %q", got)
	}
	if got := must(s.Translate(t.Context(), nil)); len(got) != 0 {
		t.Errorf("no lines gave %q", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Translate(ctx, lines); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func TestLongLinesAreSplitAndNothingIsLost(t *testing.T) {
	s := textSearcher(t)
	for _, unit := range []string{"kala maja. ", "kala ", "k", "ក", "𝄞"} {
		line, joined := strings.Repeat(unit, 2000), ""
		for _, part := range s.parts(line) {
			if joined += s.vocab.Decode(part); len(part) > MaxSource {
				t.Fatalf("%q: a part has %d tokens", unit, len(part))
			}
		}
		if strings.ReplaceAll(joined, " ", "") != strings.ReplaceAll(line, " ", "") {
			t.Errorf("%q: the parts do not add up to the line", unit)
		}
	}
}
