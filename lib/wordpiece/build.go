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
	iterations       = 4    // of segmenting and counting, for each minimum count
	highestMinCount  = 1000 // where the search for a minimum count ends
	maxSubwordLength = 199  // in characters
)

// Build learns a vocabulary of about size subwords from all of lines, by Tensor2Tensor's rule.
//
// It bisects the number of times that a subword must occur, and stops within 1%
// of size. If no count from 1 to 1000 gets that close, it returns the nearest
// vocabulary seen: a small text has too few subwords to offer, and every character
// is a subword however small size is. Compare Size with what was asked.
func Build(lines []string, size int) *Vocab { return countPretokens(lines).Build(size) }

func countPretokens(lines []string) Counts {
	counts := Counts{}
	for _, line := range lines {
		counts.Add(line)
	}
	return counts
}

// Counts says how often each pretoken occurs in a text, which is all that a vocabulary needs of it.
// Its methods follow Tensor2Tensor's rule; [Learn] takes either.
type Counts map[string]int

// Add counts the pretokens of a line.
func (c Counts) Add(line string) { c.add(line, Tensor2Tensor) }

// AddPair counts the pretokens of both sides.
func (c Counts) AddPair(p corpus.Pair) { c.addPair(p, Tensor2Tensor) }

func (c Counts) addPair(p corpus.Pair, rule Rule) {
	c.add(p.Source, rule)
	c.add(p.Target, rule)
}

func (c Counts) add(line string, rule Rule) {
	for pretoken := range rule.pretokens(strings.TrimFunc(line, corpus.IsSpace)) {
		c[strings.Clone(pretoken)]++ // or the key would keep its whole line in memory
	}
}

// Build is the function [Build], for the lines that were added.
func (c Counts) Build(size int) *Vocab { return c.build(size, Tensor2Tensor) }

func (c Counts) build(size int, rule Rule) *Vocab {
	b := newBuilder(c)
	miss := func(subwords []string) int { return max(len(subwords)-size, size-len(subwords)) }
	var best []string
	for low, high := 1, highestMinCount; ; {
		minCount := (low + high) / 2
		subwords := b.build(minCount)
		if best == nil || miss(subwords) < miss(best) {
			best = subwords
		}
		if 100*miss(subwords) < size || low >= high || minCount < 2 {
			return newVocab(best, rule)
		}
		if len(subwords) > size {
			low = minCount + 1
		} else {
			high = minCount - 1
		}
	}
}

// A builder holds what all iterations and all minimum counts have in common.
type builder struct {
	letters  []string // the alphabet
	text     []byte   // each distinct pretoken, escaped
	counts   []int    // how often each pretoken of text occurs
	ends     []int    // where each pretoken of text ends
	suffixes suffixes
	weights  []uint32 // by byte of text: its pretoken's count if a subword starts there, or 0
}

func newBuilder(counts map[string]int) *builder {
	letters := alphabet{}
	for _, r := range padName + eosName + escapeCharacters {
		letters[r] = true
	}
	for pretoken := range counts {
		for _, r := range pretoken {
			letters[r] = true
		}
	}
	delete(letters, '\n')

	b := &builder{}
	for r := range letters {
		b.letters = append(b.letters, string(r))
	}
	// In sorted order, neighbours walk the same part of the trie while it is in the cache.
	for _, pretoken := range slices.Sorted(maps.Keys(counts)) {
		b.text = letters.appendEscaped(b.text, pretoken)
		b.counts = append(b.counts, counts[pretoken])
		b.ends = append(b.ends, len(b.text))
	}
	b.suffixes = sortSuffixes(string(b.text))
	b.weights = make([]uint32, len(b.text))
	return b
}

// build returns the subwords for one minimum count, in the order of their ids.
func (b *builder) build(minCount int) []string {
	subwords := b.letters
	var counts map[string]int
	for range iterations {
		b.segment(newTrie(subwords))
		counts = b.suffixes.frequent(b.weights, minCount)
		for _, letter := range b.letters {
			if _, seen := counts[letter]; !seen {
				counts[letter] = 0
			}
		}
		subwords = slices.Collect(maps.Keys(counts))
	}
	slices.SortFunc(subwords, func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), strings.Compare(b, a))
	})
	out := []string{padName + "_", eosName + "_"}
	for _, subword := range subwords {
		out = append(out, strings.Clone(subword)) // or the vocabulary would keep the whole text alive
	}
	return out
}

// segment sets the weights to the positions where the given subwords start.
func (b *builder) segment(subwords trie) {
	clear(b.weights)
	at := 0
	for i, end := range b.ends {
		for at < end {
			b.weights[at] = uint32(b.counts[i])
			_, size := subwords.longest(b.text[at:end])
			at += size
		}
	}
}
