// Package corpus reads, filters and samples parallel text.
package corpus

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"slices"
)

// A Pair is a sentence and its translation.
type Pair struct{ Source, Target string }

// A Corpus is a list of sentence pairs. Its methods never change it.
type Corpus []Pair

// Zip pairs each source with the target at the same place. They are equally many.
func Zip(sources, targets []string) Corpus {
	c := make(Corpus, len(sources))
	for i := range c {
		c[i] = Pair{sources[i], targets[i]}
	}
	return c
}

// Sources returns the source side of each pair.
func (c Corpus) Sources() []string {
	lines := make([]string, len(c))
	for i, p := range c {
		lines[i] = p.Source
	}
	return lines
}

// Targets returns the target side of each pair.
func (c Corpus) Targets() []string {
	lines := make([]string, len(c))
	for i, p := range c {
		lines[i] = p.Target
	}
	return lines
}

// Reverse returns the corpus for the opposite direction of translation.
func (c Corpus) Reverse() Corpus {
	out := make(Corpus, len(c))
	for i, p := range c {
		out[i] = Pair{Source: p.Target, Target: p.Source}
	}
	return out
}

// Sample returns n pairs in random order, or all of them if there are fewer.
// For one seed, a smaller sample is a prefix of a larger one, so that
// experiments on corpus size differ in nothing but size.
func (c Corpus) Sample(n int, seed uint64) Corpus {
	n = max(0, min(n, len(c)))
	out := slices.Clone(c)
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range n {
		j := i + random.IntN(len(out)-i)
		out[i], out[j] = out[j], out[i]
	}
	return slices.Clip(out[:n])
}

// SampleWords returns the shortest Sample that has at least n target words, or all the pairs.
func (c Corpus) SampleWords(n int, seed uint64) Corpus {
	out, size := c.Sample(len(c), seed), 0
	for ; size < len(out) && n > 0; size++ {
		n -= CountWords(out[size].Target)
	}
	return slices.Clip(out[:size])
}

// TargetWords counts the words of the target side.
func (c Corpus) TargetWords() int {
	n := 0
	for _, p := range c {
		n += CountWords(p.Target)
	}
	return n
}

// FilterLength keeps the pairs in which both sides have from minWords to
// maxWords words, both limits included.
func (c Corpus) FilterLength(minWords, maxWords int) Corpus {
	fits := func(line string) bool {
		n := CountWords(line)
		return minWords <= n && n <= maxWords
	}
	var out Corpus
	for _, p := range c {
		if fits(p.Source) && fits(p.Target) {
			out = append(out, p)
		}
	}
	return out
}

// Hash identifies the pairs and their order, as a SHA-256 in hexadecimal.
func (c Corpus) Hash() string {
	hash := sha256.New()
	var record []byte
	for _, p := range c {
		record = record[:0]
		for _, side := range []string{p.Source, p.Target} {
			// The length keeps text from moving unnoticed between neighbours.
			record = binary.AppendUvarint(record, uint64(len(side)))
			record = append(record, side...)
		}
		hash.Write(record)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
