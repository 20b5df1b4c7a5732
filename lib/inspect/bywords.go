package inspect

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A word and its translation recur after the same numbers of rows. So each recurrence among the sources votes for
// the offsets at which the targets have one with the same gaps, and the true offset stands out. No dictionary is
// needed, and the order of the rows does not matter.
const (
	blockRows, mostBlocks = 2048, 16 // a corpus that fits is judged whole

	leastSpan, mostSpan = 10, 1000 // of a recurrence in rows; shorter ones are too common, and follow the topic
	backgroundOffsets   = 20       // on each side of an offset, whose votes show what chance gives it
)

// A recurrence is a word's occurrences from one row to another.
type recurrence struct {
	gaps        uint64 // a hash of the distances between them
	first, last int
}

// recurrences returns the distinct recurrences in lines, sorted by their gaps.
func recurrences(lines []string) []recurrence {
	rowsOf := map[string][]int{}
	for row, line := range lines {
		for _, stem := range stems(line) {
			rowsOf[stem] = append(rowsOf[stem], row)
		}
	}
	var found []recurrence
	for _, rows := range rowsOf {
		for i, first := range rows {
			gaps := uint64(0)
			for _, last := range rows[i+1:] {
				gaps = gaps*1_000_003 + uint64(last-first)
				if last-first >= leastSpan {
					if last-first <= mostSpan {
						found = append(found, recurrence{gaps, first, last})
					}
					break
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b recurrence) int { return cmp.Or(cmp.Compare(a.gaps, b.gaps), cmp.Compare(a.first, b.first)) })
	return slices.Compact(found)
}

// A wordIndex holds the recurrences of a block of rows.
type wordIndex struct {
	rows    int
	sources [][]recurrence   // by their first row, and again by their last
	targets map[uint64][]int // the first rows, by gaps
}

func newWordIndex(block corpus.Corpus) wordIndex {
	// Where a side is missing, the words of the other would break the gaps of a good corpus.
	block = slices.Clone(block)
	for i, p := range block {
		if p.Source == "" || p.Target == "" {
			block[i] = corpus.Pair{}
		}
	}
	x := wordIndex{len(block), make([][]recurrence, len(block)), map[uint64][]int{}}
	for _, r := range recurrences(block.Sources()) {
		x.sources[r.first], x.sources[r.last] = append(x.sources[r.first], r), append(x.sources[r.last], r)
	}
	for _, r := range recurrences(block.Targets()) {
		x.targets[r.gaps] = append(x.targets[r.gaps], r.first)
	}
	return x
}

// judge counts the votes of some rows.
func (x wordIndex) judge(from, to int) (v verdict, by int) {
	votes := make([]int, 2*x.rows) // for the offset by, at x.rows+by
	for row := from; row < to; row++ {
		for _, r := range x.sources[row] {
			if row == r.first || r.first < from { // once each
				for _, first := range x.targets[r.gaps] {
					votes[x.rows+first-r.first]++
				}
			}
		}
	}
	// Votes by chance are about Poisson, so twice their square root has unit variance.
	z := func(at int) float64 {
		near, sum := votes[max(0, at-backgroundOffsets):min(len(votes), at+backgroundOffsets+1)], -votes[at]
		for _, n := range near {
			sum += n
		}
		return 2 * (math.Sqrt(float64(votes[at])) - math.Sqrt(float64(sum)/float64(len(near)-1)+0.5))
	}
	here, best, most := z(x.rows), 0, 0.0
	for at := range votes {
		if score := z(at); score > most {
			best, most = at-x.rows, score
		}
	}
	switch {
	case most >= 6 && most > 2*here:
		return shifted, best
	case here >= 4:
		return aligned, 0
	}
	return unjudged, 0
}

// judgeByWords judges the windows that have no verdict yet. Those between two blocks follow most of the first.
func judgeByWords(s *sampler[corpus.Pair], windows []window) {
	blocks, period := s.blocks, s.size*s.stride
	if s.stride == 1 {
		blocks, period = [][]corpus.Pair{s.items()}, s.seen
	}
	windowAt := func(row int) int {
		return sort.Search(len(windows), func(i int) bool { return windows[i].from >= row })
	}
	for b, block := range blocks {
		start := b * period
		inside, beyond := windows[windowAt(start):windowAt(start+len(block))], windows[windowAt(start+len(block)):windowAt(start+period)]
		var index wordIndex
		if len(unjudgedRuns(inside)) > 0 {
			index = newWordIndex(block)
		}
		for _, run := range unjudgedRuns(inside) {
			// Larger groups have more votes, and smaller ones find where a shift starts.
			for group := range slices.Chunk(run, max(1, min(5, len(inside)/16))) {
				v, by := index.judge(group[0].from-start, min(len(block), group[len(group)-1].to-start))
				for i := range group {
					group[i].verdict, group[i].by = v, by
				}
			}
		}
		if most, ok := prevailing(inside); ok {
			for i, w := range beyond {
				if w.verdict == unjudged {
					beyond[i].verdict, beyond[i].by = most.verdict, most.by
				}
			}
		}
	}
}

// prevailing returns a window whose verdict and offset over half of the windows have.
func prevailing(windows []window) (window, bool) {
	counts := map[window]int{}
	for _, w := range windows {
		w.from, w.to = 0, 0
		if counts[w]++; 2*counts[w] > len(windows) {
			return w, true
		}
	}
	return window{}, false
}
