package train

import (
	"fmt"
	"iter"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Stepper keeps a model's weights and moments on the device, and updates them there.
// Its methods panic with an error if the backend fails; backend.Try catches it.
type Stepper struct {
	backend *backend.Backend
	recipe  Recipe
	config  transformer.Config
	step    int
	first   int // the step at which this corpus started

	weights, moments       []*tensors.Tensor
	average                []*tensors.Tensor // if the recipe has a running one
	gradient, sum, descend *backend.Program
}

// NewStepper uploads the state's weights and moments. Close frees them.
func NewStepper(b *backend.Backend, state *State, r Recipe) *Stepper {
	s := &Stepper{backend: b, recipe: r, config: state.Config, step: state.Step, first: state.Step - state.Progress.Steps}
	s.weights = state.Weights.Upload(b, state.Config.Params())
	s.moments = state.Moments.Upload(b, r.Optimizer.moments(state.Config))
	if average := state.Progress.Average; r.AverageCheckpoints == 0 {
		if average == nil {
			average = state.Weights
		}
		s.average = average.Upload(b, state.Config.Params())
	}
	s.gradient = b.Program("gradient", s.gradientGraph)
	s.sum = b.Program("sum", sumGraph)
	s.descend = b.Program("descend", s.descendGraph)
	return s
}

// An Input is what one update reads, already on the device.
type Input struct {
	Tokens   int                 // real target tokens in all its batches
	batches  [][]*tensors.Tensor // source, target, randomness and Tokens, for each batch
	schedule *tensors.Tensor
}

// Inputs yields the inputs of the coming updates, after the given number already made on this dataset.
// It packs and uploads them ahead, so that the device never waits for a batch.
func (s *Stepper) Inputs(data Dataset, made int) iter.Seq[Input] {
	return func(yield func(Input) bool) {
		ready, stop := make(chan Input, 2), make(chan struct{})
		var err error
		go func(step int) {
			defer close(ready)
			err = backend.Try(func() {
				skip := made * s.recipe.Accumulate
				var group []Batch
				for batch, err := range s.recipe.Batches(data) {
					if err != nil {
						panic(err)
					}
					if skip--; skip >= 0 {
						continue
					}
					if group = append(group, batch); len(group) == s.recipe.Accumulate {
						step++
						select {
						case ready <- s.Upload(step, group):
							group = nil
						case <-stop:
							return
						}
					}
				}
			})
		}(s.step)
		defer func() {
			close(stop)
			for range ready { // until the goroutine has left the backend
			}
		}()
		for in := range ready {
			if !yield(in) {
				return
			}
		}
		if err != nil {
			panic(err)
		}
	}
}

// Upload prepares update number step.
func (s *Stepper) Upload(step int, batches []Batch) Input {
	b := s.backend
	o, rate := s.recipe.Optimizer, s.recipe.LearningRate(step, s.config.Width)
	if !(rate >= 0) {
		panic(fmt.Errorf("the schedule gives a learning rate of %g at step %d; it must be at least 0, and a child's steps go on from its parent's", rate, step))
	}
	size, decay := algorithms[o.Name].coefficients(o, step, rate)
	newest := 9 / float64(step-s.first+8) // in the running average, which so lags by about a tenth of the steps on this corpus
	in := Input{schedule: backend.Upload(b, []float32{float32(rate), float32(size), float32(decay), float32(newest)}, 4)}
	for _, batch := range batches {
		in.Tokens += batch.Tokens()
	}
	for i, batch := range batches {
		in.batches = append(in.batches, []*tensors.Tensor{
			batch.Source.Upload(b),
			batch.Target.Upload(b),
			transformer.Randomness(b, s.recipe.Seed, uint64(step*len(batches)+i)),
			backend.Upload(b, []float32{float32(in.Tokens)}),
		})
	}
	return in
}

// Step makes one update from the summed gradients of in's batches, and spends in.
// It returns the mean loss of a target token, still on the device: nothing is copied to the host.
func (s *Stepper) Step(in Input) (loss *tensors.Tensor) {
	total := s.gradient.Run(s.weights, in.batches[0]...)
	for _, batch := range in.batches[1:] {
		total = s.sum.Run(nil, slices.Concat(total, s.gradient.Run(s.weights, batch...))...)
	}
	n := len(s.weights)
	out := s.descend.Run(nil, slices.Concat(s.weights, total[:n], s.moments, s.average, []*tensors.Tensor{in.schedule})...)
	s.weights, s.moments, s.average = out[:n], out[n:][:len(s.moments)], out[n+len(s.moments):]
	s.step++
	return total[n]
}

// gradientGraph maps the weights and one batch to the weights' gradients and the loss.
func (s *Stepper) gradientGraph(in []*graph.Node) []*graph.Node {
	n := len(in) - 4
	weights, source, target, random, tokens := in[:n], in[n], in[n+1], in[n+2], in[n+3]
	model := transformer.New(s.config, weights).WithParts(s.recipe.Parts).WithDropout(s.recipe.Dropout, random)
	model.Precision, _ = backend.Precision(s.recipe.Precision, s.backend.Precision) // Recipe.Check reports the error
	var loss *graph.Node
	if s.recipe.Loss != nil {
		loss = model.LossOf(s.recipe.Loss, source, target)
	} else {
		loss = model.Loss(source, target, s.recipe.Smoothing)
	}
	loss = graph.Div(loss, tokens)
	return append(autodiff.Gradient(loss, weights...), loss)
}

// sumGraph adds the second half of its inputs to the first.
func sumGraph(in []*graph.Node) []*graph.Node {
	out := make([]*graph.Node, len(in)/2)
	for i := range out {
		out[i] = graph.Add(in[i], in[len(out)+i])
	}
	return out
}

// descendGraph maps the weights, gradients, moments, running average and schedule to the new weights, moments and average.
func (s *Stepper) descendGraph(in []*graph.Node) []*graph.Node {
	params, o := s.config.Params(), s.recipe.Optimizer
	n, schedule := len(params), graph.Split(in[len(in)-1], 0, 4)
	c := coefficients{graph.Reshape(schedule[0]), graph.Reshape(schedule[1]), graph.Reshape(schedule[2])}
	var weights, moments, average []*graph.Node
	for i, p := range params {
		old := in[2*n+len(moments):][:len(algorithms[o.Name].moments(p))]
		x, updated := o.update(p, in[i], in[n+i], old, c)
		if weights, moments = append(weights, x), append(moments, updated...); len(s.average) > 0 {
			mean := in[2*n+len(s.moments)+i]
			average = append(average, graph.Add(mean, graph.Mul(graph.Sub(x, mean), graph.Reshape(schedule[3]))))
		}
	}
	return slices.Concat(weights, moments, average)
}

// Weights copies the weights to the host.
func (s *Stepper) Weights() transformer.Weights { return transformer.Download(s.backend, s.weights) }

// Moments copies the optimiser's moments to the host.
func (s *Stepper) Moments() transformer.Weights { return transformer.Download(s.backend, s.moments) }

// Average copies the running average to the host. It is nil if the recipe has none.
func (s *Stepper) Average() transformer.Weights {
	if len(s.average) == 0 {
		return nil
	}
	return transformer.Download(s.backend, s.average)
}

// Close frees the device's memory.
func (s *Stepper) Close() {
	backend.Free(slices.Concat(s.weights, s.moments, s.average)...)
	s.gradient.Close()
	s.sum.Close()
	s.descend.Close()
}
