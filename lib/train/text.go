package train

import (
	"iter"
	"math/rand/v2"
	"slices"
)

// A Text is training pairs as ids, in blocks that are read when they are needed.
type Text struct {
	Hash string // of the corpus, by which a checkpoint knows it
	Tally
	blocks []func() ([]Pair, error)
}

// A Tally sums up some pairs.
type Tally struct {
	Pairs, Dropped int  // those that fit the recipe's length, and those that do not
	Total, Longest room // in pieces
}

func (t Tally) plus(u Tally) Tally {
	return Tally{t.Pairs + u.Pairs, t.Dropped + u.Dropped, room{t.Total.Source + u.Total.Source, t.Total.Target + u.Total.Target},
		room{max(t.Longest.Source, u.Longest.Source), max(t.Longest.Target, u.Longest.Target)}}
}

func tally(pairs []Pair) (t Tally) {
	for _, p := range pairs {
		size := room{len(p.Source), len(p.Target)}
		t = t.plus(Tally{Pairs: 1, Total: size, Longest: size})
	}
	return t
}

// InMemory makes a Text of a few pairs.
func InMemory(pairs []Pair) Text {
	return Text{Tally: tally(pairs), blocks: []func() ([]Pair, error){func() ([]Pair, error) { return pairs, nil }}}
}

// poolBlocks is how many blocks are in memory at once.
const poolBlocks = 256

// pools yields, without end, pairs to be shuffled together. A small text is one pool. A large one is dealt out anew in
// every epoch, so that each pool has blocks from all over it: authentic and synthetic, and of every domain.
func (t Text) pools(r *rand.Rand) iter.Seq2[[]Pair, error] {
	read := func(blocks []func() ([]Pair, error)) (pool []Pair, err error) {
		for _, block := range blocks {
			pairs, err := block()
			if err != nil {
				return nil, err
			}
			pool = append(pool, pairs...)
		}
		return pool, nil
	}
	return func(yield func([]Pair, error) bool) {
		order, n := slices.Clone(t.blocks), (len(t.blocks)+poolBlocks-1)/poolBlocks
		if n == 1 {
			pool, err := read(order)
			for t.Pairs > 0 {
				if !yield(pool, err) {
					return
				}
			}
		}
		for t.Pairs > 0 {
			r.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			for i := range n {
				if !yield(read(order[i*len(order)/n : (i+1)*len(order)/n])) {
					return
				}
			}
		}
	}
}
