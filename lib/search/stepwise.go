package search

import (
	"context"
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"golang.org/x/sync/errgroup"
)

// A batch holds at most this many hypotheses, and this many source tokens.
const batchHypotheses, batchTokens = 128, 1024

// stepwise runs the beams of beam.go, with one execution of the model for each step, and a batch on each core.
// It is for the Go backend, where a new shape is cheap, so shapes follow the work closely.
type stepwise struct {
	ensemble
	backend *backend.Backend
	weights transformer.DeviceWeights // prepared
	own     transformer.DeviceWeights // those of them that are not borrowed
}

// setWeights copies only the tensors that need padding.
func (s *stepwise) setWeights(w transformer.DeviceWeights) {
	var changed []int
	preparer := s.backend.Program("prepare", func(in []*graph.Node) (out []*graph.Node) {
		for i, x := range s.prepare(in) {
			if i == 0 || !x.Shape().Equal(in[i].Shape()) {
				changed, out = append(changed, i), append(out, x)
			}
		}
		return out
	})
	defer preparer.Close()
	s.close()
	s.own, s.weights = preparer.Run(w), slices.Clone(w)
	for i, t := range s.own {
		s.weights[changed[i]] = t
	}
}

func (s *stepwise) close() { backend.Free(s.own...) }

// search gives the sources up to each power of two a decoder of their own, whose graphs are freed after them.
func (s *stepwise) search(ctx context.Context, o Options, jobs []*job, done func([]*job)) {
	var report sync.Mutex
	room := func() int { return powerOfTwo(max(len(jobs[0].source), 16)) }
	for len(jobs) > 0 && ctx.Err() == nil {
		d := newDecoder(s, o, room())
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		for len(jobs) > 0 && room() == d.room && ctx.Err() == nil {
			length := roundUp(max(len(jobs[0].source), 4))
			batch := jobs[:min(len(jobs), max(1, min(batchHypotheses/o.Beam, batchTokens/d.room)))]
			jobs = jobs[len(batch):]
			workers.Go(func() error {
				return backend.Try(func() {
					if d.finish(ctx, batch, length); ctx.Err() == nil {
						report.Lock()
						defer report.Unlock()
						done(batch)
					}
				})
			})
		}
		err := workers.Wait()
		if d.close(); err != nil {
			panic(err)
		}
	}
}

// finish advances a beam for each job until all are done.
func (d *decoder) finish(ctx context.Context, jobs []*job, length int) {
	beams := make([]*beam, len(jobs))
	for i, j := range jobs {
		beams[i] = newBeam(d.Options, len(j.source))
		beams[i].random = d.randomFor(j.source)
	}
	b := d.start(rowsOf(jobs, roundUp(len(jobs)), length), beams)
	defer func() { d.recycle(b.source, b.target) }()
	for position := 0; d.shrink(b) && ctx.Err() == nil; position++ {
		d.step(b, position)
	}
	for i, j := range jobs {
		j.found = beams[i].results()
	}
}

// powerOfTwo returns the first that is at least n.
func powerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

// roundUp returns the first of 1, 2, 3, 4, 6, 8, 12, 16, 24... that is at least n.
func roundUp(n int) int {
	if power := powerOfTwo(n); n > power*3/4 {
		return power
	}
	return powerOfTwo(n) * 3 / 4
}
