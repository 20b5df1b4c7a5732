package chimera

import (
	"context"
	"math"
)

// A Selector tells how much more a sentence is like one domain than like a pool of general text
// (Moore and Lewis 2010), as XenC's second mode does.
type Selector struct{ domain, pool *LM }

// NewSelector learns from in-domain lines, and from a random sample of the pool with about as many words.
// Both models know only the domain's words, so that their probabilities can be compared.
func NewSelector(domain, poolSample []string) Selector {
	s := Selector{TrainLM(lmOrder, tokeniseAll(domain)), newLM(lmOrder)}
	for _, word := range s.domain.words {
		s.pool.learnWord(word)
	}
	s.pool.estimate(tokeniseAll(poolSample), s.pool.ID)
	return s
}

// Scores returns each line's bits a word under the domain's model, less those under the pool's. Lower is better.
// The difference matters: the domain's model alone would favour whatever is short and common.
func (s Selector) Scores(ctx context.Context, lines []string) ([]float64, error) {
	return inParallel(ctx, lines, func(line string) float64 {
		words := Tokenise(line)
		return (s.pool.Sentence(words) - s.domain.Sentence(words)) / math.Ln2 / float64(max(len(words), 1))
	})
}
