package wordpiece

import (
	"math"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// Balanced builds the vocabulary that a parent shares with its child, from both
// sides of [BalancedSample]. Without the balance the parent's larger corpus would
// take most subwords, and leave the child's words to be spelt letter by letter.
func Balanced(size int, seed uint64, corpora ...corpus.Corpus) *Vocab {
	return FromCorpora(size, BalancedSample(seed, corpora...)...)
}

// FromCorpora builds a vocabulary from both sides of all the pairs.
func FromCorpora(size int, corpora ...corpus.Corpus) *Vocab {
	counts := Counts{}
	for _, c := range corpora {
		for _, p := range c {
			counts.AddPair(p)
		}
	}
	return counts.Build(size)
}

// AddPair counts the pretokens of both sides.
func (c Counts) AddPair(p corpus.Pair) {
	c.Add(p.Source)
	c.Add(p.Target)
}

// BalancedSample draws from each corpus as many pairs as the smallest has.
func BalancedSample(seed uint64, corpora ...corpus.Corpus) []corpus.Corpus {
	n := math.MaxInt
	for _, c := range corpora {
		n = min(n, len(c))
	}
	samples := make([]corpus.Corpus, len(corpora))
	for i, c := range corpora {
		samples[i] = c.Sample(n, seed)
	}
	return samples
}
