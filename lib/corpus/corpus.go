// Package corpus reads, filters and samples parallel text.
package corpus

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"math/rand/v2"
	"slices"
)

// A Pair is a sentence and its translation.
type Pair struct{ Source, Target string }

// Reverse swaps the sides.
func (p Pair) Reverse() Pair { return Pair{p.Target, p.Source} }

// SourceOf returns a pair's source, for [Map].
func SourceOf(p Pair) string { return p.Source }

// TargetOf returns a pair's target.
func TargetOf(p Pair) string { return p.Target }

// A Corpus is a list of sentence pairs. Its methods never change it.
type Corpus []Pair

// Zip pairs each source with the target at the same index. They are equally many.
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
		out[i] = p.Reverse()
	}
	return out
}

// Sample returns n pairs in random order, or all of them if there are fewer.
// For one seed, a smaller sample is a prefix of a larger one, so that
// experiments on corpus size differ in nothing but size.
func (c Corpus) Sample(n int, seed uint64) Corpus {
	indices := Draw(n, len(c), seed)
	out := make(Corpus, len(indices))
	for i, index := range indices {
		out[i] = c[index]
	}
	return out
}

// Draw returns the indices of a Sample of n among total, for [Stream.Pick]. It takes 4 bytes for each of the total.
func Draw(n, total int, seed uint64) []int32 {
	n = max(0, min(n, total))
	indices := make([]int32, total)
	for i := range indices {
		indices[i] = int32(i)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range n {
		j := i + random.IntN(total-i)
		indices[i], indices[j] = indices[j], indices[i]
	}
	return slices.Clone(indices[:n])
}

// DrawWords returns the shortest Draw that has at least n words, or all the indices, given the words at each.
func DrawWords(n int, words []int32, seed uint64) []int32 {
	indices, size := Draw(len(words), len(words), seed), 0
	for ; size < len(indices) && n > 0; size++ {
		n -= int(words[indices[size]])
	}
	return indices[:size]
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
	var out Corpus
	for _, p := range c {
		if HasWords(p.Source, minWords, maxWords) && HasWords(p.Target, minWords, maxWords) {
			out = append(out, p)
		}
	}
	return out
}

// Hash identifies the pairs and their order, as a SHA-256 in hexadecimal.
func (c Corpus) Hash() string {
	h := NewHasher()
	for _, p := range c {
		h.Add(p)
	}
	return h.Sum()
}

// A Hasher computes a corpus's Hash pair by pair.
type Hasher struct {
	hash   hash.Hash
	record []byte
}

// NewHasher starts with no pairs.
func NewHasher() *Hasher { return &Hasher{hash: sha256.New()} }

// Add takes in the next pair.
func (h *Hasher) Add(p Pair) {
	h.record = h.record[:0]
	for _, side := range []string{p.Source, p.Target} {
		// The length keeps text from moving unnoticed between neighbours.
		h.record = append(binary.AppendUvarint(h.record, uint64(len(side))), side...)
	}
	h.hash.Write(h.record)
}

// Sum is the hash of the pairs so far.
func (h *Hasher) Sum() string { return hex.EncodeToString(h.hash.Sum(nil)) }
