package corpus

import (
	"math"
	"slices"
	"unicode/utf8"

	"gonum.org/v1/gonum/stat"
)

// Findings is what Inspect learns about a user's text. Each list holds line numbers.
type Findings struct {
	Empty        []int // on either side
	Duplicate    []int // of an earlier pair
	Untranslated []int // the same on both sides
	OddRatio     []int // a side over three times as long as Ratio leads one to expect

	Ratio       float64 // the median of the target's characters over the source's
	Correlation float64 // of the two sides' lengths; NaN if they do not vary
	Shifts      []Shift
	Shifted     float64 // the share of the text that lies in Shifts
}

// A Shift is a stretch in which each source's translation seems to lie By lines further down, or up if By is negative.
type Shift struct{ From, By int }

// Inspect looks for the usual faults of parallel text, in time linear in its size.
func Inspect(in Input) Findings {
	var f Findings
	var sources, targets, ratios []float64 // logarithms of lengths, so that no long line outweighs the rest
	seen := map[Pair]bool{}
	for i, p := range in.Pairs {
		sources, targets = append(sources, logLength(p.Source)), append(targets, logLength(p.Target))
		switch {
		case p.isEmpty():
			f.Empty = append(f.Empty, in.Lines[i])
			continue
		case seen[p]:
			f.Duplicate = append(f.Duplicate, in.Lines[i])
		case Normalise(p.Source) == Normalise(p.Target):
			f.Untranslated = append(f.Untranslated, in.Lines[i])
		}
		seen[p], ratios = true, append(ratios, targets[i]-sources[i])
	}
	if len(ratios) == 0 {
		return f
	}
	slices.Sort(ratios)
	median := ratios[len(ratios)/2]
	for i, p := range in.Pairs {
		if !p.isEmpty() && max(sources[i], targets[i]) > math.Log(20) && math.Abs(targets[i]-sources[i]-median) > math.Log(3) {
			f.OddRatio = append(f.OddRatio, in.Lines[i])
		}
	}
	f.Ratio, f.Correlation = math.Exp(median), stat.Correlation(sources, targets, nil)
	f.findShifts(sources, targets, in.Lines)
	return f
}

func logLength(line string) float64 { return math.Log(float64(max(1, utf8.RuneCountInString(line)))) }

// findShifts relies on long sentences having long translations. A stretch is shifted if its lengths match poorly as
// they stand, and well when one side is moved.
func (f *Findings) findShifts(sources, targets []float64, lines []int) {
	const stretch, farthest = 40, 10
	for from := 0; from+stretch <= len(sources); from += stretch {
		match := func(by int) float64 {
			a, b := max(from, -by), min(from+stretch, len(targets)-by)
			return stat.Correlation(sources[a:b], targets[a+by:b+by], nil)
		}
		best, toBeat := 0, max(0.75, match(0)+0.35)
		for by := -farthest; by <= farthest && toBeat < 1; by++ {
			if m := match(by); m > toBeat {
				best, toBeat = by, m
			}
		}
		if best == 0 {
			continue
		}
		f.Shifted += stretch / float64(len(sources))
		if n := len(f.Shifts); n == 0 || f.Shifts[n-1].By != best {
			f.Shifts = append(f.Shifts, Shift{lines[from], best})
		}
	}
}

// Misaligned reports whether so much is shifted that training on it would be wasted.
func (f Findings) Misaligned() bool { return f.Shifted > 0.1 }
