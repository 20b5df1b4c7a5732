package wordpiece

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"
)

// Tensor2Tensor counts every substring that begins where a subword begins, in
// each of up to 40 iterations. Those substrings are the prefixes of the pretokens'
// suffixes. Sorting the suffixes once puts all that share a prefix side by
// side, and an iteration becomes one pass over them, with the same result.
type suffixes struct {
	text   string
	sorted []suffix
}

// A suffix runs from a character to the end of its pretoken, or for maxSubwordLength characters.
type suffix struct {
	head   uint64 // its first eight bytes, which settle most comparisons
	start  int
	size   uint16 // in bytes
	shared uint16 // bytes of whole characters in common with the suffix before it
}

func (s suffixes) at(x suffix) string { return s.text[x.start : x.start+int(x.size)] }

// sortSuffixes indexes a text of escaped pretokens, each ended by its only underscore.
func sortSuffixes(text string) suffixes {
	s := suffixes{text: text, sorted: make([]suffix, 0, utf8.RuneCountInString(text))}
	end, length := 0, 0 // of the current suffix; length is in characters
	for start := range text {
		for length == 0 || length < maxSubwordLength && text[end-1] != '_' {
			_, size := utf8.DecodeRuneInString(text[end:])
			end, length = end+size, length+1
		}
		var head [8]byte
		copy(head[:], text[start:end])
		s.sorted = append(s.sorted, suffix{head: binary.BigEndian.Uint64(head[:]), start: start, size: uint16(end - start)})
		length--
	}
	slices.SortFunc(s.sorted, func(a, b suffix) int {
		if a.head != b.head || a.size <= 8 && a.size == b.size {
			return cmp.Compare(a.head, b.head)
		}
		return strings.Compare(s.at(a), s.at(b))
	})
	for i := 1; i < len(s.sorted); i++ {
		current := s.at(s.sorted[i])
		n := commonPrefix(s.at(s.sorted[i-1]), current)
		for n < len(current) && !utf8.RuneStart(current[n]) {
			n--
		}
		s.sorted[i].shared = uint16(n)
	}
	return s
}

// frequent counts each prefix of each suffix with the weight at the suffix's
// start. From the longest to the shortest, a prefix that reaches minCount is
// accepted and takes its count away from its own prefixes. It returns the
// accepted ones, and single characters with whatever count is left to them.
func (s suffixes) frequent(weights []uint32, minCount int) map[string]int {
	accepted := map[string]int{}
	// The prefixes of the last suffix that later ones may add to, shortest
	// first. Lengths between them need no entry: they would be left with
	// nothing, or with a count that has already proved too small.
	type prefix struct{ size, count int }
	var open []prefix
	var last suffix

	closeLongerThan := func(size int) {
		carried := 0
		for len(open) > 0 && open[len(open)-1].size > size {
			top := open[len(open)-1]
			open = open[:len(open)-1]
			carried += top.count
			if carried >= minCount || len(open) == 0 {
				accepted[s.at(last)[:top.size]] = carried
				carried = 0
			}
		}
		if carried > 0 {
			open = append(open, prefix{size, carried})
			if n := len(open); open[n-2].size == size {
				open[n-2].count += carried
				open = open[:n-1]
			}
		}
	}

	shared := 0 // with last
	for _, x := range s.sorted {
		shared = min(shared, int(x.shared))
		weight := int(weights[x.start])
		if weight == 0 {
			continue
		}
		closeLongerThan(shared)
		if len(open) == 0 {
			_, size := utf8.DecodeRuneInString(s.at(x))
			open = append(open, prefix{size: size})
		}
		if open[len(open)-1].size < int(x.size) {
			open = append(open, prefix{size: int(x.size)})
		}
		open[len(open)-1].count += weight
		last, shared = x, int(x.size)
	}
	closeLongerThan(0)
	return accepted
}
