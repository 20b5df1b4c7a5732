package train

import (
	"runtime"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"golang.org/x/sync/errgroup"
)

// One update at a time, for the Go backend. A small model's operations are too brief to share among cores, so each core
// takes a part of the batch. The parts follow from the batch alone, and are summed in order, so any number of cores gives one result.

// sideBySide is the most parts whose gradients are in memory at once.
const sideBySide = 4

// split cuts a batch into even parts of at most transformer.FusedRows positions, or else of one row.
func (b Batch) split() (parts []Batch) {
	rows, most := len(b.Source.Sentences), max(1, transformer.FusedRows/max(b.Source.Length, b.Target.Length))
	for i, n := 0, (rows+most-1)/most; i < n; i++ {
		part := b
		part.Source.Sentences, part.Target.Sentences = b.Source.Sentences[i*rows/n:(i+1)*rows/n], b.Target.Sentences[i*rows/n:(i+1)*rows/n]
		parts = append(parts, part)
	}
	return parts
}

// runOne is Run for one update.
func (s *Stepper) runOne(u Update) []float32 {
	b, together := s.backend, sideBySide
	if s.config.Size() >= transformer.Large {
		together = 1
	}
	scalars := backend.Upload(b, u.scalars, scalarCount)
	var lists [][]*tensors.Tensor // of gradients and a loss
	for first := 0; first < len(u.batches); first += together {
		if len(lists) > 1 {
			lists = [][]*tensors.Tensor{s.sum.Run(nil, slices.Concat(lists...)...)}
		}
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		found := make([][]*tensors.Tensor, min(together, len(u.batches)-first))
		for i := range found {
			batch, random := u.batches[first+i], u.random[2*(first+i):][:2]
			workers.Go(func() error {
				return backend.Try(func() {
					found[i] = s.gradient.Run(append(s.weights(), scalars), batch.Source.Upload(b), batch.Target.Upload(b), backend.Upload(b, random, 2))
				})
			})
		}
		if err := workers.Wait(); err != nil {
			panic(err)
		}
		lists = append(lists, found...)
	}
	out := s.descent.Run(nil, slices.Concat([]*tensors.Tensor{scalars}, s.state, slices.Concat(lists...))...)
	defer backend.Free(out[0])
	s.state = out[1:]
	return backend.Download[float32](b, out[0])
}

// gradientGraph maps the weights, the scalars, and a batch's source, target and randomness to a list of gradients.
func (s *Stepper) gradientGraph(in []*graph.Node) []*graph.Node {
	n := len(in) - 4
	return s.gradients(in[:n], in[n+1], in[n+2], in[n+3], in[n])
}

// sumGraph adds up lists of gradients.
func (s *Stepper) sumGraph(in []*graph.Node) []*graph.Node {
	n := len(s.weights()) + 1
	total := in[:n]
	for list := range slices.Chunk(in[n:], n) {
		total = add(total, list)
	}
	return total
}

// descentGraph maps the scalars, the state and lists of gradients to the loss and the new state.
func (s *Stepper) descentGraph(in []*graph.Node) []*graph.Node {
	scalars, state, total := in[0], in[1:][:len(s.state)], s.sumGraph(in[1+len(s.state):])
	return append([]*graph.Node{total[len(total)-1]}, s.descend(state, total, scalars)...)
}
