package wordpiece

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// Tensor2Tensor's settings.
const (
	rounds          = 4    // of segmenting and counting, for each minimum count
	highestMinCount = 1000 // where the search for a minimum count ends
	maxPieceLength  = 199  // in characters
)

// Build learns a vocabulary of about size pieces from all of lines.
//
// It bisects the number of times that a piece must occur, and stops within 1%
// of size. If no count from 1 to 1000 gets that close, it returns the nearest
// vocabulary seen: a small text has too few pieces to offer, and every character
// is a piece however small size is. Compare Size with what was asked.
func Build(lines []string, size int) *Vocab { return countTokens(lines).Build(size) }

func countTokens(lines []string) Counts {
	counts := Counts{}
	for _, line := range lines {
		counts.Add(line)
	}
	return counts
}

// Counts says how often each token occurs in a text, which is all that a vocabulary needs of it.
type Counts map[string]int

// Add counts the tokens of a line.
func (c Counts) Add(line string) {
	for token := range tokens(strings.TrimFunc(line, corpus.IsSpace)) {
		c[strings.Clone(token)]++ // or the key would keep its whole line in memory
	}
}

// Build is the function [Build], for the lines that were added.
func (c Counts) Build(size int) *Vocab {
	b := newBuilder(c)
	miss := func(pieces []string) int { return max(len(pieces)-size, size-len(pieces)) }
	var best []string
	for low, high := 1, highestMinCount; ; {
		minCount := (low + high) / 2
		pieces := b.build(minCount)
		if best == nil || miss(pieces) < miss(best) {
			best = pieces
		}
		if 100*miss(pieces) < size || low >= high || minCount < 2 {
			return newVocab(best)
		}
		if len(pieces) > size {
			low = minCount + 1
		} else {
			high = minCount - 1
		}
	}
}

// A builder holds what all rounds and all minimum counts have in common.
type builder struct {
	letters  []string // the alphabet
	text     []byte   // each distinct token, escaped
	counts   []int    // how often each token of text occurs
	ends     []int    // where each token of text ends
	suffixes suffixes
	weights  []uint32 // by byte of text: its token's count if a piece starts there, or 0
}

func newBuilder(counts map[string]int) *builder {
	letters := alphabet{}
	for _, r := range padName + eosName + escapeCharacters {
		letters[r] = true
	}
	for token := range counts {
		for _, r := range token {
			letters[r] = true
		}
	}
	delete(letters, '\n')

	b := &builder{}
	for r := range letters {
		b.letters = append(b.letters, string(r))
	}
	// In sorted order, neighbours walk the same part of the trie while it is in the cache.
	for _, token := range slices.Sorted(maps.Keys(counts)) {
		b.text = letters.appendEscaped(b.text, token)
		b.counts = append(b.counts, counts[token])
		b.ends = append(b.ends, len(b.text))
	}
	b.suffixes = sortSuffixes(string(b.text))
	b.weights = make([]uint32, len(b.text))
	return b
}

// build returns the pieces for one minimum count, in the order of their ids.
func (b *builder) build(minCount int) []string {
	pieces := b.letters
	var counts map[string]int
	for range rounds {
		b.segment(newTrie(pieces))
		counts = b.suffixes.frequent(b.weights, minCount)
		for _, letter := range b.letters {
			if _, seen := counts[letter]; !seen {
				counts[letter] = 0
			}
		}
		pieces = slices.Collect(maps.Keys(counts))
	}
	slices.SortFunc(pieces, func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), strings.Compare(b, a))
	})
	out := []string{padName + "_", eosName + "_"}
	for _, piece := range pieces {
		out = append(out, strings.Clone(piece)) // or the vocabulary would keep the whole text alive
	}
	return out
}

// segment sets the weights to the places where the given pieces start.
func (b *builder) segment(pieces trie) {
	clear(b.weights)
	at := 0
	for i, end := range b.ends {
		for at < end {
			b.weights[at] = uint32(b.counts[i])
			_, size := pieces.longest(b.text[at:end])
			at += size
		}
	}
}
