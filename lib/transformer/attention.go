package transformer

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/backend"
)

// Attention tells where the decoder's last layer looks in the source as it writes each piece of the target.
// It is [T][S], the mean over the heads, and each row sums to 1.
func (t Trained) Attention(b *backend.Backend, source, target Sentence) (shares [][]float32, err error) {
	err = backend.Try(func() {
		program := b.Program("attention", func(in []*graph.Node) []*graph.Node {
			m, n := New(t.Config, in), len(in)
			m.forward(readRows(in[n-2]), readRows(in[n-1]))
			return []*graph.Node{graph.Transpose(graph.ReduceMean(m.lastShares, 0, 1), 0, 1)}
		})
		defer program.Close()
		inputs := t.Weights.Upload(b, t.Config.Params())
		for _, s := range []Sentence{source, target} {
			inputs = append(inputs, Rows{[][]Sentence{{s}}, len(s)}.Upload(b))
		}
		out := program.Run(nil, inputs...)
		defer backend.Free(out...)
		shares = slices.Collect(slices.Chunk(backend.Download[float32](b, out[0]), len(source)))
	})
	return shares, err
}
