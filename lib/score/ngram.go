package score

import "strings"

// A tally counts the n-grams of one order.
type tally struct{ hyp, ref, matched int }

// statistics hold all that a metric needs from a sentence, one tally for each
// order. Their sum is all that it needs from a corpus.
type statistics [chrFOrders + chrFWordOrders]tally

// A table holds a system's statistics by order and then by sentence, which is
// the layout that sums fastest.
type table [len(statistics{})][]tally

// push appends a sentence's first orders.
func (t *table) push(s statistics, orders int) {
	for i := range orders {
		t[i] = append(t[i], s[i])
	}
}

// sum counts each sentence as many times as its weight says.
func (t *table) sum(weights []int) *statistics {
	var total statistics
	for order, sentences := range t {
		var hyp, ref, matched int
		for i, weight := range weights[:len(sentences)] {
			hyp += weight * sentences[i].hyp
			ref += weight * sentences[i].ref
			matched += weight * sentences[i].matched
		}
		total[order] = tally{hyp, ref, matched}
	}
	return &total
}

// A sequence is a text cut into words or characters. Its n-grams are
// substrings, and cost no allocation.
type sequence struct {
	text   string
	bounds []int // where each unit starts, and then len(text)
}

func (s sequence) len() int { return len(s.bounds) - 1 }

func (s sequence) ngram(i, n int) string { return s.text[s.bounds[i]:s.bounds[i+n]] }

func wordSequence(words []string) sequence {
	bounds := make([]int, len(words)+1)
	for i, word := range words {
		bounds[i+1] = bounds[i] + len(word) + 1
	}
	return sequence{text: strings.Join(words, " ") + " ", bounds: bounds}
}

func characterSequence(words []string) sequence {
	text := strings.Join(words, "")
	bounds := make([]int, 0, len(text)+1)
	for i := range text {
		bounds = append(bounds, i)
	}
	return sequence{text: text, bounds: append(bounds, len(text))}
}

// countNgrams fills orders[n-1] for each n. An n-gram is matched at most as often as
// any one reference has it. The tallies hold the length of ref, and not of the others.
func countNgrams(orders []tally, hyp, ref sequence, others ...sequence) {
	unmatched, inOther := make(map[string]int, ref.len()), map[string]int{}
	for order := range orders {
		n := order + 1
		t := tally{hyp: max(0, hyp.len()-order), ref: max(0, ref.len()-order)}
		clear(unmatched)
		for i := range t.ref {
			unmatched[ref.ngram(i, n)]++
		}
		for _, other := range others {
			clear(inOther)
			for i := range other.len() - order {
				ngram := other.ngram(i, n)
				inOther[ngram]++
				unmatched[ngram] = max(unmatched[ngram], inOther[ngram])
			}
		}
		for i := range t.hyp {
			if ngram := hyp.ngram(i, n); unmatched[ngram] > 0 {
				unmatched[ngram]--
				t.matched++
			}
		}
		orders[order] = t
	}
}
