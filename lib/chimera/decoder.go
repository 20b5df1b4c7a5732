package chimera

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// Limits bound the search.
type Limits struct {
	Stack   int // hypotheses kept for each number of translated words
	Jump    int // source words between one phrase and the next; 56 at most
	Options int // translations of a phrase from each table
}

// A state is all of a hypothesis that matters to its future, so hypotheses with equal ones are merged.
type state struct {
	gap     int    // the first source word that is not translated
	covered uint64 // a bit for each word from there on
	end     int    // of the last phrase
	context Context
}

// A hypothesis is the translations of some source words that reach one state.
type hypothesis struct {
	state
	score, future float64 // of the best way here, and an estimate for the words that are left
	arcs          []arc   // all the ways here, which n-best lists need
	sorted        bool    // whether the best arc is first
}

// An arc adds a phrase to a hypothesis.
type arc struct {
	from   *hypothesis
	option *option
	score  float64 // of the best translation through it, so far
	// The features that depend on what came before.
	logProb float64
	jump    int
}

// A stack holds the hypotheses that have translated equally many words.
type stack struct {
	list    []*hypothesis
	byState map[state]*hypothesis
	floor   float64 // of score and future, below which nothing can be kept
}

func (s *stack) add(at state, future float64, a arc, size int) {
	h := s.byState[at]
	if h == nil {
		h = &hypothesis{state: at, score: a.score, future: future}
		s.list, s.byState[at] = append(s.list, h), h
	}
	h.score, h.arcs = max(h.score, a.score), append(h.arcs, a)
	if len(s.list) >= 2*size {
		s.prune(size)
	}
}

// prune keeps the best hypotheses, in order.
func (s *stack) prune(size int) {
	slices.SortStableFunc(s.list, func(a, b *hypothesis) int { return cmp.Compare(b.score+b.future, a.score+a.future) })
	if len(s.list) > size {
		for _, h := range s.list[size:] {
			delete(s.byState, h.state)
		}
		s.list, s.floor = s.list[:size], s.list[size-1].score+s.list[size-1].future
	}
}

// A search translates one sentence, from the left of the target and in any order of the source (Koehn 2004).
type search struct {
	*System
	options [][MaxPhrase][]option
	future  [][]float64
	stacks  []stack // by the number of translated words
}

// decode returns the hypothesis in which all complete translations end.
func (s *System) decode(source []string) *hypothesis {
	d := search{System: s, options: s.options(source), stacks: make([]stack, len(source)+1)}
	d.future = futures(d.options)
	for i := range d.stacks {
		d.stacks[i] = stack{byState: map[state]*hypothesis{}, floor: math.Inf(-1)}
	}
	d.stacks[0].list = []*hypothesis{{state: state{context: s.LM.Start()}}}
	for done := range source {
		d.stacks[done].prune(s.Limits.Stack)
		for _, h := range d.stacks[done].list {
			d.expand(h, done)
		}
		d.stacks[done] = stack{}
	}
	return d.stacks[len(source)].list[0]
}

// expand tries every phrase that may come next.
func (d *search) expand(h *hypothesis, done int) {
	n, limit := len(d.options), d.Limits.Jump
	for from := max(h.gap, h.end-limit); from < n && from <= h.end+limit; from++ {
		next := h.state
		for to := from + 1; to <= min(from+MaxPhrase, n); to++ {
			bit := uint64(1) << (to - 1 - h.gap)
			if h.covered&bit != 0 || from > h.gap && to-h.gap > limit { // the gap must stay within reach
				break
			}
			next.covered, next.end = next.covered|bit, to
			d.place(h, d.options[from][to-from-1], abs(from-h.end), next.advanced(), &d.stacks[done+to-from])
		}
	}
}

// advanced moves the gap past the words that are now translated.
func (s state) advanced() state {
	filled := bits.TrailingZeros64(^s.covered)
	s.gap, s.covered = s.gap+filled, s.covered>>filled
	return s
}

// place adds to h each translation of one span.
func (d *search) place(h *hypothesis, options []option, jump int, next state, into *stack) {
	if len(options) == 0 {
		return
	}
	before, future := h.score-d.Weights[Distortion]*float64(jump), d.left(next)
	for i := range options {
		o, at := &options[i], next
		if before+o.hope+future < into.floor { // nor is there hope for the rest, and the language model is most of the work
			return
		}
		a := arc{from: h, option: o, jump: jump}
		for _, id := range o.ids {
			var logProb float64
			logProb, at.context = d.LM.Next(at.context, id)
			a.logProb += logProb
		}
		if at.gap == len(d.options) {
			logProb, _ := d.LM.Next(at.context, endID)
			a.logProb, at = a.logProb+logProb, state{gap: at.gap}
		}
		if a.score = before + o.score + d.Weights[LanguageModel]*a.logProb; a.score+future >= into.floor {
			into.add(at, future, a, d.Limits.Stack)
		}
	}
}

// left estimates the score of the words that are not translated.
func (d *search) left(s state) (future float64) {
	for s.covered != 0 {
		free := bits.TrailingZeros64(s.covered)
		future += d.future[s.gap][s.gap+free]
		s = state{gap: s.gap + free, covered: s.covered >> free}.advanced()
	}
	return future + d.future[s.gap][len(d.options)]
}
