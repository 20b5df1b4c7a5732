package train

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// A Pair is a sentence and its translation, as token ids.
type Pair struct{ Source, Target transformer.Sentence }

// Encode turns a corpus into ids. Like Tensor2Tensor it drops, and does not cut, pairs longer than maxLength.
func Encode(c corpus.Corpus, vocab *wordpiece.Vocab, maxLength int) []Pair {
	pairs := make([]Pair, 0, len(c))
	for _, p := range c {
		pair := Pair{append(vocab.Encode(p.Source), wordpiece.EOS), append(vocab.EncodeAs(wordpiece.Target, p.Target), wordpiece.EOS)}
		if max(len(pair.Source), len(pair.Target)) <= maxLength {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// A Dataset is training pairs as ids, in blocks that are read when they are needed.
type Dataset struct {
	Hash  string           // of the corpus, by which a checkpoint knows it
	Vocab *wordpiece.Vocab // needed only for subword dropout
	Counts
	blocks []func() ([]Pair, error)
}

// Counts sum up some pairs.
type Counts struct {
	Pairs, Dropped int     // those that fit the recipe's length, and those that do not
	Total, Longest lengths // in tokens
}

func (t Counts) plus(u Counts) Counts {
	return Counts{t.Pairs + u.Pairs, t.Dropped + u.Dropped, lengths{t.Total.Source + u.Total.Source, t.Total.Target + u.Total.Target},
		lengths{max(t.Longest.Source, u.Longest.Source), max(t.Longest.Target, u.Longest.Target)}}
}

func count(pairs []Pair) (t Counts) {
	for _, p := range pairs {
		size := lengths{len(p.Source), len(p.Target)}
		t = t.plus(Counts{Pairs: 1, Total: size, Longest: size})
	}
	return t
}

// InMemory makes a Dataset of a few pairs.
func InMemory(pairs []Pair) Dataset {
	return Dataset{Counts: count(pairs), blocks: []func() ([]Pair, error){func() ([]Pair, error) { return pairs, nil }}}
}

// poolBlocks is how many blocks are in memory at once.
const poolBlocks = 256

// pools yields, without end, pairs to be shuffled together. A small dataset is one pool. A large one is dealt out anew in
// every epoch, so that each pool has blocks from all over it: authentic and synthetic, and of every domain.
func (t Dataset) pools(r *rand.Rand) iter.Seq2[[]Pair, error] {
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
