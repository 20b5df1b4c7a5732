package train

import (
	"slices"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Stepper keeps a model's tensors on the device, and updates them there.
// Its methods panic with an error if the backend fails; backend.Try catches it.
type Stepper struct {
	step
	backend        *backend.Backend
	recipe         Recipe
	first, resumed int // the steps at which this corpus started, and this run

	state               []*tensors.Tensor // the weights, the moments and any running average
	checkpointSum, best transformer.DeviceWeights

	gradient, sum, descent *backend.Program // see onestep.go
	many, combination      *backend.Program // see manysteps.go and average.go
}

// NewStepper uploads the state's tensors. Close frees them.
func NewStepper(b *backend.Backend, state *State, r Recipe) *Stepper {
	p, params, step := state.Progress, state.Config.Params(), newStep(b, state.Config, r)
	if p.Average == nil && r.AverageCheckpoints == 0 {
		p.Average = state.Weights
	}
	s := &Stepper{step: step, backend: b, recipe: r, first: state.Step - p.Steps, resumed: state.Step}
	s.state = slices.Concat(state.Weights.Upload(b, params), state.Moments.Upload(b, r.Optimizer.moments(state.Config)), p.Average.Upload(b, params))
	s.checkpointSum, s.best = p.CheckpointSum.Upload(b, params), p.Best.Upload(b, params)

	s.gradient, s.sum, s.descent = b.Program("gradient", s.gradientGraph), b.Program("sum", s.sumGraph), b.Program("descent", s.descentGraph)
	s.many = b.Shared("training", step.key(), step.many)
	s.combination = b.Shared("averaging", "any", combination)
	return s
}

// Most is the most updates that one Run can make.
func (s *Stepper) Most() int {
	if s.backend.CompilesQuickly() {
		return 1
	}
	return (loopBatches + s.recipe.Accumulate - 1) / s.recipe.Accumulate
}

// Run makes some updates, and returns the mean loss of a target token in each.
func (s *Stepper) Run(updates []Update) []float32 {
	if !s.backend.CompilesQuickly() {
		return s.runMany(updates, s.Most())
	}
	return s.runOne(updates[0])
}

func (s *Stepper) weights() transformer.DeviceWeights {
	return slices.Clip(s.state[:len(s.config.Params())])
}

// average is empty if the recipe has no running one.
func (s *Stepper) average() transformer.DeviceWeights {
	return s.state[len(s.weights())+len(s.optimizer.moments(s.config)):]
}

// Download copies the tensors into a state.
func (s *Stepper) Download(to *State) {
	get, p := func(ts []*tensors.Tensor) transformer.Weights { return transformer.Download(s.backend, ts) }, &to.Progress
	to.Weights, to.Moments = get(s.weights()), get(s.state[len(s.weights()):len(s.state)-len(s.average())])
	p.Average, p.CheckpointSum, p.Best = get(s.average()), get(s.checkpointSum), get(s.best)
}

// Close frees the device's memory.
func (s *Stepper) Close() {
	backend.Free(slices.Concat(s.state, s.checkpointSum, s.best)...)
	for _, p := range []*backend.Program{s.gradient, s.sum, s.descent, s.many, s.combination} {
		p.Close()
	}
}
