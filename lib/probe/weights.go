package probe

import (
	"fmt"
	"path"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// Weights are a model's tensors inside a graph. Their names are paths, such as "encoder/0/self/query".
type Weights struct {
	Config transformer.Config
	Graph  *graph.Graph
	All    []*graph.Node // in the order of Config.Params

	folder string
	parts  transformer.Parts
}

// In returns the weights of one part, such as "encoder" or "self", whose own names then leave that out.
func (w Weights) In(part string) Weights {
	w.folder = path.Join(w.folder, part)
	return w
}

// Layers returns the weights of each layer of the "encoder" or the "decoder".
func (w Weights) Layers(stack string) (layers []Weights) {
	for {
		layer := w.In(fmt.Sprint(stack, "/", len(layers)))
		if layer.index("ffn/in") < 0 {
			return layers
		}
		layers = append(layers, layer)
	}
}

// Get returns a matrix. A vector comes as one row, so that it can be added to every row of another matrix.
// Like a graph function, it panics with an error.
func (w Weights) Get(name string) *graph.Node {
	i := w.index(name)
	if i < 0 {
		panic(fmt.Errorf("the model has no weights called %q; transformer.Config.Params lists the names", path.Join(w.folder, name)))
	}
	return graph.ExpandLeftToRank(w.All[i], 2)
}

func (w Weights) index(name string) int {
	return slices.IndexFunc(w.Config.Params(), func(p transformer.Param) bool { return p.Name == path.Join(w.folder, name) })
}

// Model is the library's model with these weights.
func (w Weights) Model() *transformer.Model {
	return transformer.New(w.Config, w.All).WithParts(w.parts)
}
