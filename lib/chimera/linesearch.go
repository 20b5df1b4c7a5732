package chimera

import (
	"cmp"
	"math"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/score"
)

// A list is all the candidates that have been seen for one dev sentence.
type list struct {
	features [][]float64 // by feature, then by candidate
	counts   []score.Counts
	bySlope  [][]int32 // for each feature, the candidates in its order
}

func (l *list) add(features []float64, counts score.Counts) {
	if l.features == nil {
		l.features = make([][]float64, len(features))
	}
	for f, x := range features {
		l.features[f] = append(l.features[f], x)
	}
	l.counts = append(l.counts, counts)
}

// sort makes a list ready for line searches.
func (l *list) sort() {
	l.bySlope = nil
	for _, slopes := range l.features {
		order := make([]int32, len(slopes))
		for i := range order {
			order[i] = int32(i)
		}
		slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(slopes[a], slopes[b]) })
		l.bySlope = append(l.bySlope, order)
	}
}

// A lead says which candidate is best from some change of a weight on.
type lead struct {
	from      float64
	candidate int32
}

// envelope appends the leads as one feature's weight changes. Each candidate's score is then a straight line, so
// going through them by slope, each overtakes those before it somewhere.
func (l *list) envelope(scores []float64, feature int, leads []lead) []lead {
	slopes := l.features[feature]
next:
	for _, c := range l.bySlope[feature] {
		for ; len(leads) > 0; leads = leads[:len(leads)-1] {
			last := leads[len(leads)-1]
			behind, steeper := scores[last.candidate]-scores[c], slopes[c]-slopes[last.candidate]
			if steeper < 1e-9 && behind >= 0 { // parallel but for rounding, and below
				continue next
			} else if steeper >= 1e-9 && behind/steeper > last.from {
				leads = append(leads, lead{behind / steeper, c})
				continue next
			}
		}
		leads = append(leads, lead{math.Inf(-1), c})
	}
	return leads
}

// lineSearch returns the change of one weight that gives the highest BLEU, and that BLEU (Och 2003). BLEU changes only
// where some sentence's best candidate does, so looking once between each two such points is exact.
func lineSearch(lists []list, scores [][]float64, feature int) (step, bleu float64) {
	type change struct {
		at       float64
		old, new *score.Counts
	}
	var changes []change
	var total score.Counts
	var leads []lead
	for i := range lists {
		l := &lists[i]
		leads = l.envelope(scores[i], feature, leads[:0])
		total.Add(&l.counts[leads[0].candidate], 1)
		for k, lead := range leads[1:] {
			changes = append(changes, change{lead.from, &l.counts[leads[k].candidate], &l.counts[lead.candidate]})
		}
	}
	if bleu = total.BLEU(); len(changes) == 0 {
		return 0, bleu
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	const beyond = 0.1 // how far to go into a range that has no end
	step = changes[0].at - beyond
	for i, c := range changes {
		total.Add(c.old, -1)
		total.Add(c.new, 1)
		until := c.at + 2*beyond
		if i+1 < len(changes) {
			until = changes[i+1].at
		}
		if until-c.at > 1e-9 {
			if here := total.BLEU(); here > bleu {
				step, bleu = (c.at+until)/2, here
			}
		}
	}
	return step, bleu
}
