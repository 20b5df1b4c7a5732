package transformer

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"gonum.org/v1/gonum/floats"
)

var small = Config{Vocab: 11, Layers: 2, Width: 8, FeedForward: 12, Heads: 2}

// Three pairs, two of them in one row, and a row of nothing but padding.
var (
	sources = Rows{[][]Sentence{{{4, 5, 6, 1}, {7, 1}}, {{8, 9, 10, 2, 3, 1}}, nil}, 7}
	targets = Rows{[][]Sentence{{{3, 1}, {9, 9, 2, 1}}, {{5, 6, 1}}, nil}, 6}
)

func open(t *testing.T) *backend.Backend {
	t.Helper()
	b, err := backend.Open()
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// noisy returns weights in which no bias is 0 and no gain is 1.
func noisy(c Config) Weights {
	w, r := c.Init(1), rand.New(rand.NewPCG(2, 2))
	for i := range w {
		for j := range w[i] {
			w[i][j] += 0.1 * float32(r.NormFloat64())
		}
	}
	return w
}

// run evaluates f on a batch.
func run(b *backend.Backend, w Weights, source, target Rows, f func(m *Model, weights []*graph.Node, source, target *graph.Node) []*graph.Node) Weights {
	p := b.Program("test", func(in []*graph.Node) []*graph.Node { return f(New(small, in[2:]), in[2:], in[0], in[1]) })
	defer p.Close()
	return Download(b, p.Run(append([]*tensors.Tensor{source.Upload(b), target.Upload(b)}, w.Upload(b, small.Params())...)))
}

func logits(b *backend.Backend, w Weights, source, target Rows) []float32 {
	return run(b, w, source, target, func(m *Model, _ []*graph.Node, s, t *graph.Node) []*graph.Node {
		return []*graph.Node{m.Logits(s, t)}
	})[0]
}

func distance(a, b []float32) float64 {
	most := 0.0
	for i := range a {
		most = max(most, math.Abs(float64(a[i]-b[i])))
	}
	return most
}

func TestSizesAreTensor2Tensors(t *testing.T) {
	for name, want := range map[string]int{"tiny": 927_232, "base": 44_120_064, "big": 176_320_512} {
		c, err := Preset(name, 32768)
		// Tensor2Tensor stores 31 more rows of the target space, which no task uses.
		if got := c.Size() - c.Vocab*c.Width + 31*c.Width; err != nil || got != want {
			t.Errorf("%s has %d weights besides the embedding, want %d (%v)", name, got, want, err)
		}
	}
}

func TestPositionSignal(t *testing.T) {
	var want []float32
	for _, f := range []func(float64) float64{math.Sin, math.Cos} {
		want = append(want, float32(f(3)), float32(f(0.03)), float32(f(0.0003)))
	}
	if got := PositionSignal(4, 6)[3]; distance(got, want) > 1e-6 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPackedSentencesDoNotSeeEachOther(t *testing.T) {
	b, w := open(t), noisy(small)
	packed := logits(b, w, sources, targets)
	alone := logits(b, w, Rows{[][]Sentence{{{7, 1}}}, 2}, Rows{[][]Sentence{{{9, 9, 2, 1}}}, 4})
	if d := distance(alone, packed[2*small.Vocab:]); !(d < 1e-4) {
		t.Errorf("the second sentence of a row differs by %g from itself alone", d)
	}
}

func TestTheFutureIsHidden(t *testing.T) {
	b, w, source := open(t), noisy(small), Rows{[][]Sentence{{{4, 5, 1}}}, 3}
	one := logits(b, w, source, Rows{[][]Sentence{{{2, 3, 4, 1}}}, 4})
	other := logits(b, w, source, Rows{[][]Sentence{{{2, 3, 9, 1}}}, 4})
	if n := 3 * small.Vocab; distance(one[:n], other) > 1e-6 || distance(one[n:], other[n:]) < 1e-2 {
		t.Error("changing the third token must change the fourth prediction and no earlier one")
	}
}

func TestLossIsTheDivergenceFromSmoothedLabels(t *testing.T) {
	b, w := open(t), noisy(small)
	all := logits(b, w, sources, targets)
	for _, smoothing := range []float64{0, 0.1} {
		want := 0.0
		for row, sentences := range targets.Sentences {
			for position, right := range slices.Concat(sentences...) {
				z, sum := all[(row*targets.Length+position)*small.Vocab:][:small.Vocab], 0.0
				for _, x := range z {
					sum += math.Exp(float64(x))
				}
				for id, x := range z {
					q := smoothing / float64(small.Vocab-1)
					if id == int(right) {
						q = 1 - smoothing
					}
					if q > 0 {
						want += q * math.Log(q/(math.Exp(float64(x))/sum))
					}
				}
			}
		}
		got := run(b, w, sources, targets, func(m *Model, _ []*graph.Node, s, t *graph.Node) []*graph.Node {
			return []*graph.Node{m.Loss(s, t, smoothing)}
		})[0][0]
		if !(math.Abs(float64(got)-want) < 1e-3) {
			t.Errorf("smoothing %g: got %g, want %g", smoothing, got, want)
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	b, params := open(t), small.Params()
	p := b.Program("gradients", func(in []*graph.Node) []*graph.Node {
		loss := New(small, in[3:]).WithDropout(Dropout{0.1, 0.2, 0.3, 0.1, 0}, in[2]).Loss(in[0], in[1], 0.1)
		return append(autodiff.Gradient(loss, in[3:]...), loss)
	})
	defer p.Close()
	// In float64, with one tensor moved along a direction.
	w := noisy(small)
	at := func(moved int, direction []float64, by float64) []*tensors.Tensor {
		in := []*tensors.Tensor{sources.Upload(b), targets.Upload(b), backend.Upload(b, Randomness(1, 1), 2)}
		for i, param := range params {
			values := make([]float64, param.Size())
			for j := range values {
				if values[j] = float64(w[i][j]); i == moved {
					values[j] += by * direction[j]
				}
			}
			in = append(in, backend.Upload(b, values, param.Dims...))
		}
		return p.Run(in)
	}
	gradients, r := at(-1, nil, 0), rand.New(rand.NewPCG(3, 3))
	for i, param := range params {
		direction, slope := make([]float64, param.Size()), 0.0
		for j, g := range backend.Download[float64](b, gradients[i]) {
			direction[j] = r.NormFloat64()
			slope += g * direction[j]
		}
		loss := func(by float64) float64 { return backend.Download[float64](b, at(i, direction, by)[len(params)])[0] }
		const h = 1e-6
		if want := (loss(h) - loss(-h)) / (2 * h); slope == 0 || !(math.Abs(slope-want) < 1e-5*max(1, math.Abs(want))) {
			t.Errorf("%s: the gradient gives a slope of %g, and finite differences %g", param.Name, slope, want)
		}
	}
}

func TestDropoutKeepsTheMeanAndChangesWithTheBatch(t *testing.T) {
	b := open(t)
	const n = 100_000
	p := b.Program("dropout", func(in []*graph.Node) []*graph.Node {
		m := &Model{random: in[1]}
		return []*graph.Node{m.dropout(in[0], 0.3), m.dropout(in[0], 0.3)}
	})
	defer p.Close()
	draw := func(batch uint64) Weights {
		return Download(b, p.Run(nil, backend.Upload(b, slices.Repeat([]float32{1}, n), n), backend.Upload(b, Randomness(1, batch), 2)))
	}
	first := draw(1)
	var dropped, sum float64
	for _, x := range first[0] {
		if sum += float64(x); x == 0 {
			dropped++
		}
	}
	if math.Abs(dropped/n-0.3) > 0.01 || math.Abs(sum/n-1) > 0.01 {
		t.Errorf("dropped %g of the values, leaving a mean of %g", dropped/n, sum/n)
	}
	if !slices.Equal(first[0], draw(1)[0]) || slices.Equal(first[0], first[1]) || slices.Equal(first[0], draw(2)[0]) {
		t.Error("the mask must depend on the batch and the position, and on nothing else")
	}
}

func TestBackendsAndPrecisionsAgree(t *testing.T) {
	gradients := func(b *backend.Backend, precision dtypes.DType) []float32 {
		return slices.Concat(run(b, noisy(small), sources, targets, func(m *Model, w []*graph.Node, s, t *graph.Node) []*graph.Node {
			m.Precision = precision
			loss := m.Loss(s, t, 0.1)
			return append(autodiff.Gradient(loss, w...), loss)
		})...)
	}
	reference, err := backend.New("go")
	if err != nil {
		t.Fatal(err)
	}
	want := gradients(reference, dtypes.Float32)
	// With nine tokens in the batch, one ReLU that rounding switches moves the gradient by several per cent.
	for precision, tolerance := range map[dtypes.DType]float64{dtypes.Float32: 1e-5, dtypes.BFloat16: 0.12} {
		var off, size float64
		for i, g := range gradients(open(t), precision) {
			off, size = math.Hypot(off, float64(g-want[i])), math.Hypot(size, float64(want[i]))
		}
		if !(off < tolerance*size) || precision == dtypes.BFloat16 && off == 0 {
			t.Errorf("%s: the loss and gradients are off by %g of their size", precision, off/size)
		}
	}
}

func TestAttentionWeightsSumToOneAndIgnoreTheFuture(t *testing.T) {
	model, source := Trained{Config: small, Weights: noisy(small)}, Sentence{4, 5, 6, 7, 1}
	one, err := model.Inspect(open(t), source, Sentence{3, 9, 1})
	other, otherErr := model.Inspect(open(t), source, Sentence{3, 2, 1})
	if err != nil || otherErr != nil || len(one.Attention) != 6 {
		t.Fatalf("got %d attentions: %v, %v", len(one.Attention), err, otherErr)
	}
	a, b := one.Attention["decoder/1/cross"][1], other.Attention["decoder/1/cross"][1]
	if len(a) != 3 || floats.Distance(a[1], b[1], 1) > 1e-5 || floats.Distance(a[2], b[2], 1) < 1e-4 || one.Attention["decoder/0/self"][0][0][1] != 0 {
		t.Errorf("got %v and %v", a, b)
	}
	for _, row := range a {
		if len(row) != 5 || math.Abs(floats.Sum(row)-1) > 1e-5 {
			t.Errorf("%v does not sum to 1", row)
		}
	}
}

func TestTokenProbabilitiesGiveTheLoss(t *testing.T) {
	b, source, target := open(t), Sentence{4, 5, 6, 7, 1}, Sentence{3, 9, 1}
	found, err := Trained{Config: small, Weights: noisy(small)}.Inspect(b, source, target)
	crossEntropy := func(logits, labels *graph.Node) *graph.Node {
		return graph.Neg(graph.ReduceSum(graph.Mul(graph.LogSoftmax(logits), graph.OneHot(labels, small.Vocab, logits.DType())), -1))
	}
	losses := run(b, noisy(small), Rows{[][]Sentence{{source}}, 7}, Rows{[][]Sentence{{target}}, 6}, func(m *Model, w []*graph.Node, s, t *graph.Node) []*graph.Node {
		own, papers := m.LossOf(crossEntropy, s, t), m.Loss(s, t, 0)
		return []*graph.Node{own, papers, autodiff.Gradient(own, w[0])[0], autodiff.Gradient(papers, w[0])[0]}
	})
	want := []float32{float32(-math.Log(floats.Prod(found.Probabilities)))}
	if err != nil || distance(losses[0], want) > 1e-3 || distance(losses[1], want) > 1e-3 || distance(losses[2], losses[3]) > 1e-3 {
		t.Errorf("the losses are %v and %v, the probabilities give %v, or the gradients differ: %v", losses[0], losses[1], want, err)
	}
}

func TestMasks(t *testing.T) {
	masks, err := MasksOf(open(t), sources, targets)
	if err != nil {
		t.Fatal(err)
	}
	// The first row's second pair is at 4 and 5 in the source, and at 2 to 5 in the target.
	for name, c := range map[string][2][]float64{
		"encoder": {masks.Encoder[0][4], {0, 0, 0, 0, 1, 1, 0}},
		"causal":  {masks.Causal[0][3], {0, 0, 1, 1, 0, 0}},
		"cross":   {masks.Cross[0][3], {0, 0, 0, 0, 1, 1, 0}},
	} {
		if !slices.Equal(c[0], c[1]) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}
