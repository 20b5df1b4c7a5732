package corpus

import (
	"encoding/binary"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Shorter sentences than these are stock phrases, such as "Thank you, Mr. Speaker", which any training text may hold.
const (
	leastWordsForDigits = 4 // to be matched whatever its numbers are
	leastWordsForInside = 5 // to be matched inside a longer line
)

const (
	prefixBytes = 12 // of a sentence, which the filter hashes; it must have as many to be matched loosely
	filterBits  = 22 // half a megabyte, to stay in the cache
)

// HeldOut finds the sentences of dev and test sets in other text. Like a [Set], it ignores case, punctuation and
// spacing. It also finds a sentence of four words or more with other numbers in it, and one of five or more inside
// a longer line. It is safe for concurrent use, and takes time linear in the text that it is asked about.
type HeldOut struct {
	exact  Set
	masked map[string]bool // with each number as 0
	inside []string        // masked and sorted; none starts with another
	filter []uint64        // a bit for the hash of each one's first bytes
}

// NewHeldOut indexes the sentences on both sides of the sets.
func NewHeldOut(sets ...Corpus) *HeldOut {
	h := &HeldOut{exact: SetOf(sets...), masked: map[string]bool{}, filter: make([]uint64, 1<<filterBits/64)}
	var long []string
	for _, set := range sets {
		for _, line := range append(set.Sources(), set.Targets()...) {
			masked, _ := appendMasked(nil, line)
			words := estimateWords(line)
			if len(masked) >= prefixBytes && words >= leastWordsForDigits {
				h.masked[string(masked)] = true
			}
			if len(masked) >= prefixBytes && words >= leastWordsForInside {
				long = append(long, string(masked))
				bit := prefixHash(masked)
				h.filter[bit/64] |= 1 << (bit % 64)
			}
		}
	}
	slices.Sort(long)
	for _, sentence := range long {
		if n := len(h.inside); n == 0 || !strings.HasPrefix(sentence, h.inside[n-1]) {
			h.inside = append(h.inside, sentence)
		}
	}
	return h
}

// Has reports whether line holds a held-out sentence. A line with no letter or digit never does.
func (h *HeldOut) Has(line string) bool {
	if len(h.exact) == 0 {
		return false
	}
	var buffer [512]byte
	text, digits := appendMasked(buffer[:0], line)
	switch {
	case len(text) == 0:
		return false
	case !digits && h.exact[string(text)], digits && (h.masked[string(text)] || h.exact.Has(line)):
		return true
	}
	for ; len(text) >= prefixBytes; text = text[1:] {
		if bit := prefixHash(text); h.filter[bit/64]&(1<<(bit%64)) != 0 && h.starts(text) {
			return true
		}
	}
	return false
}

// Shares reports whether either side of p holds a held-out sentence.
func (h *HeldOut) Shares(p Pair) bool { return h.Has(p.Source) || h.Has(p.Target) }

// starts reports whether text starts with a long sentence. As none of them starts with another, only the last that
// sorts before text can.
func (h *HeldOut) starts(text []byte) bool {
	i := sort.Search(len(h.inside), func(i int) bool { return h.inside[i] > string(text) }) - 1
	return i >= 0 && len(h.inside[i]) <= len(text) && h.inside[i] == string(text[:len(h.inside[i])])
}

func prefixHash(text []byte) uint64 {
	head, tail := binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint64(text[prefixBytes-8:])
	return (head*0x9e3779b97f4a7c15 + tail*0xc2b2ae3d27d4eb4f) >> (64 - filterBits)
}

// appendMasked appends Normalise(line) with each run of digits as one 0, and reports whether there were any.
func appendMasked(text []byte, line string) (masked []byte, digits bool) {
	for _, r := range line {
		switch {
		case 'a' <= r|0x20 && r|0x20 <= 'z':
			text = append(text, byte(r|0x20))
		case unicode.IsDigit(r):
			if digits = true; len(text) == 0 || text[len(text)-1] != '0' {
				text = append(text, '0')
			}
		case r >= utf8.RuneSelf && InWord(r):
			text = utf8.AppendRune(text, unicode.ToLower(r))
		}
	}
	return text, digits
}

// estimateWords counts the words that have a letter or digit. In an unspaced script it reckons two Han characters
// to a word, or three other letters.
func estimateWords(line string) int {
	words := 0
	for word := range strings.FieldsFuncSeq(line, IsSpace) {
		sixths := 0
		for _, r := range word {
			switch {
			case r < utf8.RuneSelf || !unicode.IsLetter(r):
			case unicode.Is(unicode.Han, r):
				sixths += 3
			case slices.ContainsFunc(unspacedScripts, func(name string) bool { return unicode.Is(unicode.Scripts[name], r) }):
				sixths += 2
			}
		}
		if strings.ContainsFunc(word, InWord) {
			words += max(1, sixths/6)
		}
	}
	return words
}
