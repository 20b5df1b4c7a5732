package exchange

import (
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// toPegasus writes the papers' model as Pegasus. That has biases in attention, which are zero, and stores its positions,
// to which the encoder adds target_space. Its norms' epsilon is 1e-5 and not 1e-6.
func toPegasus(model transformer.Trained) (files map[string]any, ids tokens) {
	c, weights := model.Config, byName(model)
	order := make([]int, c.Vocab)
	for id := range order {
		order[id] = id
	}
	tensors := embeddings(c, weights["embedding"], make([]float32, c.Vocab), order)
	for _, t := range stacks(c, weights) {
		if tensors = append(tensors, t); strings.HasSuffix(t.name, "_proj.weight") {
			tensors = append(tensors, named{strings.TrimSuffix(t.name, "weight") + "bias", []int{c.Width}, make([]float32, c.Width)})
		}
	}
	decoder := slices.Concat(transformer.PositionSignal(maxLength, c.Width)...)
	encoder := slices.Clone(decoder)
	for i := range encoder {
		encoder[i] += weights["target_space"][i%c.Width]
	}
	dims := []int{maxLength, c.Width}
	tensors = append(tensors, named{"model.encoder.embed_positions.weight", dims, encoder}, named{"model.decoder.embed_positions.weight", dims, decoder})

	pad, eos := model.Vocab.Subword(wordpiece.Pad), model.Vocab.Subword(wordpiece.EOS)
	return map[string]any{
		safetensorsFile:     tensors,
		"tokenizer.json":    tokenizer(model.Vocab),
		tokenizerConfigFile: tokenizerConfig("PreTrainedTokenizerFast", pad, eos, pad), // no text is unknown, and a new token would need a row
	}, tokens{Start: wordpiece.Pad, Pad: wordpiece.Pad, EOS: wordpiece.EOS, ForcedEOS: wordpiece.EOS}
}
