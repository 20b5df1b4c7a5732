package search

import (
	"context"
	"math/bits"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A batch holds at most this many hypotheses, and this many source tokens.
const batchHypotheses, batchTokens = 256, 4096

// stepwise runs the beams of beam.go, with one execution of the model for each step. It is for the Go backend, where
// a new shape is cheap, so shapes follow the work closely.
type stepwise struct {
	ensemble
	backend *backend.Backend
	beam    int
	weights transformer.DeviceWeights // prepared

	starter, stepper *backend.Program
	resizers         map[int]*backend.Program // by the number of steps that they make room for
}

func newStepwise(b *backend.Backend, e ensemble, beam int) *stepwise {
	e.precision = dtypes.Float32
	s := &stepwise{ensemble: e, backend: b, beam: beam, resizers: map[int]*backend.Program{}}
	s.starter, s.stepper = b.Program("start", s.startGraph), b.Program("step", s.stepGraph)
	return s
}

func (s *stepwise) setWeights(w transformer.DeviceWeights) {
	preparer := s.backend.Program("prepare", s.prepare)
	defer preparer.Close()
	backend.Free(s.weights...)
	s.weights = preparer.Run(w)
}

func (s *stepwise) close() {
	backend.Free(s.weights...)
	s.starter.Close()
	s.stepper.Close()
	for _, p := range s.resizers {
		p.Close()
	}
}

// roundUp returns the first of 1, 2, 3, 4, 6, 8, 12, 16, 24... that is at least n.
func roundUp(n int) int {
	power := 1 << bits.Len(uint(n-1))
	if n <= power*3/4 {
		return power * 3 / 4
	}
	return power
}

func (s *stepwise) search(ctx context.Context, o Options, jobs []*job, done func([]*job)) {
	for len(jobs) > 0 {
		length := roundUp(max(len(jobs[0].source), 8))
		most := max(1, min(batchHypotheses/s.beam, batchTokens/length))
		batch := jobs[:min(most, len(jobs))]
		beams := make([]*beam, len(batch))
		for i, j := range batch {
			beams[i] = newBeam(o, len(j.source))
			beams[i].random = o.randomFor(j.source)
		}
		if s.finish(ctx, rowsOf(batch, min(roundUp(len(batch)), most), length), slices.Clone(beams)); ctx.Err() != nil {
			return
		}
		for i, j := range batch {
			j.found = beams[i].results()
		}
		done(batch)
		jobs = jobs[len(batch):]
	}
}

// finish advances the beams, one for each row of sources, until all are done.
func (s *stepwise) finish(ctx context.Context, sources transformer.Rows, beams []*beam) {
	c := &cache{rows: len(sources.Sentences), steps: firstSteps(sources.Length)}
	in := sources.Upload(s.backend)
	c.source, c.target = halves(s.starter.Run(append([]*tensors.Tensor{in}, s.weights...)))
	defer func() { backend.Free(slices.Concat(c.source, c.target, []*tensors.Tensor{in})...) }()
	for step := 0; ctx.Err() == nil; step++ {
		var unfinished []int32
		for row, b := range beams {
			if !b.done {
				unfinished = append(unfinished, int32(row))
			}
		}
		if len(unfinished) == 0 {
			return
		}
		// Finished sentences leave the batch, and the cache grows only when it must.
		if rows := min(roundUp(len(unfinished)), c.rows); rows < c.rows || step == c.steps {
			s.resize(c, unfinished, rows, step)
			beams = slices.DeleteFunc(beams, func(b *beam) bool { return b.done })
		}
		s.step(c, beams, step)
	}
}

// A cache is the keys and values of one batch; see transformer.Model.Next.
type cache struct {
	source, target []*tensors.Tensor
	rows, steps    int // that it has room for
}

// firstSteps is how many steps a new cache has room for.
func firstSteps(sourceLength int) int { return roundUp(sourceLength + 8) }

// halves splits a list that holds both caches.
func halves[T any](both []T) (source, target []T) { return both[:len(both)/2], both[len(both)/2:] }

func (s *stepwise) startGraph(in []*graph.Node) []*graph.Node {
	source, target := s.with(in[1:]).start(in[0], s.beam, firstSteps(in[0].Shape().Dim(2)))
	return append(source, target...)
}

// step runs the model on every alive hypothesis, and advances the beams.
func (s *stepwise) step(c *cache, beams []*beam, step int) {
	b, parents, previous := s.backend, make([]int32, c.rows*s.beam), make([]int32, c.rows*s.beam)
	for row, beam := range beams {
		for i, h := range beam.alive {
			if parents[row*s.beam+i] = int32(row*s.beam + h.parent); step > 0 {
				previous[row*s.beam+i] = h.IDs[len(h.IDs)-1]
			}
		}
	}
	out := s.stepper.Run(slices.Concat(c.source, s.weights), append([]*tensors.Tensor{
		backend.Upload(b, parents, c.rows, s.beam), backend.Upload(b, previous, c.rows, s.beam), backend.Upload(b, []int32{int32(step)}),
	}, c.target...)...)
	defer backend.Free(out[:2]...)
	c.target = out[2:]

	p, maxima, n := backend.View(b, out[0]), backend.View(b, out[1]), s.beam*s.vocab()
	for row, beam := range beams {
		switch {
		case beam.done:
		case beam.Sample != 0:
			beam.advance(beam.draw(p[row*n:][:n]))
		default:
			beam.advance(beam.shortlist(p[row*n:][:n], maxima[row*n/block:][:n/block]))
		}
	}
}

func (s *stepwise) stepGraph(in []*graph.Node) []*graph.Node {
	caches := (len(in) - len(s.weights) - 3) / 2
	source, weights, rest := in[:caches], in[caches:], in[caches+len(s.weights):]
	p, target := s.with(weights).next(source, rest[3:], rest[0], rest[1], rest[2])
	return append([]*graph.Node{p, blockMaxima(p)}, target...)
}

// resize moves the rows to keep to the front of a cache of that many rows, with room for the given step.
func (s *stepwise) resize(c *cache, keep []int32, rows, step int) {
	if c.rows = rows; step == c.steps {
		c.steps *= 2
	}
	steps := c.steps
	if s.resizers[steps] == nil {
		s.resizers[steps] = s.backend.Program("resize", func(in []*graph.Node) (out []*graph.Node) {
			for i, x := range in[1:] {
				if x = graph.Gather(x, in[0]); i >= len(in)/2 {
					x = transformer.Grow(x, steps*s.beam)
				}
				out = append(out, x)
			}
			return out
		})
	}
	indices := backend.Upload(s.backend, slices.Concat(keep, make([]int32, rows-len(keep))), rows, 1)
	c.source, c.target = halves(s.resizers[steps].Run(nil, slices.Concat([]*tensors.Tensor{indices}, c.source, c.target)...))
}
