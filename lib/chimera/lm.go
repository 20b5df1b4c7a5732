package chimera

// The words that every language model has, under these ids.
const (
	unknownWord, startWord, endWord = "<unk>", "<s>", "</s>"
	unknownID, startID, endID       = 0, 1, 2
)

// An LM gives the probability of a word after others. It is a tree of n-grams, with the empty one at index 0.
// It is safe for concurrent use.
type LM struct {
	order  int
	words  []string
	ids    map[string]int32
	ngrams []ngram
	longer map[edge]int32
}

// An edge leads from an n-gram to the one that is a word longer.
type edge struct{ from, word int32 }

type ngram struct {
	edge                     // by which it is reached
	shorter          int32   // the longest n-gram that it ends with
	logProb, backoff float32 // natural logarithms
	order            uint8
	isContext        bool // whether it can change the probability of a next word
}

// A Context is all that a model remembers of the words so far. Translations with equal ones can be merged.
type Context int32

func newLM(order int) *LM {
	lm := &LM{order: order, ids: map[string]int32{}, ngrams: []ngram{{isContext: true}}, longer: map[edge]int32{}}
	for _, word := range []string{unknownWord, startWord, endWord} {
		lm.learnWord(word)
	}
	return lm
}

// learnWord returns a word's id, and gives a new word its unigram.
func (lm *LM) learnWord(word string) int32 {
	id, known := lm.ids[word]
	if !known {
		id = int32(len(lm.words))
		lm.ids[word], lm.words = id, append(lm.words, word)
		lm.add(edge{0, id}, 0)
	}
	return id
}

func (lm *LM) add(e edge, shorter int32) int32 {
	at := int32(len(lm.ngrams))
	lm.ngrams[e.from].isContext = true
	lm.ngrams, lm.longer[e] = append(lm.ngrams, ngram{edge: e, shorter: shorter, order: lm.ngrams[e.from].order + 1}), at
	return at
}

// ID returns a word's number, which for an unknown word is that of <unk>.
func (lm *LM) ID(word string) int32 { return lm.ids[word] }

// Start is the context of a sentence's first word.
func (lm *LM) Start() Context { return lm.contextOf(lm.longer[edge{0, startID}]) }

// Next returns the logarithm of a word's probability, and the context after it.
// Where the context was never seen before this word, it pays the backoff and forgets the context's first word.
func (lm *LM) Next(c Context, word int32) (float64, Context) {
	logProb := 0.0
	for from := int32(c); ; from = lm.ngrams[from].shorter { // every word has a unigram, so this ends
		if at, seen := lm.longer[edge{from, word}]; seen {
			return logProb + float64(lm.ngrams[at].logProb), lm.contextOf(at)
		}
		logProb += float64(lm.ngrams[from].backoff)
	}
}

func (lm *LM) contextOf(at int32) Context {
	for !lm.ngrams[at].isContext {
		at = lm.ngrams[at].shorter
	}
	return Context(at)
}

// Sentence returns the logarithm of a sentence's probability, its end included.
func (lm *LM) Sentence(words []string) float64 {
	total, c := 0.0, lm.Start()
	for _, word := range words {
		var logProb float64
		logProb, c = lm.Next(c, lm.ID(word))
		total += logProb
	}
	logProb, _ := lm.Next(c, endID)
	return total + logProb
}
