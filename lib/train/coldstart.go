package train

import (
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// WithVocab gives a model a vocabulary that was made from its own, with subwords added or dropped. A new subword's
// embedding starts as the mean of those that spell it, and so do its moments and any bias of its logit.
func (s *State) WithVocab(vocab *wordpiece.Vocab) *State {
	spellings := make([][]int32, vocab.Size())
	for id := range spellings {
		spellings[id] = s.Vocab.Spell(vocab, int32(id))
	}
	respell := func(tensors transformer.Weights, params []transformer.Param) transformer.Weights {
		tensors = slices.Clone(tensors)
		for i, old := range tensors {
			p := params[i]
			if name, _, _ := strings.Cut(p.Name, "/"); name != "embedding" && name != "logits_bias" || p.Dims[0] != s.Vocab.Size() {
				continue
			}
			width := p.Size() / p.Dims[0]
			tensors[i] = make([]float32, vocab.Size()*width)
			for id, spelling := range spellings {
				for _, part := range spelling {
					for j, x := range old[int(part)*width:][:width] {
						tensors[i][id*width+j] += x / float32(len(spelling))
					}
				}
			}
		}
		return tensors
	}
	child := *s
	child.Weights, child.Moments = respell(s.Weights, s.Config.Params()), respell(s.Moments, s.Optimizer.moments(s.Config))
	child.Vocab, child.Config.Vocab = vocab, vocab.Size()
	return &child
}
