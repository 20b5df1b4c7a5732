package transformer

import (
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"gonum.org/v1/gonum/floats"
)

// An Inspection is what a model computes as it reads one source and its target.
type Inspection struct {
	// Probabilities has that of each target token, given the source and the tokens before it.
	Probabilities []float64
	// Attention has the weights of each attention by its name, such as "decoder/1/cross": [head][query][key].
	Attention map[string][][][]float64
}

// Inspect runs the model on one pair, with teacher forcing.
func (t Trained) Inspect(b *backend.Backend, source, target Sentence) (found Inspection, err error) {
	var names []string
	build := func(in []*graph.Node) []*graph.Node {
		var attention []*graph.Node
		m, n := New(t.Config, in).WithParts(t.Parts), len(in)
		m.parts.Attention = func(h Heads) (output, weights *graph.Node) {
			if output, weights = or(t.Attention, ScaledDotProduct)(h); weights != nil {
				names, attention = append(names, h.Name), append(attention, weights)
			}
			return output, weights
		}
		p := graph.Softmax(m.Logits(in[n-2], in[n-1]))
		p = graph.ReduceSum(graph.Mul(p, graph.OneHot(readRows(in[n-1]).ids, t.Config.Vocab, p.DType())), -1)
		return append(attention, p)
	}
	err = backend.Try(func() {
		program := b.Program("inspect", build)
		defer program.Close()
		inputs := t.Weights.Upload(b, t.Config.Params())
		for _, s := range []Sentence{source, target} {
			inputs = append(inputs, Rows{[][]Sentence{{s}}, len(s)}.Upload(b))
		}
		out := program.Run(nil, inputs...)
		defer backend.Free(out...)
		found = Inspection{widen(backend.Download[float32](b, out[len(names)])), map[string][][][]float64{}}
		for i, name := range names {
			found.Attention[name] = matrices(widen(backend.Download[float32](b, out[i])), out[i].Shape().Dimensions)
		}
	})
	return found, err
}

// MeanAttention is the mean over the heads of one attention's weights, [query][key], or nil if there are none.
func (i Inspection) MeanAttention(name string) (mean [][]float64) {
	heads := i.Attention[name]
	for h, head := range heads {
		for query, weights := range head {
			if h == 0 {
				mean = append(mean, make([]float64, len(weights)))
			}
			floats.AddScaled(mean[query], 1/float64(len(heads)), weights)
		}
	}
	return mean
}

// Masks are a batch's, as [row][query][key]: 1 where the query may see the key, and else 0.
type Masks struct{ Encoder, Causal, Cross [][][]float64 }

// MasksOf returns the masks that the model builds for a batch.
func MasksOf(b *backend.Backend, source, target Rows) (masks Masks, err error) {
	err = backend.Try(func() {
		program := b.Program("masks", func(in []*graph.Node) (out []*graph.Node) {
			source, target := readRows(in[0]), readRows(in[1])
			for _, m := range []mask{segmentMask(source, source), causalMask(target), segmentMask(target, source)} {
				out = append(out, graph.ConvertDType(m.visible, dtypes.Float32))
			}
			return out
		})
		defer program.Close()
		out := program.Run(nil, source.Upload(b), target.Upload(b))
		defer backend.Free(out...)
		for i, mask := range []*[][][]float64{&masks.Encoder, &masks.Causal, &masks.Cross} {
			*mask = matrices(widen(backend.Download[float32](b, out[i])), out[i].Shape().Dimensions)
		}
	})
	return masks, err
}

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, x := range values {
		wide[i] = float64(x)
	}
	return wide
}

// matrices cuts a flat tensor of rank 4 into the matrices of its last two axes.
func matrices(flat []float64, dims []int) [][][]float64 {
	return slices.Collect(slices.Chunk(slices.Collect(slices.Chunk(flat, dims[3])), dims[2]))
}

// The parts of the model one at a time, for comparing other code with. They take one sentence, and so have no axis R.

// LayerNorm applies the layer norm of a sublayer, such as "encoder/0/self", to x, [T, D].
func (m *Model) LayerNorm(name string, x *graph.Node) *graph.Node {
	return graph.Squeeze(m.norm(name, graph.InsertAxes(x, 0)), 0)
}

// MultiHead lets x, [T, D], attend to memory, [L, D], where visible, [T, L], is true.
func (m *Model) MultiHead(name string, x, memory, visible *graph.Node) *graph.Node {
	kv := m.keysAndValues(name, graph.InsertAxes(memory, 0), mask{visible: graph.ExpandLeftToRank(visible, 4)})
	return graph.Squeeze(m.attention(name, graph.InsertAxes(x, 0), kv), 0)
}

// Encoded is the encoder's output, [S, D], for uploaded Rows of one sentence.
func (m *Model) Encoded(source *graph.Node) *graph.Node {
	return graph.Squeeze(m.encode(readRows(source)), 0)
}

// CausalMask is the decoder's, [T, T], for uploaded Rows of one sentence.
func CausalMask(target *graph.Node) *graph.Node {
	return graph.Squeeze(causalMask(readRows(target)).visible, 0, 1)
}
