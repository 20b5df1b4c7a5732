package train

import (
	"fmt"
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// adam is Kingma and Ba (2015), in TensorFlow's form.
type adam struct{}

func init() { algorithms["adam"] = adam{} }

const adamBeta1 = 0.9

func (adam) check(o Optimizer) error {
	if !(o.Beta2 > 0 && o.Beta2 < 1) {
		return fmt.Errorf("impossible optimiser %+v: Adam's beta2 must be between 0 and 1", o)
	}
	return nil
}

// LearningRate is the noam schedule: a linear warm-up, then a decay with the inverse square root of the step.
func (adam) LearningRate(o Optimizer, step, width int) float64 {
	t, w := float64(step), float64(o.Warmup)
	return 10 * o.Rate / math.Sqrt(float64(width)) * min(t*math.Pow(w, -1.5), 1/math.Sqrt(t))
}

// coefficients folds the bias correction into the step size.
func (adam) coefficients(o Optimizer, step int, learningRate float64) (size, decay float64) {
	t := float64(step)
	return learningRate * math.Sqrt(1-math.Pow(o.Beta2, t)) / (1 - math.Pow(adamBeta1, t)), o.Beta2
}

func (adam) moments(p transformer.Param) []transformer.Param {
	return []transformer.Param{moment(p, "mean", p.Dims...), moment(p, "square", p.Dims...)}
}

func (adam) update(_ transformer.Param, x, gradient *Node, moments []*Node, c coefficients) (*Node, []*Node) {
	mean := blend(moments[0], gradient, ConstAs(x, adamBeta1))
	square := blend(moments[1], Square(gradient), c.decay)
	return Sub(x, Mul(Div(mean, AddScalar(Sqrt(square), 1e-9)), c.size)), []*Node{mean, square}
}
