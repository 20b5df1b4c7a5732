package inspect

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// An Alignment says whether each source stands beside its own translation. What is in neither share cannot be judged.
type Alignment struct {
	Aligned     float64 // the share of the usable pairs that match, by their lengths or their words
	Shifted     float64 // the share that lies in Shifts
	Shifts      []Shift // the longest first
	Correlation float64 // of the two sides' log lengths; NaN if they do not vary
}

// Misaligned reports whether so much is shifted that training on it would be wasted.
func (a Alignment) Misaligned() bool { return a.Shifted > 0.1 }

// String gives the verdict in a few words.
func (a Alignment) String() string {
	switch {
	case a.Shifted > 0:
		return fmt.Sprintf("about %.0f%% is shifted", max(1, 100*a.Shifted))
	case a.Aligned < 0.25:
		return "cannot be judged"
	case a.Aligned < 0.8:
		return fmt.Sprintf("about %.0f%% matches, and the rest cannot be judged", 100*a.Aligned)
	}
	return "the sides match"
}

// A Shift is a stretch of lines in which each source's translation lies By rows further down, or up if By is
// negative. If By is 0, the sides do not match and the translations were not found.
type Shift struct{ From, To, By int }

func (s Shift) String() string {
	stretch := fmt.Sprintf("from about line %d to %d, ", s.From, s.To)
	switch {
	case s.By > 0:
		return stretch + fmt.Sprintf("each translation lies %d further down", s.By)
	case s.By < 0:
		return stretch + fmt.Sprintf("each translation lies %d further up", -s.By)
	}
	return stretch + "the sides do not match"
}

type verdict uint8

const (
	unjudged verdict = iota
	aligned
	shifted
)

// A window is the rows from one index up to another, which are judged together.
type window struct {
	from, to int
	verdict  verdict
	by       int  // as in a Shift
	inferred bool // from a neighbour
}

const windowPairs = 40 // a corpus of half as many is still one window

// align judges each window by the first test that is conclusive. Lengths are cheap and known for every row, but say
// nothing where they are sorted or uniform. Words do, but are kept only for blocks of rows.
func align(l lengths, blocks *sampler[corpus.Pair], lines []int32) Alignment {
	windows := l.windows()
	l.confirm(windows)
	l.findShifts(windows)
	judgeByWords(blocks, windows)
	extendShifts(windows)
	l.findUnrelated(windows)

	a := Alignment{Correlation: l.correlation()}
	share := 1 / float64(len(windows))
	for i, w := range windows {
		switch w.verdict {
		case aligned:
			a.Aligned += share
		case shifted:
			a.Shifted += share
			if i == 0 || windows[i-1].verdict != shifted || windows[i-1].by != w.by {
				a.Shifts = append(a.Shifts, Shift{From: int(lines[w.from]), By: w.by})
			}
			a.Shifts[len(a.Shifts)-1].To = int(lines[w.to-1])
		}
	}
	slices.SortStableFunc(a.Shifts, func(s, t Shift) int { return cmp.Compare(t.To-t.From, s.To-s.From) })
	return a
}

// extendShifts adds the unjudged windows beside a shift, as far as its offset reaches: a shift by n rows leaves
// n sources at one end whose translations may be lost.
func extendShifts(windows []window) {
	for _, order := range []iter.Seq2[int, window]{slices.All(windows), slices.Backward(windows)} {
		by, left := 0, 0
		for i, w := range order {
			switch rows := w.to - w.from; {
			case w.verdict == shifted && !w.inferred:
				by, left = w.by, max(w.by, -w.by)
			case w.verdict == unjudged && 2*left >= rows:
				windows[i].verdict, windows[i].by, windows[i].inferred = shifted, by, true
				left -= rows
			default:
				left = 0
			}
		}
	}
}

// unjudgedRuns returns the runs of consecutive windows that have no verdict yet, the longest first.
func unjudgedRuns(windows []window) [][]window {
	var runs [][]window
	for from := 0; from < len(windows); from++ {
		to := from
		for to < len(windows) && windows[to].verdict == unjudged {
			to++
		}
		if to > from {
			runs, from = append(runs, windows[from:to]), to
		}
	}
	slices.SortStableFunc(runs, func(a, b []window) int { return cmp.Compare(len(b), len(a)) })
	return runs
}
