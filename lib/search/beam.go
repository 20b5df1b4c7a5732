// Package search finds translations with a trained model: Tensor2Tensor's beam search, batched and with a cache.
//
// beam.go defines the search of one sentence, in plain Go, and stepwise.go runs it on a CPU. loop.go is the same search as
// one graph, for XLA. Axes are those of package transformer, and B is the beam.
package search

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// MaxBeam is the widest beam. The cost of attention grows with its square.
const MaxBeam = 64

// Options are the settings of a search.
type Options struct {
	Beam  int     `json:"beam"`  // hypotheses kept; 1 is greedy search
	Alpha float64 `json:"alpha"` // the exponent of the length penalty
	Extra int     `json:"extra"` // a translation may have this many tokens more than its source
	// Lookahead, unless 0, ends a search once no alive hypothesis could win within so many more tokens, and not within all
	// that the limit allows. That saves a quarter of the time, and hardly ever changes a translation.
	Lookahead int `json:"lookahead,omitempty"`
	// Sample, unless 0, is a seed: each token is then drawn at random by its probability. The beam must be 1.
	Sample uint64 `json:"sample,omitempty"`
	// NBest is how many translations SearchNBest looks for, from 1, or 0, to Beam.
	NBest int `json:"n_best,omitempty"`
}

// Paper returns the WMT18 paper's settings.
func Paper() Options { return Options{Beam: 8, Alpha: 1, Extra: 50} }

// Usual returns Paper with the lookahead that users' translations have.
func Usual() Options {
	o := Paper()
	o.Lookahead = 10
	return o
}

// Check reports settings with which nothing can be found.
func (o Options) Check() error {
	if o.Beam < 1 || o.Beam > MaxBeam {
		return fmt.Errorf("a beam of %d is impossible: choose one from 1 to %d", o.Beam, MaxBeam)
	}
	if o.Sample != 0 && o.Beam != 1 {
		return fmt.Errorf("sampling follows one hypothesis, and cannot have a beam of %d", o.Beam)
	}
	if o.NBest < 0 || o.NBest > o.Beam {
		return fmt.Errorf("a beam of %d cannot give the %d best translations: ask for fewer, or widen the beam", o.Beam, o.NBest)
	}
	if !(o.Alpha >= 0) || min(o.Extra, o.Lookahead) < 0 {
		return fmt.Errorf("impossible search %+v: alpha, the extra length and the lookahead cannot be negative", o)
	}
	return nil
}

// candidates is how many extensions a step looks at. Up to Beam of them end in EOS, and Beam more must go on.
func (o Options) candidates() int {
	if o.Beam == 1 {
		return 1
	}
	return 2 * o.Beam
}

// LengthPenalty divides the log-probability of n tokens, which would otherwise favour short translations (Wu et al. 2016).
func LengthPenalty(n int, alpha float64) float64 { return math.Pow(float64(5+n)/6, alpha) }

// A Hypothesis is a translation, or the start of one.
type Hypothesis struct {
	IDs     []int32 // ending in EOS if it is finished
	LogProb float64
	Score   float64 // LogProb over the length penalty

	parent int // the index, among those alive a step earlier, of the one that it extends
}

// A candidate extends one alive hypothesis by one token.
type candidate struct {
	parent  int
	id      int32
	logProb float64 // of the whole
}

// A beam is the search for one sentence's translation.
type beam struct {
	Options
	limit    int          // of its length; the sentence's own, so that batch mates change nothing
	alive    []Hypothesis // the likeliest first
	finished []Hypothesis // the best first, and no more than are wanted
	done     bool
	random   *rand.Rand // for sampling
}

func newBeam(o Options, sourceLength int) *beam {
	return &beam{Options: o, limit: sourceLength + o.Extra, alive: []Hypothesis{{}}}
}

// advance takes one step, given the likeliest candidates in order.
func (b *beam) advance(candidates []candidate) {
	var alive []Hypothesis
	length, wanted := len(b.alive[0].IDs)+1, max(b.NBest, 1)
	penalty := LengthPenalty(length, b.Alpha)
	for _, c := range candidates {
		h := Hypothesis{append(slices.Clip(b.alive[c.parent].IDs), c.id), c.logProb, c.logProb / penalty, c.parent}
		if c.id == wordpiece.EOS {
			b.finished = append(b.finished, h)
		} else {
			alive = append(alive, h)
		}
	}
	slices.SortStableFunc(b.finished, func(g, h Hypothesis) int { return cmp.Compare(h.Score, g.Score) })
	b.alive, b.finished = alive[:min(len(alive), b.Beam)], b.finished[:min(len(b.finished), wanted)]

	// At best, an alive hypothesis loses no more probability and is divided by the largest penalty there is.
	longest := min(b.limit, length+cmp.Or(b.Lookahead, b.limit))
	b.done = len(b.alive) == 0 || length >= b.limit ||
		len(b.finished) == wanted && b.finished[wanted-1].Score > b.alive[0].LogProb/LengthPenalty(longest, b.Alpha)
}

// results are the finished hypotheses or, if there are none, the likeliest ones cut off at the limit.
func (b *beam) results() []Hypothesis {
	if len(b.finished) == 0 {
		return b.alive[:min(len(b.alive), max(b.NBest, 1))]
	}
	return b.finished
}
