package chimera

import "math"

// TrainLM estimates an interpolated modified Kneser-Ney model (Chen and Goodman 1998), as KenLM does.
func TrainLM(order int, sentences [][]string) *LM {
	lm := newLM(order)
	lm.estimate(sentences, lm.learnWord)
	return lm
}

// estimate counts the n-grams of sentences, whose words id numbers, and sets all probabilities.
func (lm *LM) estimate(sentences [][]string, id func(string) int32) {
	counts := lm.count(sentences, id)
	discounts := lm.discounts(counts)

	// Each context passes what its n-grams give up to the context that is a word shorter.
	totals, givenUp := make([]float64, len(counts)), make([]float64, len(counts))
	for at, g := range lm.ngrams {
		totals[g.from] += float64(counts[at])
		givenUp[g.from] += discounts[g.order][min(counts[at], 3)]
	}
	for at := range lm.ngrams { // the shorter n-gram always has the lower index
		g := &lm.ngrams[at]
		if totals[at] > 0 {
			g.backoff = float32(math.Log(givenUp[at] / totals[at]))
		}
		p := 1 / float64(len(lm.words)-1) // below unigrams, all words but <s> are equal
		if g.order > 1 {
			p = math.Exp(float64(lm.ngrams[g.shorter].logProb))
		}
		if total := totals[g.from]; total > 0 {
			p = (float64(counts[at]) - discounts[g.order][min(counts[at], 3)] + givenUp[g.from]*p) / total
		}
		if g.logProb = float32(math.Log(p)); g.word == startID {
			g.logProb = never
		}
	}
}

// never is the logarithm of 0, as ARPA files write it.
const never = -99 * math.Ln10

// count adds the n-grams of sentences, and returns for each the number of different words that it follows.
// That is Kneser and Ney's idea: "Francisco" is frequent, but unlikely in a new context.
// An n-gram that follows none, being of the highest order or at a sentence's start, keeps its plain count.
func (lm *LM) count(sentences [][]string, id func(string) int32) []int32 {
	var plain []int32
	for _, sentence := range sentences {
		ending := []int32{0, lm.longer[edge{0, startID}]} // the n-grams that end here, by order
		for i := range len(sentence) + 1 {
			word, next := int32(endID), make([]int32, 1, lm.order+1)
			if i < len(sentence) {
				word = id(sentence[i])
			}
			for n, from := range ending[:min(len(ending), lm.order)] {
				at, seen := lm.longer[edge{from, word}]
				if !seen {
					at = lm.add(edge{from, word}, next[n])
				}
				plain = append(plain, make([]int32, len(lm.ngrams)-len(plain))...)
				plain[at]++
				next = append(next, at)
			}
			ending = next
		}
	}
	counts := make([]int32, len(lm.ngrams))
	for _, g := range lm.ngrams {
		if g.order > 1 {
			counts[g.shorter]++
		}
	}
	for at, n := range plain {
		if counts[at] == 0 {
			counts[at] = n
		}
	}
	return counts
}

// discounts returns, by order, what is taken from a count of 0, 1, 2, and 3 or more.
func (lm *LM) discounts(counts []int32) [][4]float64 {
	having := make([][5]float64, lm.order+1) // by order, the n-grams with each count up to 4
	for at, g := range lm.ngrams {
		if counts[at] <= 4 {
			having[g.order][counts[at]]++
		}
	}
	discounts := make([][4]float64, lm.order+1)
	for order, n := range having {
		for count := 1; count <= 3; count++ {
			k := float64(count)
			discounts[order][count] = k - (k+1)*n[1]/(n[1]+2*n[2])*n[count+1]/n[count]
			if d := discounts[order][count]; !(d > 0 && d < k) { // too little text, or none that is natural
				discounts[order] = [4]float64{0, 0.5, 1, 1.5}
				break
			}
		}
	}
	return discounts
}
