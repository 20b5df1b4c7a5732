package train

import (
	"fmt"
	"iter"
	"slices"

	"github.com/gomlx/compute/support/xslices"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// An Update is what one step reads.
type Update struct {
	Tokens int // real target tokens in all its batches

	batches []Batch
	random  []uint64 // two for each batch
	scalars []float32
}

// Update prepares step number step, from the summed gradients of some batches.
func (s *Stepper) Update(step int, batches []Batch) Update {
	o, rate := s.recipe.Optimizer, s.recipe.LearningRate(step, s.config.Width)
	if !(rate >= 0) {
		panic(fmt.Errorf("the schedule gives a learning rate of %g at step %d; it must be at least 0, and a child's steps go on from its parent's", rate, step))
	}
	u := Update{batches: batches}
	if s.backend.CompilesQuickly() && s.config.Size() < transformer.Large {
		u.batches = slices.Concat(xslices.Map(batches, Batch.split)...)
	}
	for i, batch := range u.batches {
		u.Tokens += batch.Tokens()
		u.random = append(u.random, transformer.Randomness(s.recipe.Seed, uint64(step<<20+i))...)
	}
	size, decay := algorithms[o.Name].coefficients(o, step, rate)
	newest := 9 / float64(step-s.first+8) // the running average so lags by about a tenth of the steps on this corpus
	u.scalars = []float32{learningRate: float32(rate), stepSize: float32(size), momentDecay: float32(decay), newestShare: float32(newest), batchTokens: float32(u.Tokens)}
	return u
}

// Updates yields those that follow the stepper's first state. It packs them ahead, so that the device never waits.
func (s *Stepper) Updates(data Dataset) iter.Seq[Update] {
	batches := s.recipe.Batches(data)
	if !s.backend.CompilesQuickly() {
		batches = s.recipe.batches(data, []lengths{s.recipe.oneShape(data.Longest)})
	}
	return ahead(s.Most()+1, func(yield func(Update) bool) {
		step, group := s.first, []Batch(nil)
		for batch, err := range batches {
			if err != nil {
				panic(err)
			}
			if group = append(group, batch); len(group) == s.recipe.Accumulate {
				if step++; step > s.resumed && !yield(s.Update(step, group)) {
					return
				}
				group = nil
			}
		}
	})
}

// ahead yields the same values, and has up to n of them ready.
func ahead[T any](n int, values iter.Seq[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		ready, stop := make(chan T, n), make(chan struct{})
		defer close(stop)
		var err error
		go func() {
			defer close(ready)
			err = backend.Try(func() {
				for value := range values {
					select {
					case ready <- value:
					case <-stop:
						return
					}
				}
			})
		}()
		for value := range ready {
			if !yield(value) {
				return
			}
		}
		if err != nil {
			panic(err)
		}
	}
}
