// Package probe runs a graph function once, on small tensors or on a model's weights, and returns plain numbers.
// It always uses the Go backend in float32, where a new graph costs milliseconds.
package probe

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

var goBackend = sync.OnceValues(func() (*backend.Backend, error) { return backend.New("go") })

// A Matrix is numbers by row.
type Matrix = [][]float64

// Eval returns the values of the nodes that build returns. A scalar or a vector gives a matrix of one row, and a tensor
// of a higher rank gives all the matrices of its last two axes. True is 1.
func Eval(build func(g *Graph) []*Node) ([]Matrix, error) {
	return eval(transformer.Config{}, nil, func(in []*Node) []*Node { return build(in[0].Graph()) })
}

// EvalWith is Eval for a function of a model's weights.
func EvalWith(model transformer.Trained, build func(w Weights) []*Node) ([]Matrix, error) {
	return eval(model.Config, model.Weights, func(in []*Node) []*Node {
		return build(Weights{Config: model.Config, Graph: in[0].Graph(), All: in[:len(in)-1], parts: model.Parts})
	})
}

// eval gives build the weights and then a scalar, since a program needs an input.
func eval(c transformer.Config, weights transformer.Weights, build backend.Build) (values []Matrix, _ error) {
	b, err := goBackend()
	if err != nil {
		return nil, err
	}
	err = backend.Try(func() {
		program := b.Program("probe", func(in []*Node) (out []*Node) {
			for _, x := range build(in) {
				out = append(out, ExpandLeftToRank(ConvertDType(x, dtypes.Float64), max(2, x.Rank())))
			}
			return out
		})
		defer program.Close()
		for _, t := range program.Run(append(weights.Upload(b, c.Params()), backend.Upload(b, []float32{0}))) {
			rows := slices.Collect(slices.Chunk(backend.Download[float64](b, t), t.Shape().Dim(-1)))
			values = slices.AppendSeq(values, slices.Chunk(rows, t.Shape().Dim(-2)))
		}
	})
	return values, err
}

// Random is a tensor of draws from the standard normal distribution, which depend only on the seed.
func Random(g *Graph, seed uint64, dims ...int) *Node {
	r, values := rand.New(rand.NewPCG(seed, 0)), make([]float32, transformer.Param{Dims: dims}.Size())
	for i := range values {
		values[i] = float32(r.NormFloat64())
	}
	return Reshape(Const(g, values), dims...)
}

// Rows puts one side of a batch into a graph, as a transformer.Model reads it.
func Rows(g *Graph, rows transformer.Rows) *Node {
	return Reshape(Const(g, rows.Flat()), 4, len(rows.Sentences), rows.Length)
}

// Alone is a batch of one sentence.
func Alone(s transformer.Sentence) transformer.Rows {
	return transformer.Rows{Sentences: [][]transformer.Sentence{{s}}, Length: len(s)}
}
