package corpus

import (
	"cmp"
	"hash/fnv"
	"slices"
	"unicode/utf8"
)

// MaxSentenceLength is the most characters that a line can have and still be taken for a sentence.
const MaxSentenceLength = 2000

// Overlong reports whether a side is too long to be a sentence. Translating one in a dev set would stall training.
func (p Pair) Overlong() bool { return overlong(p.Source) || overlong(p.Target) }

func overlong(line string) bool {
	return len(line) > MaxSentenceLength && utf8.RuneCountInString(line) > MaxSentenceLength
}

// ChooseHeldOut takes n pairs for a dev or test set, or all if there are fewer. The choice is by a hash of the text,
// so neither the seed nor the order of the lines changes it, and a smaller choice is a prefix of a larger one.
// It passes over untranslated pairs, which would flatter any score, and empty or overlong ones, and takes no
// sentence twice. Memory is proportional to n. One pass suffices unless most pairs are passed over.
func ChooseHeldOut(pairs Stream[Pair], n int) (Corpus, error) {
	var held Corpus
	taken := Set{}
	eligible := func(p Pair) bool {
		source, target := Normalise(p.Source), Normalise(p.Target)
		return source != target && !taken[source] && !taken[target]
	}
	for limit := 4*min(n, 1<<28) + 1000; len(held) < n; {
		candidates, err := lowestHashes(pairs, limit, eligible)
		if err != nil {
			return nil, err
		}
		for _, c := range candidates {
			if len(held) < n && eligible(c.Pair) {
				held = append(held, c.Pair)
				taken.Add(c.Pair)
			}
		}
		if len(candidates) < limit {
			break
		}
	}
	return held, nil
}

type hashedPair struct {
	hash uint64
	Pair
}

// lowestHashes returns the n distinct eligible pairs that hash lowest, in order.
func lowestHashes(pairs Stream[Pair], n int, eligible func(Pair) bool) ([]hashedPair, error) {
	var lowest []hashedPair
	bound := ^uint64(0)
	trim := func() {
		slices.SortFunc(lowest, func(a, b hashedPair) int {
			return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Target, b.Target))
		})
		if lowest = slices.Compact(lowest); len(lowest) >= n {
			lowest, bound = lowest[:n], lowest[n-1].hash
		}
	}
	var text []byte
	err := pairs.Each(func(p Pair) {
		if p.Source == "" || p.Target == "" || p.Overlong() {
			return
		}
		text = append(append(append(text[:0], p.Source...), '\t'), p.Target...)
		h := fnv.New64a()
		h.Write(text)
		hash := h.Sum64() * 0x9e3779b97f4a7c15 // the product spreads the last bytes to the high bits
		if hash > bound || !eligible(p) {
			return
		}
		if lowest = append(lowest, hashedPair{hash, p}); len(lowest)/2 >= n {
			trim()
		}
	})
	trim()
	return lowest, err
}
