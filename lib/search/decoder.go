package search

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A decoder runs the model one step at a time on the device. Its methods panic with an error if the backend fails.
// Axes are those of package transformer, and B is the beam.
type decoder struct {
	Options
	backend *backend.Backend
	parts   transformer.Parts
	config  transformer.Config // its vocabulary padded to a multiple of columns
	vocab   int                // the real size
	weights []*tensors.Tensor

	starter, stepper, fetcher *backend.Program
	resizers                  map[int]*backend.Program // by the number of steps that they make room for
}

func newDecoder(b *backend.Backend, model transformer.Trained, o Options) *decoder {
	c := model.Config
	d := &decoder{Options: o, backend: b, parts: model.Parts, config: c, vocab: c.Vocab, resizers: map[int]*backend.Program{}}
	d.config.Vocab = (c.Vocab + columns - 1) / columns * columns
	d.starter, d.stepper = b.Program("start", d.startGraph), b.Program("step", d.stepGraph)
	d.fetcher = b.Program("fetch", fetchGraph)
	return d
}

func (d *decoder) setWeights(w transformer.Weights) {
	backend.Free(d.weights...)
	w = slices.Clone(w)
	w[0] = slices.Concat(w[0], make([]float32, (d.config.Vocab-d.vocab)*d.config.Width)) // the embedding
	if d.config.Marian {
		w[2] = slices.Concat(w[2], make([]float32, d.config.Vocab-d.vocab))
	}
	d.weights = w.Upload(d.backend, d.config.Params())
}

func (d *decoder) close() {
	backend.Free(d.weights...)
	d.starter.Close()
	d.stepper.Close()
	d.fetcher.Close()
	for _, p := range d.resizers {
		p.Close()
	}
}

// Every shape is compiled once. Where that is quick, shapes follow the work closely. On XLA it takes seconds, so
// there each power of two of the source length has one shape, which never changes during a batch.

// padLength is the length to which a source of n tokens is padded.
func (d *decoder) padLength(n int) int {
	if d.backend.CompilesQuickly() {
		return roundUp(max(n, 8))
	}
	return 1 << bits.Len(uint(max(n, 32)-1))
}

// padRows is the number of rows for n sentences in a batch that has room for most.
func (d *decoder) padRows(n, most int) int {
	if d.backend.CompilesQuickly() {
		return min(roundUp(n), most)
	}
	return most
}

// firstSteps is how many steps a new cache has room for.
func (d *decoder) firstSteps(sourceLength int) int {
	if d.backend.CompilesQuickly() {
		return min(roundUp(sourceLength+8), sourceLength+d.Extra)
	}
	return sourceLength + d.Extra
}

// roundUp returns the first of 1, 2, 3, 4, 6, 8, 12, 16, 24... that is at least n.
func roundUp(n int) int {
	power := 1 << bits.Len(uint(n-1))
	if n <= power*3/4 {
		return power * 3 / 4
	}
	return power
}

// A cache is the keys and values of one batch, on the device; see transformer.Model.Next.
type cache struct {
	source, target []*tensors.Tensor
	rows, steps    int // that it has room for
}

func (c *cache) free() { backend.Free(slices.Concat(c.source, c.target)...) }

// halves splits a list that holds both caches.
func halves[T any](both []T) (source, target []T) { return both[:len(both)/2], both[len(both)/2:] }

// start encodes the sources.
func (d *decoder) start(sources transformer.Rows) *cache {
	c := &cache{rows: len(sources.Sentences), steps: d.firstSteps(sources.Length)}
	c.source, c.target = halves(d.starter.Run(d.weights, sources.Upload(d.backend)))
	return c
}

func (d *decoder) startGraph(in []*graph.Node) []*graph.Node {
	model, source := transformer.New(d.config, in[:len(in)-1]).WithParts(d.parts), in[len(in)-1]
	rows, length := source.Shape().Dim(1), source.Shape().Dim(2)
	return append(model.ReadSource(source), model.EmptyTarget(source.Graph(), rows, d.Beam, d.firstSteps(length))...)
}

// step runs the model on every alive hypothesis, and returns each beam's likeliest candidates in order.
func (d *decoder) step(c *cache, beams []*beam, step int) [][]candidate {
	parents, previous := make([]int32, c.rows*d.Beam), make([]int32, c.rows*d.Beam)
	for row, b := range beams {
		for i, h := range b.alive {
			if parents[row*d.Beam+i] = int32(row*d.Beam + h.parent); step > 0 {
				previous[row*d.Beam+i] = h.IDs[len(h.IDs)-1]
			}
		}
	}
	out := d.stepper.Run(slices.Concat(d.weights, c.source), append([]*tensors.Tensor{
		backend.Upload(d.backend, parents, c.rows, d.Beam),
		backend.Upload(d.backend, previous, c.rows, d.Beam),
		backend.Upload(d.backend, []int32{int32(step)}),
	}, c.target...)...)
	if c.target = out[2:]; d.Sample != 0 {
		return d.draw(beams, out[0], out[1])
	}
	return d.shortlist(beams, out[0], out[1])
}

func (d *decoder) stepGraph(in []*graph.Node) []*graph.Node {
	n, caches := len(d.weights), 1+2*cmp.Or(d.config.DecoderLayers, d.config.Layers)
	model, source, target := transformer.New(d.config, in[:n]).WithParts(d.parts), in[n:n+caches], in[n+caches+3:]
	parents, previous, step := in[n+caches], in[n+caches+1], in[n+caches+2]
	logits, target := model.Next(source, target, parents, previous, step)
	p := d.probabilities(logits, step)
	return append([]*graph.Node{p, columnMaxima(p)}, target...)
}

// resize moves the rows to keep to the front of a cache of that many rows, with room for the given step.
func (d *decoder) resize(c *cache, keep []int32, rows, step int) {
	if c.rows = rows; step == c.steps {
		c.steps *= 2
	}
	steps := c.steps
	if d.resizers[steps] == nil {
		d.resizers[steps] = d.backend.Program("resize", func(in []*graph.Node) []*graph.Node {
			keep, both := in[0], make([]*graph.Node, len(in)-1)
			for i, x := range in[1:] {
				both[i] = graph.Gather(x, keep)
			}
			source, target := halves(both)
			return slices.Concat(source, transformer.Grow(target, steps))
		})
	}
	indices := backend.Upload(d.backend, slices.Concat(keep, make([]int32, rows-len(keep))), rows, 1)
	c.source, c.target = halves(d.resizers[steps].Run(nil, slices.Concat([]*tensors.Tensor{indices}, c.source, c.target)...))
}
