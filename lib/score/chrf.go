package score

import "github.com/heirloom-mt/heirloom/lib/corpus"

const (
	chrFOrders     = 6 // of characters
	chrFWordOrders = 2 // that chrF++ adds
	chrFBeta       = 2 // how much more recall counts than precision
)

func (m Metric) chrFSegment(line string) segment {
	words := corpus.Words(line)
	s := segment{characters: characterSequence(words)}
	if m.wordOrders > 0 {
		s.words = wordSequence(detachPunctuation(words))
	}
	return s
}

// measureChrF keeps the reference that gives hyp the best score, and the first of equals.
func (m Metric) measureChrF(hyp segment, refs []segment) (best statistics) {
	for i, ref := range refs {
		if s := m.countChrF(hyp, ref); i == 0 || chrF(&s) > chrF(&best) {
			best = s
		}
	}
	return best
}

func (m Metric) countChrF(hyp, ref segment) (s statistics) {
	countNgrams(s[:chrFOrders], hyp.characters, ref.characters)
	if m.wordOrders > 0 {
		countNgrams(s[chrFOrders:], hyp.words, ref.words)
	}
	// A translation is not charged for n-grams that its reference is too short to have.
	for i := range s {
		if s[i].ref == 0 {
			s[i].hyp = 0
		}
	}
	return s
}

// detachPunctuation splits at most one mark from each word, the last before the first.
func detachPunctuation(words []string) []string {
	var out []string
	for _, word := range words {
		switch last := len(word) - 1; {
		case last > 0 && isPunctuation(word[last]):
			out = append(out, word[:last], word[last:])
		case last > 0 && isPunctuation(word[0]):
			out = append(out, word[:1], word[1:])
		default:
			out = append(out, word)
		}
	}
	return out
}

// chrF is the F-score of precision and recall, each averaged over the orders that both sides have.
func chrF(s *statistics) float64 {
	var precision, recall, orders float64
	for _, t := range s {
		if t.hyp > 0 && t.ref > 0 {
			precision += float64(t.matched) / float64(t.hyp)
			recall += float64(t.matched) / float64(t.ref)
			orders++
		}
	}
	if precision == 0 {
		return 0
	}
	precision, recall = precision/orders, recall/orders
	const weight = chrFBeta * chrFBeta
	// Rounding settles ties between references, so the operations are in sacreBLEU's order.
	return 100 * ((1 + weight) * precision * recall / (weight*precision + recall))
}
