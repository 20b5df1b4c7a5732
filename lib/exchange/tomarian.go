package exchange

import (
	"math"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// toMarian gives the ids OPUS-MT's order, with EOS first and padding last, where CTranslate2 expects it.
func toMarian(model transformer.Trained) (files map[string]any, ids tokens) {
	c, vocab := model.Config, map[string]int{}
	order := make([]int, c.Vocab)
	for row := range order {
		order[row] = (row + 1) % c.Vocab
		vocab[model.Vocab.Subword(int32(order[row]))] = row
	}
	weights := byName(model)
	startFromZero(weights, c.Width)
	files = map[string]any{
		safetensorsFile:     append(embeddings(c, weights["embedding"], weights["logits_bias"], order), stacks(c, weights)...),
		vocabFile:           vocab,
		tokenizerConfigFile: tokenizerConfig("MarianTokenizer", wordpiece.MarianPad, wordpiece.MarianEOS, wordpiece.MarianUnknown),
	}
	for side, name := range spmFiles {
		files[name] = model.Vocab.SentencePiece(wordpiece.Side(side)).File()
	}
	return files, tokens{Start: c.Vocab - 1, Pad: c.Vocab - 1, EOS: 0, ForcedEOS: 0}
}

// startFromZero takes the decoder's start vector from every embedding, since CTranslate2 starts from zeros whatever the
// model says. No probability changes: all logits shift alike, and the first attention of each stack gets the vector back
// through its biases.
func startFromZero(weights map[string][]float32, width int) {
	start, scale := weights["start"], float32(math.Sqrt(float64(width)))
	add := func(name string, amount func(i int) float32) {
		values := slices.Clone(weights[name])
		for i := range values {
			values[i] += amount(i)
		}
		weights[name] = values
	}
	add("embedding", func(i int) float32 { return -start[i%width] })
	for _, first := range []string{"encoder/0/self/", "decoder/0/self/"} {
		add(first+"output_bias", func(i int) float32 { return scale * start[i] }) // for the residual connection
		for _, projection := range []string{first + "query", first + "key", first + "value"} {
			add(projection+"_bias", func(column int) (sum float32) {
				for row, x := range start {
					sum += scale * x * weights[projection][row*width+column]
				}
				return sum
			})
		}
	}
}
