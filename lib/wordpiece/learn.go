package wordpiece

import (
	"math"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A Sample is the part of a corpus that a vocabulary learns from. With neither number set, it is the whole corpus.
type Sample struct {
	Pairs corpus.Stream[corpus.Pair]
	Has   int // how many pairs the stream holds
	Take  int // how many of them to draw
}

// Learn builds a vocabulary of about size subwords, as [Build] does, from both sides of each sample. It reads each
// stream at most once, and draws the pairs that [corpus.Corpus.Sample] would.
func Learn(size int, seed uint64, rule Rule, samples ...Sample) (*Vocab, error) {
	counts := Counts{}
	for _, s := range samples {
		pairs := s.Pairs
		if s.Take < s.Has {
			if s.Take <= 0 {
				continue
			}
			pairs = pairs.Pick(corpus.Draw(s.Take, s.Has, seed))
		}
		if err := pairs.Each(func(p corpus.Pair) { counts.addPair(p, rule) }); err != nil {
			return nil, err
		}
	}
	return counts.build(size, rule), nil
}

// Balanced builds the vocabulary that a parent shares with its child, from both
// sides of [BalancedSample]. Without the balance the parent's larger corpus would
// take most subwords, and leave the child's words to be spelt letter by letter.
func Balanced(size int, seed uint64, corpora ...corpus.Corpus) *Vocab {
	return learnInMemory(size, seed, smallest(corpora), corpora)
}

// FromCorpora builds a vocabulary from both sides of all the pairs.
func FromCorpora(size int, corpora ...corpus.Corpus) *Vocab {
	return learnInMemory(size, 0, math.MaxInt, corpora)
}

func learnInMemory(size int, seed uint64, take int, corpora []corpus.Corpus) *Vocab {
	samples := make([]Sample, len(corpora))
	for i, c := range corpora {
		samples[i] = Sample{Pairs: corpus.StreamOf(c), Has: len(c), Take: take}
	}
	v, _ := Learn(size, seed, Tensor2Tensor, samples...) // only reading can fail
	return v
}

// BalancedSample draws from each corpus as many pairs as the smallest has.
func BalancedSample(seed uint64, corpora ...corpus.Corpus) []corpus.Corpus {
	samples := make([]corpus.Corpus, len(corpora))
	for i, c := range corpora {
		samples[i] = c.Sample(smallest(corpora), seed)
	}
	return samples
}

func smallest(corpora []corpus.Corpus) int {
	n := math.MaxInt
	for _, c := range corpora {
		n = min(n, len(c))
	}
	return n
}
