package train

import (
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// Checkpoint averaging, on the device.

// addCheckpoint adds the weights to those that the next validation averages.
func (s *Stepper) addCheckpoint() {
	sum := s.checkpointSum
	if sum == nil {
		s.checkpointSum, _ = s.combine(1, s.weights(), 0, s.weights())
		return
	}
	s.checkpointSum, _ = s.combine(1, s.weights(), 1, sum)
	backend.Free(sum...)
}

func (s *Stepper) dropCheckpoints() {
	backend.Free(s.checkpointSum...)
	s.checkpointSum = nil
}

// mean returns a copy of the running average, or else the mean of the checkpoints that were added.
func (s *Stepper) mean(checkpoints int) (mean transformer.DeviceWeights, finite bool) {
	if average := s.average(); len(average) > 0 {
		return s.combine(1, average, 0, average)
	}
	return s.combine(1/float32(checkpoints), s.checkpointSum, 0, s.checkpointSum)
}

// combine returns a·x + b·y. One graph serves for sums, means and copies, so XLA compiles only one.
func (s *Stepper) combine(a float32, x transformer.DeviceWeights, b float32, y transformer.DeviceWeights) (_ transformer.DeviceWeights, finite bool) {
	out := s.combination.Run(slices.Concat(x, y), backend.Upload(s.backend, []float32{a, b}, 2))
	defer backend.Free(out[0])
	return out[1:], backend.Download[float32](s.backend, out[0])[0] == 0
}

// combination's first output is 0 unless a value is infinite or NaN.
func combination(in []*Node) []*Node {
	n, factors := len(in)/2, in[len(in)-1]
	out := []*Node{ZerosLike(scalar(factors, 0))}
	for i := range n {
		out = append(out, Add(Mul(in[i], scalar(factors, 0)), Mul(in[n+i], scalar(factors, 1))))
		out[0] = Add(out[0], ReduceAllSum(ConvertDType(LogicalNot(IsFinite(out[1+i])), factors.DType())))
	}
	return out
}
