package train

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// adafactor is Shazeer and Stern (2018). Of a matrix's squared gradients it keeps only the means of the rows
// and of the columns, and it takes steps in proportion to the size of the weights.
type adafactor struct{}

func init() { algorithms["adafactor"] = adafactor{} }

func (adafactor) check(Optimizer) error { return nil }

// LearningRate is a plateau, then a decay with the inverse square root of the step.
func (adafactor) LearningRate(o Optimizer, step, _ int) float64 {
	return o.Rate / math.Sqrt(float64(max(step-1, o.Warmup)))
}

func (adafactor) coefficients(_ Optimizer, step int, learningRate float64) (size, decay float64) {
	return learningRate, 1 - math.Pow(float64(step), -0.8)
}

func (adafactor) moments(p transformer.Param) []transformer.Param {
	if len(p.Dims) == 2 {
		return []transformer.Param{moment(p, "rows", p.Dims[0], 1), moment(p, "columns", 1, p.Dims[1])}
	}
	return []transformer.Param{moment(p, "square", p.Dims...)}
}

func (adafactor) update(_ transformer.Param, x, gradient *Node, moments []*Node, c coefficients) (*Node, []*Node) {
	square := AddScalar(Square(gradient), 1e-30)
	var step *Node
	if x.Rank() == 2 {
		rows := blend(moments[0], ReduceAndKeep(square, ReduceMean, 1), c.decay)
		columns := blend(moments[1], ReduceAndKeep(square, ReduceMean, 0), c.decay)
		// Two divisions, as rows·columns could underflow.
		step = Div(Div(gradient, Sqrt(Div(rows, ReduceAllMean(rows)))), Sqrt(columns))
		moments = []*Node{rows, columns}
	} else {
		moments = []*Node{blend(moments[0], square, c.decay)}
		step = Div(gradient, Sqrt(moments[0]))
	}
	size := Div(Mul(c.size, MaxScalar(rms(x), 1e-3)), MaxScalar(rms(step), 1))
	return Sub(x, Mul(step, size)), moments
}

func rms(x *Node) *Node { return Sqrt(ReduceAllMean(Square(x))) }
