package score

// Counts are all that cased BLEU needs from some sentences. They add up, so that MERT can swap one sentence's
// translation without scoring the others again.
type Counts [bleuOrders]tally

// Counter returns a function that counts translations against one reference.
func Counter(ref string) func(hyp string) Counts {
	m := BLEU(false)
	cut := m.cut(ref)
	return func(hyp string) Counts {
		s := m.measure(m.cut(hyp), cut)
		return Counts(s[:bleuOrders])
	}
}

// Add adds other so many times, which may be -1.
func (c *Counts) Add(other *Counts, times int) {
	for i, t := range other {
		c[i] = tally{c[i].hyp + times*t.hyp, c[i].ref + times*t.ref, c[i].matched + times*t.matched}
	}
}

// BLEU equals the Corpus score of the counted sentences.
func (c *Counts) BLEU() float64 {
	var s statistics
	copy(s[:], c[:])
	return bleu(&s, bleuOrders)
}
