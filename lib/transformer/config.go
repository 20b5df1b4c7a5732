// Package transformer is the model of both papers: Tensor2Tensor's pre-norm Transformer, as a GoMLX graph.
//
// Start with model.go, which is the forward pass. Axes, here and in the packages that use the model:
//
//	R rows of a batch      S source length      T target length      V vocabulary size
//	D model width          H heads              K = D/H
package transformer

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/gomlx/gomlx/ml/layers/activation"
)

// Config is the size of a model.
type Config struct {
	Vocab       int `json:"vocab"`
	Layers      int `json:"layers"` // in the encoder, and again in the decoder
	Width       int `json:"width"`
	FeedForward int `json:"feed_forward"`
	Heads       int `json:"heads"`

	Variant `json:"variant,omitzero" setting:"-"`
}

// A Variant is how another toolkit's model differs from the papers'.
type Variant struct {
	// Marian is the model of OPUS-MT: post-norm, with biases in attention and on the logits, and a start vector for the decoder.
	Marian        bool   `json:"marian,omitzero"`
	Activation    string `json:"activation,omitzero"`     // "swish" or "gelu" in place of ReLU
	DecoderLayers int    `json:"decoder_layers,omitzero"` // unless 0, in place of Layers
}

var activations = map[string]activation.Type{"": activation.TypeRelu, "swish": activation.TypeSwish, "gelu": activation.TypeGelu}

// Preset returns a size: Tensor2Tensor's "tiny", "base" or "big", or our "small".
func Preset(name string, vocab int) (Config, error) {
	switch name {
	case "tiny":
		return Config{vocab, 2, 128, 512, 4, Variant{}}, nil
	case "small":
		return Config{vocab, 2, 192, 384, 4, Variant{}}, nil
	case "base":
		return Config{vocab, 6, 512, 2048, 8, Variant{}}, nil
	case "big":
		return Config{vocab, 6, 1024, 4096, 16, Variant{}}, nil
	}
	return Config{}, fmt.Errorf("no model is called %q: choose tiny, small, base or big", name)
}

// Check reports a size that no model can have.
func (c Config) Check() error {
	if min(c.Vocab, c.Layers, c.FeedForward, c.Heads) < 1 || c.Width < 4 || c.Width%2 != 0 || c.Width%c.Heads != 0 {
		return fmt.Errorf("impossible model %+v: sizes must be positive, and the width even, at least 4 and a multiple of the heads", c)
	}
	if _, known := activations[c.Activation]; !known || c.DecoderLayers < 0 {
		return fmt.Errorf("impossible model %+v: the activation must be swish, gelu or left out, and the decoder needs a layer", c)
	}
	return nil
}

// A Param describes one tensor of weights.
type Param struct {
	Name string
	Dims []int
	draw func(*rand.Rand) float64 // one initial value
}

// Size is the number of weights in the tensor.
func (p Param) Size() int {
	size := 1
	for _, d := range p.Dims {
		size *= d
	}
	return size
}

// Params lists the model's tensors, in the order in which Weights holds them.
func (c Config) Params() []Param {
	d := c.Width
	var params []Param
	add := func(name string, draw func(*rand.Rand) float64, dims ...int) {
		params = append(params, Param{name, dims, draw})
	}
	matrix := func(name string, in, out int) { add(name, glorot(in, out), in, out) }
	norm := func(name string) {
		add(name+"/norm/gain", constant(1), d)
		add(name+"/norm/bias", constant(0), d)
	}
	attention := func(name string) {
		norm(name)
		for _, projection := range []string{"query", "key", "value", "output"} {
			if matrix(name+"/"+projection, d, d); c.Marian {
				add(name+"/"+projection+"_bias", constant(0), d)
			}
		}
	}

	add("embedding", func(r *rand.Rand) float64 { return r.NormFloat64() / math.Sqrt(float64(d)) }, c.Vocab, d)
	if c.Marian {
		add("start", constant(0), d) // the embedding that the decoder reads first; it is not trained
		add("logits_bias", constant(0), c.Vocab)
	} else {
		add("target_space", glorot(32, d), d) // the one row of Tensor2Tensor's 32 that a task uses
	}
	for _, stack := range []string{"encoder", "decoder"} {
		for _, layer := range c.layers(stack) {
			attention(layer + "/self")
			if stack == "decoder" {
				attention(layer + "/cross")
			}
			norm(layer + "/ffn")
			matrix(layer+"/ffn/in", d, c.FeedForward)
			add(layer+"/ffn/in_bias", constant(0), c.FeedForward)
			matrix(layer+"/ffn/out", c.FeedForward, d)
			add(layer+"/ffn/out_bias", constant(0), d)
		}
		if !c.Marian {
			norm(stack)
		}
	}
	return params
}

// Large is the Size from which a model keeps a GPU busy by itself.
const Large = 10_000_000

// Size is the number of weights in the model.
func (c Config) Size() int {
	size := 0
	for _, p := range c.Params() {
		size += p.Size()
	}
	return size
}

// layers names the layers of the encoder or the decoder.
func (c Config) layers(stack string) []string {
	names := make([]string, cmp.Or(map[string]int{"decoder": c.DecoderLayers}[stack], c.Layers))
	for i := range names {
		names[i] = fmt.Sprintf("%s/%d", stack, i)
	}
	return names
}

func constant(value float64) func(*rand.Rand) float64 {
	return func(*rand.Rand) float64 { return value }
}

func glorot(in, out int) func(*rand.Rand) float64 {
	limit := math.Sqrt(6 / float64(in+out))
	return func(r *rand.Rand) float64 { return limit * (2*r.Float64() - 1) }
}
