package transformer

import (
	"math"
	"math/rand/v2"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// Weights are a model's tensors on the host, flat and in the order of Config.Params.
type Weights [][]float32

// Trained is all that translating needs: a size, a vocabulary, weights for them, and any functions that are not the papers'.
type Trained struct {
	Parts
	Config  Config
	Vocab   *wordpiece.Vocab
	Weights Weights
}

// Init draws the weights of an untrained model. It does so on the host, so a seed means the same on every backend.
func (c Config) Init(seed uint64) Weights {
	r := rand.New(rand.NewPCG(seed, 0))
	var weights Weights
	for _, p := range c.Params() {
		values := make([]float32, p.Size())
		for i := range values {
			values[i] = float32(p.draw(r))
		}
		weights = append(weights, values)
	}
	return weights
}

// Finite reports whether no weight is infinite or NaN.
func (w Weights) Finite() bool {
	for _, values := range w {
		for _, x := range values {
			if !(math.Abs(float64(x)) <= math.MaxFloat32) {
				return false
			}
		}
	}
	return true
}

// DeviceWeights are Weights on the device.
type DeviceWeights = []*tensors.Tensor

// Upload copies the tensors that params describe to the device. Nil weights stay nil.
func (w Weights) Upload(b *backend.Backend, params []Param) DeviceWeights {
	if w == nil {
		return nil
	}
	out := make(DeviceWeights, len(params))
	for i, p := range params {
		out[i] = backend.Upload(b, w[i], p.Dims...)
	}
	return out
}

// Download copies tensors back from the device.
func Download(b *backend.Backend, ts DeviceWeights) (weights Weights) {
	for _, t := range ts {
		weights = append(weights, backend.Download[float32](b, t))
	}
	return weights
}
