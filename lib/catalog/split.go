package catalog

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

const (
	maxWords        = 35
	minHeldOutWords = 4 // the papers' minimum; on training text it would halve the corpus
)

// English sides are hashed into buckets. One is the test set, and one the dev set.
const (
	testBucket = 0
	devBucket  = 1
	buckets    = 20
)

// fingerprint decides the bucket of an English side. It knows nothing of the other
// language, so no parent can be trained on what a child is tested on.
func fingerprint(english string) uint64 {
	sum := sha256.Sum256([]byte(corpus.Normalise(english)))
	return binary.BigEndian.Uint64(sum[:])
}

// sentences cuts a paragraph after each full stop, question mark or exclamation mark before a space.
func sentences(paragraph string) []string {
	var out []string
	start := 0
	for i := 1; i < len(paragraph); i++ {
		if paragraph[i] == ' ' && strings.ContainsRune(".?!", rune(paragraph[i-1])) {
			out, start = append(out, paragraph[start:i]), i+1
		}
	}
	return append(out, paragraph[start:])
}

// quotesHeldOut reports whether a pair holds a sentence that, on its own, would
// belong to the dev or test set of some language. Help pages often repeat a
// sentence inside a longer paragraph.
func quotesHeldOut(p corpus.Pair) bool {
	return slices.ContainsFunc(sentences(p.Target), func(sentence string) bool {
		bucket := fingerprint(sentence) % buckets
		return (bucket == testBucket || bucket == devBucket) && corpus.CountWords(sentence) >= minHeldOutWords
	})
}

// testable keeps the single sentences that are long enough. The sentences of a
// longer paragraph have buckets of their own, and may be in the training text.
func testable(pairs corpus.Corpus, unspaced bool) corpus.Corpus {
	return slices.DeleteFunc(pairs, func(p corpus.Pair) bool {
		return len(sentences(p.Target)) > 1 || corpus.CountWords(p.Target) < minHeldOutWords ||
			!unspaced && corpus.CountWords(p.Source) < minHeldOutWords
	})
}

// split keeps the first pair for each English side and deals the pairs out.
// Training pairs beyond trainPairs, unless that is 0, give the monolingual text.
// Of an unspaced language, only the English words are counted.
func split(pairs corpus.Corpus, trainPairs int, unspaced bool) Splits {
	distinct := map[uint64]corpus.Pair{}
	for _, p := range slices.Backward(pairs.FilterLength(1, maxWords)) {
		distinct[fingerprint(p.Target)] = p
	}
	var s Splits
	for _, f := range slices.Sorted(maps.Keys(distinct)) {
		switch p := distinct[f]; f % buckets {
		case testBucket:
			s.Test = append(s.Test, p)
		case devBucket:
			s.Dev = append(s.Dev, p)
		default:
			s.Train = append(s.Train, p)
		}
	}

	// Two English sides can have one translation, which must not get around the split.
	taken := map[string]bool{}
	isTaken := func(p corpus.Pair) bool { return taken[corpus.Normalise(p.Source)] }
	take := func(c corpus.Corpus) {
		for _, p := range c {
			taken[corpus.Normalise(p.Source)] = true
		}
	}
	s.Test = testable(s.Test, unspaced)
	take(s.Test)
	s.Dev = slices.DeleteFunc(testable(s.Dev, unspaced), isTaken)
	take(s.Dev)
	s.Train = slices.DeleteFunc(slices.DeleteFunc(s.Train, isTaken), quotesHeldOut)

	if 0 < trainPairs && trainPairs < len(s.Train) {
		spare := s.Train[trainPairs:]
		s.Train, s.Mono, s.MonoEnglish = slices.Clip(s.Train[:trainPairs]), spare.Sources(), spare.Targets()
	}
	return s
}
