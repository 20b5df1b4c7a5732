package train

import (
	"fmt"
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// An Optimizer turns gradients into updates. Each kind brings its own schedule: Adafactor under Adam's
// would take steps many times too small.
type Optimizer struct {
	Name   string `json:"name"` // "adam" or "adafactor"
	Warmup int    `json:"warmup"`
	// Rate scales the schedule. For Adam it is Tensor2Tensor's learning_rate, which is far from the real rate:
	// the WMT18 paper's 0.2 peaks at 3.5e-4. For Adafactor, Tensor2Tensor's schedule is 1.
	Rate  float64 `json:"rate"`
	Beta2 float64 `json:"beta2,omitempty"` // Adam only
}

// Check reports settings with which nothing can be trained.
func (o Optimizer) Check() error {
	if o.Name != "adam" && o.Name != "adafactor" {
		return fmt.Errorf("no optimiser is called %q: choose adam or adafactor", o.Name)
	}
	if o.Warmup < 1 || !(o.Rate > 0) || o.Name == "adam" && !(o.Beta2 > 0 && o.Beta2 < 1) {
		return fmt.Errorf("impossible optimiser %+v: the warm-up and the rate must be positive, and Adam's beta2 between 0 and 1", o)
	}
	return nil
}

// LearningRate is the rate of update number step, counted from 1, in a model of the given width.
func (o Optimizer) LearningRate(step, width int) float64 {
	t, w := float64(step), float64(o.Warmup)
	if o.Name == "adafactor" {
		return o.Rate / math.Sqrt(max(t-1, w)) // a plateau, then a decay
	}
	return 10 * o.Rate / math.Sqrt(float64(width)) * min(t*math.Pow(w, -1.5), 1/math.Sqrt(t)) // noam: a ramp, then a decay
}

const adamBeta1 = 0.9

// schedule gives the two numbers that change from update to update: the step size, and the decay of the second moment.
func (o Optimizer) schedule(step, width int) (rate, decay float64) {
	rate, t := o.LearningRate(step, width), float64(step)
	if o.Name == "adafactor" {
		return rate, 1 - math.Pow(t, -0.8)
	}
	return rate * math.Sqrt(1-math.Pow(o.Beta2, t)) / (1 - math.Pow(adamBeta1, t)), o.Beta2 // corrected for the zero start
}

// momentsOf describes what the optimiser remembers about one tensor of weights.
func (o Optimizer) momentsOf(p transformer.Param) []transformer.Param {
	moment := func(name string, dims ...int) transformer.Param {
		return transformer.Param{Name: p.Name + "/" + name, Dims: dims}
	}
	switch {
	case o.Name == "adam":
		return []transformer.Param{moment("mean", p.Dims...), moment("square", p.Dims...)}
	case len(p.Dims) == 2:
		return []transformer.Param{moment("rows", p.Dims[0], 1), moment("columns", 1, p.Dims[1])}
	}
	return []transformer.Param{moment("square", p.Dims...)}
}

// moments describes all that the optimiser remembers about a model.
func (o Optimizer) moments(c transformer.Config) []transformer.Param {
	var all []transformer.Param
	for _, p := range c.Params() {
		all = append(all, o.momentsOf(p)...)
	}
	return all
}

func (o Optimizer) noMoments(c transformer.Config) (zeros transformer.Weights) {
	for _, p := range o.moments(c) {
		zeros = append(zeros, make([]float32, p.Size()))
	}
	return zeros
}

// update returns one tensor's new weights and moments, given its gradient and the numbers from schedule.
func (o Optimizer) update(x, gradient *Node, moments []*Node, rate, decay *Node) (*Node, []*Node) {
	if o.Name == "adafactor" {
		return adafactor(x, gradient, moments, rate, decay)
	}
	return adam(x, gradient, moments, rate, decay)
}

// adam is Kingma and Ba (2015), in TensorFlow's form.
func adam(x, gradient *Node, moments []*Node, rate, decay *Node) (*Node, []*Node) {
	mean := blend(moments[0], gradient, ConstAs(x, adamBeta1))
	square := blend(moments[1], Square(gradient), decay)
	return Sub(x, Mul(Div(mean, AddScalar(Sqrt(square), 1e-9)), rate)), []*Node{mean, square}
}

// adafactor is Shazeer and Stern (2018). Of a matrix's squared gradients it keeps only the means of the rows
// and of the columns, and it takes steps in proportion to the size of the weights.
func adafactor(x, gradient *Node, moments []*Node, rate, decay *Node) (*Node, []*Node) {
	square := AddScalar(Square(gradient), 1e-30)
	var step *Node
	if x.Rank() == 2 {
		rows := blend(moments[0], ReduceAndKeep(square, ReduceMean, 1), decay)
		columns := blend(moments[1], ReduceAndKeep(square, ReduceMean, 0), decay)
		// Two divisions, as rows·columns could underflow.
		step = Div(Div(gradient, Sqrt(Div(rows, ReduceAllMean(rows)))), Sqrt(columns))
		moments = []*Node{rows, columns}
	} else {
		moments = []*Node{blend(moments[0], square, decay)}
		step = Div(gradient, Sqrt(moments[0]))
	}
	size := Div(Mul(rate, MaxScalar(rms(x), 1e-3)), MaxScalar(rms(step), 1))
	return Sub(x, Mul(step, size)), moments
}

// blend is one step of a moving average.
func blend(old, value, decay *Node) *Node { return Add(Mul(old, decay), Mul(value, OneMinus(decay))) }

func rms(x *Node) *Node { return Sqrt(ReduceAllMean(Square(x))) }
