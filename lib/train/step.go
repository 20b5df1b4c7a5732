package train

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A step is the graph of one update: gradients, and then a descent. It holds only what that graph depends on.
type step struct {
	config    transformer.Config
	optimizer Optimizer // but for its schedule, which is an input
	dropout   transformer.Dropout
	smoothing float64
	precision dtypes.DType
	parts     transformer.Parts
	loss      transformer.Loss
}

func newStep(b *backend.Backend, c transformer.Config, r Recipe) step {
	s := step{c, Optimizer{Name: r.Optimizer.Name, WeightDecay: r.Optimizer.WeightDecay}, r.Dropout, r.Smoothing, 0, r.Parts, r.Loss}
	s.dropout.Subword = 0
	s.precision, _ = backend.Precision(r.Precision, b.Precision) // Recipe.Check reports the error
	return s
}

// key is equal for steps with equal graphs. It is "" if a user's function is in it, which cannot be compared.
func (s step) key() string {
	if s.loss != nil || s.parts.Replaced() != nil {
		return ""
	}
	return fmt.Sprintf("%+v", s)
}

// The scalars of an update, in the order of Update.scalars.
const (
	learningRate = iota
	stepSize
	momentDecay
	newestShare // in the running average
	batchTokens
	scalarCount
)

func scalar(scalars *Node, which int) *Node { return Reshape(Slice(scalars, AxisElem(which))) }

// gradients returns one batch's share of each weight's gradient and, last, of the mean loss of a target token.
func (s step) gradients(weights []*Node, source, target, random, scalars *Node) []*Node {
	model := transformer.New(s.config, weights).WithParts(s.parts).WithDropout(s.dropout, random)
	model.Precision = s.precision
	var loss *Node
	if s.loss != nil {
		loss = model.LossOf(s.loss, source, target)
	} else {
		loss = model.Loss(source, target, s.smoothing)
	}
	loss = Div(loss, scalar(scalars, batchTokens))
	return append(autodiff.Gradient(loss, weights...), loss)
}

// descend maps a state, which is the weights, the moments and any running average, to the next.
func (s step) descend(state, gradients []*Node, scalars *Node) []*Node {
	params, o := s.config.Params(), s.optimizer
	c := coefficients{scalar(scalars, learningRate), scalar(scalars, stepSize), scalar(scalars, momentDecay), s.precision}
	next, at := slices.Clone(state), len(params)
	for i, p := range params {
		var moments []*Node
		next[i], moments = o.update(p, state[i], gradients[i], state[at:][:len(algorithms[o.Name].moments(p))], c)
		at += copy(next[at:], moments)
	}
	for i, mean := range state[at:] {
		next[at+i] = Add(mean, Mul(Sub(next[i], mean), scalar(scalars, newestShare)))
	}
	return next
}

// add sums two lists of tensors.
func add(a, b []*Node) []*Node {
	sums := make([]*Node, len(a))
	for i := range a {
		sums[i] = Add(a[i], b[i])
	}
	return sums
}
