package corpus

import (
	"cmp"
	"hash/fnv"
	"slices"
)

// HoldOut takes n pairs for a dev or test set, or all if there are fewer, and returns the rest without any of their
// sentences. The choice is by a hash of the text, so neither the seed nor the order of the lines changes it.
// It passes over untranslated pairs, which would flatter any score, and takes no sentence twice.
func (c Corpus) HoldOut(n int) (held, rest Corpus) {
	type lot struct {
		hash uint64
		Pair
	}
	lots := make([]lot, len(c))
	for i, p := range c {
		hash := fnv.New64a()
		hash.Write([]byte(p.Source + "\t" + p.Target))
		lots[i] = lot{hash.Sum64() * 0x9e3779b97f4a7c15, p} // the product spreads the last bytes to the high bits
	}
	slices.SortFunc(lots, func(a, b lot) int { return cmp.Compare(a.hash, b.hash) })
	taken := Set{}
	for _, l := range lots {
		if len(held) == n {
			break
		}
		if source, target := Normalise(l.Source), Normalise(l.Target); source != target && !taken[source] && !taken[target] {
			held, taken[source], taken[target] = append(held, l.Pair), true, true
		}
	}
	return held, c.Without(taken)
}
