package exchange

import (
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// The names that Transformers gives the tensors outside the layers.
const (
	embeddingName  = "model.shared.weight"
	logitsBiasName = "final_logits_bias"
)

var rename = strings.NewReplacer(
	"/self/norm/", ".self_attn_layer_norm.", "/cross/norm/", ".encoder_attn_layer_norm.", "/ffn/norm/", ".final_layer_norm.", "/norm/", ".layer_norm.",
	"/self/", ".self_attn.", "/cross/", ".encoder_attn.", "/ffn/in", ".fc1", "/ffn/out", ".fc2", "/", ".layers.",
	"query", "q_proj", "key", "k_proj", "value", "v_proj", "output", "out_proj", "_bias", ".bias", "gain", "weight")

// theirs is the name and the shape in Transformers of a tensor of the encoder or the decoder. Its matrices are [out, in].
func theirs(p transformer.Param) (name string, dims []int) {
	name, dims = "model."+rename.Replace(p.Name), slices.Clone(p.Dims)
	if slices.Reverse(dims); len(dims) == 2 {
		name += ".weight"
	}
	return name, dims
}

// inStack reports whether a tensor is the encoder's or the decoder's.
func inStack(p transformer.Param) bool { return strings.Contains(p.Name, "/") }

// transpose turns a flat matrix of so many rows. A vector, as rows of one, stays as it is.
func transpose(values []float32, rows int) []float32 {
	turned, columns := make([]float32, len(values)), len(values)/rows
	for i := range rows {
		for j, x := range values[i*columns:][:columns] {
			turned[j*rows+i] = x
		}
	}
	return turned
}

// pickRows returns some rows of a flat matrix.
func pickRows(values []float32, width int, rows []int) []float32 {
	picked := make([]float32, 0, len(rows)*width)
	for _, row := range rows {
		picked = append(picked, values[row*width:][:width]...)
	}
	return picked
}
