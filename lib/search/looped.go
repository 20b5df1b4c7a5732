package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// looped runs the loop of loop.go, once for each batch. Each shape takes seconds to compile, so there is one for each
// power of two of the source's length.
type looped struct {
	loop
	backend  *backend.Backend
	program  *backend.Program
	weights  transformer.DeviceWeights
	shortest int // of the lengths
}

func newLooped(b *backend.Backend, e ensemble, o Options) *looped {
	l := loop{e, o.Beam, max(o.NBest, 1), o.Lookahead, o.Sample != 0}
	key := fmt.Sprintf("%+v", l)
	if slices.ContainsFunc(e.members, func(m member) bool { return m.parts.Replaced() != nil }) {
		key = "" // a user's function cannot be compared
	}
	runner := &looped{loop: l, backend: b, program: b.Shared("search", key, l.build), shortest: 32}
	if runner.small() {
		runner.shortest = 128 // padding costs it less than another compilation would
	}
	return runner
}

func (l *looped) small() bool { return l.members[0].config.Size() < transformer.Large }

func (l *looped) setWeights(w transformer.DeviceWeights) { l.weights = w }
func (l *looped) close()                                 { l.program.Close() }

// A shape is the size of a batch: sentences, source positions, and steps that the cache has room for.
type shape struct{ rows, length, steps int }

// shapeFor returns the one for sources of so many tokens.
func (l *looped) shapeFor(tokens int, o Options) shape {
	length := powerOfTwo(max(tokens, l.shortest))
	// Every step reads the whole cache, so it is not made for the limit, which few translations come near.
	s := shape{length: length, steps: length + min(o.Extra, length/2)}

	bytes := 16 * l.beam * l.vocab() // of one sentence: some copies of its probabilities, and then its caches and attention weights
	for _, m := range l.members {
		c, slots := m.config, s.steps*l.beam+length
		bytes += 2*c.CacheTensors()*c.Width*slots*l.precision.Size() + 12*c.Heads*max(l.beam*slots, length*length) + 8*length*c.FeedForward
	}
	hypotheses := 128
	if l.backend.IsGPU() {
		hypotheses = 4096 // more are no faster
	}
	memory := cmp.Or(l.backend.Megabytes, 4000) << 20 / 4 // the rest is for training
	if l.small() {
		memory /= 4 // and for other stages
	}
	s.rows = powerOfTwo(max(1, min(memory/bytes, hypotheses/l.beam, hypotheses/4))/2 + 1) // the largest that fits
	return s
}

// search works from the shortest sources up. A sentence that a batch leaves undone starts again in a later one: of the
// next shape if it ran out of room.
func (l *looped) search(ctx context.Context, o Options, jobs []*job, done func([]*job)) {
	jobs = slices.Clone(jobs)
	slices.Reverse(jobs)
	var outgrown []*job
	for s := (shape{}); len(jobs)+len(outgrown) > 0; {
		if len(outgrown) > 0 {
			s = l.shapeFor(s.length+1, o)
		} else {
			s = l.shapeFor(len(jobs[0].source), o)
		}
		fit, _ := slices.BinarySearchFunc(jobs, s.length+1, func(j *job, n int) int { return cmp.Compare(len(j.source), n) })
		queue := slices.Concat(outgrown, jobs[:fit])
		for jobs, outgrown = jobs[fit:], nil; len(queue) > 0 && ctx.Err() == nil; {
			batch, stragglers := queue[:min(s.rows, len(queue))], 0
			if queue = queue[len(batch):]; len(queue) > 0 {
				stragglers = s.rows / 16 // so that one translation that never ends holds up no others
			}
			finished, undone := l.run(o, s, batch, stragglers)
			if done(finished); len(undone) > stragglers {
				outgrown = append(outgrown, undone...)
			} else {
				queue = append(queue, undone...)
			}
		}
	}
}

// run searches one batch.
func (l *looped) run(o Options, s shape, batch []*job, stragglers int) (finished, undone []*job) {
	b, limits, uniform := l.backend, make([]int32, s.rows), make([]float32, s.steps*s.rows)
	for row, j := range batch {
		limits[row] = int32(len(j.source) + o.Extra)
		for step, random := 0, o.randomFor(j.source); l.sampling && step < s.steps; step++ {
			uniform[step*s.rows+row] = float32(random.Float64())
		}
	}
	in := []*tensors.Tensor{rowsOf(batch, s.rows, s.length).Upload(b), backend.Upload(b, limits, s.rows), backend.Upload(b, uniform, s.steps, s.rows),
		backend.Upload(b, []float32{float32(o.Alpha)}), backend.Upload(b, []int32{int32(stragglers)})}
	out := l.program.Run(slices.Concat(in, l.weights))
	defer backend.Free(slices.Concat(in, out)...)

	done, ids := backend.Download[int32](b, out[0]), backend.Download[int32](b, out[1])
	logProbs, scores := backend.Download[float32](b, out[2]), backend.Download[float32](b, out[3])
	for row, j := range batch {
		if done[row] == 0 {
			undone = append(undone, j)
			continue
		}
		for i := row * l.wanted; i < (row+1)*l.wanted && logProbs[i] > -math.MaxFloat32; i++ {
			tokens := slices.DeleteFunc(slices.Clone(ids[i*s.steps:][:s.steps]), func(id int32) bool { return id == wordpiece.Pad })
			j.found = append(j.found, Hypothesis{IDs: tokens, LogProb: float64(logProbs[i]), Score: float64(scores[i])})
		}
		finished = append(finished, j)
	}
	return finished, undone
}
