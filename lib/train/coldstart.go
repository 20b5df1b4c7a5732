package train

import (
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// WithVocab gives a model a vocabulary that extends its own. A new subword's embedding starts as the mean of those that
// spell it, and so do its moments.
func (s *State) WithVocab(vocab *wordpiece.Vocab) *State {
	grow := func(tensors transformer.Weights, params []transformer.Param) transformer.Weights {
		tensors = slices.Clone(tensors)
		for i, p := range params {
			if !strings.HasPrefix(p.Name, "embedding") || p.Dims[0] != s.Vocab.Size() {
				continue
			}
			width := p.Dims[1]
			tensors[i] = slices.Concat(tensors[i], make([]float32, (vocab.Size()-s.Vocab.Size())*width))
			for id := s.Vocab.Size(); id < vocab.Size(); id++ {
				spelling := s.Vocab.Spell(vocab.Subword(int32(id)))
				for _, part := range spelling {
					for j, x := range tensors[i][int(part)*width:][:width] {
						tensors[i][id*width+j] += x / float32(len(spelling))
					}
				}
			}
		}
		return tensors
	}
	grown := *s
	grown.Weights, grown.Moments = grow(s.Weights, s.Config.Params()), grow(s.Moments, s.Optimizer.moments(s.Config))
	grown.Vocab, grown.Config.Vocab = vocab, vocab.Size()
	return &grown
}
