package train

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// An Optimizer turns gradients into updates. Each kind brings its own schedule: Adafactor under Adam's
// would take steps many times too small.
type Optimizer struct {
	Name   string `json:"name" setting:"optimizer"` // "adam", "adafactor", "muon"
	Warmup int    `json:"warmup"`
	// Rate is the multiplier of the learning-rate schedule. For Adam it is Tensor2Tensor's learning_rate, which is far
	// from the real one: the WMT18 paper's 0.2 peaks at 3.5e-4. For Adafactor, Tensor2Tensor's is 1.
	Rate  float64 `json:"rate" setting:"learning_rate_multiplier"`
	Beta2 float64 `json:"beta2,omitempty"` // Adam and Muon only
	// WeightDecay is decoupled, as in AdamW: each update shrinks every matrix by this much of the learning rate.
	WeightDecay float64 `json:"weight_decay,omitzero"`
}

// An algorithm is one kind of optimiser. Each has a file, whose init function adds it to algorithms.
type algorithm interface {
	// check reports what is wrong with the settings that only this kind reads.
	check(o Optimizer) error
	// LearningRate is its schedule.
	LearningRate(o Optimizer, step, width int) float64
	// coefficients gives the step size, and the second moment's decay.
	coefficients(o Optimizer, step int, learningRate float64) (size, decay float64)
	// moments describes the statistics that it keeps for one tensor of weights.
	moments(p transformer.Param) []transformer.Param
	// update returns that tensor's new weights and moments.
	update(p transformer.Param, x, gradient *Node, moments []*Node, c coefficients) (*Node, []*Node)
}

// coefficients are the scalars that change from update to update.
type coefficients struct {
	learningRate, size, decay *Node
	precision                 dtypes.DType // of any matrix products
}

var algorithms = map[string]algorithm{}

// Check reports settings with which nothing can be trained.
func (o Optimizer) Check() error {
	if algorithms[o.Name] == nil {
		return fmt.Errorf("no optimiser is called %q: choose %s", o.Name, strings.Join(slices.Sorted(maps.Keys(algorithms)), ", "))
	}
	if o.Warmup < 1 || !(o.Rate > 0) || !(o.WeightDecay >= 0) {
		return fmt.Errorf("impossible optimiser %+v: the warm-up and the learning rate's multiplier must be positive, and the weight decay at least 0", o)
	}
	return algorithms[o.Name].check(o)
}

// LearningRate is that of update number step, counted from 1, in a model of the given width.
func (o Optimizer) LearningRate(step, width int) float64 {
	return algorithms[o.Name].LearningRate(o, step, width)
}

// Peak is the highest learning rate, at the end of the warm-up.
func (o Optimizer) Peak(width int) float64 { return o.LearningRate(o.Warmup, width) }

// update returns one tensor's new weights and moments.
func (o Optimizer) update(p transformer.Param, x, gradient *Node, moments []*Node, c coefficients) (*Node, []*Node) {
	if o.WeightDecay > 0 && len(p.Dims) == 2 {
		x = Mul(x, OneMinus(MulScalar(c.learningRate, o.WeightDecay)))
	}
	return algorithms[o.Name].update(p, x, gradient, moments, c)
}

// moments describes all the statistics that the optimiser keeps for a model.
func (o Optimizer) moments(c transformer.Config) []transformer.Param {
	var all []transformer.Param
	for _, p := range c.Params() {
		all = append(all, algorithms[o.Name].moments(p)...)
	}
	return all
}

// Moments counts the values of those statistics.
func (o Optimizer) Moments(c transformer.Config) (n int) {
	for _, p := range o.moments(c) {
		n += p.Size()
	}
	return n
}

func (o Optimizer) noMoments(c transformer.Config) (zeros transformer.Weights) {
	for _, p := range o.moments(c) {
		zeros = append(zeros, make([]float32, p.Size()))
	}
	return zeros
}

func moment(of transformer.Param, name string, dims ...int) transformer.Param {
	return transformer.Param{Name: of.Name + "/" + name, Dims: dims}
}

// blend is one step of an exponential moving average.
func blend(old, value, decay *Node) *Node { return Add(Mul(old, decay), Mul(value, OneMinus(decay))) }
