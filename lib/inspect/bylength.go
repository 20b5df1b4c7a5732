package inspect

import "math"

// Long sentences have long translations (Gale and Church 1993).
const (
	matching    = 0.55    // a correlation that about 1 in 300 windows of unrelated lines reach
	farthest    = 100_000 // the largest offset that is searched
	searchSteps = 3e8     // the rows that all searches together may compare, which takes about a second
)

// confirm marks the windows whose lengths match as they stand.
func (l lengths) confirm(windows []window) {
	for i, w := range windows {
		if l.differences(w.from, w.to, 0).correlation() >= matching {
			windows[i].verdict = aligned
		}
	}
}

// around returns the rows of window i of a run and of its neighbours, which give a steadier correlation.
func around(run []window, i int) (from, to int) {
	first := max(0, min(i-1, len(run)-3))
	return run[first].from, run[min(first+2, len(run)-1)].to
}

// informative reports whether differences in length have some spread and were not sorted by. Sorting by the sum of
// the sides makes them correlate negatively as they stand, and so positively one row away.
func (m moments) informative(spread float64) bool {
	return m.spread() >= spread && m.correlation() > -0.35
}

// findShifts marks the windows whose lengths match once the targets are moved.
func (l lengths) findShifts(windows []window) {
	steps := int(searchSteps)
	for _, run := range unjudgedRuns(windows) {
		by := 0
		for i := range run {
			w := &run[i]
			matches := func() bool {
				m := l.differences(w.from, w.to, by)
				return by != 0 && m.n >= windowPairs/3 && m.correlation() >= matching
			}
			if from, to := around(run, i); !matches() && l.differences(from, to, 0).informative(0.12) {
				if found := l.search(from, to, &steps); found != 0 {
					by = found
				}
			}
			if matches() {
				w.verdict, w.by = shifted, by
			}
		}
	}
}

// search returns the nearest offset at which the lengths of some rows match beyond chance, or 0.
// The farther it looks, the more offsets it has tried, and the more it demands.
func (l lengths) search(from, to int, steps *int) int {
	for distance := 1; distance <= min(farthest, max(to, len(l.targets)-from)) && *steps > 0; distance++ {
		for _, by := range []int{distance, -distance} {
			*steps -= to - from
			m := l.differences(from, to, by)
			if r := m.correlation(); r >= matching && m.n >= windowPairs/2 {
				// Fisher's z. Neighbouring differences share a term, so three count as two.
				z := math.Atanh(min(r, 0.999)) * math.Sqrt(float64(m.n)*2/3-3)
				if z > math.Sqrt(2*math.Log(float64(2*distance)))+3 {
					return by
				}
			}
		}
	}
	return 0
}

// findUnrelated marks the windows of sentences whose lengths vary widely and yet do not match at all, as when a
// side is shuffled or drifts. It spares word lists, in which lengths say little.
func (l lengths) findUnrelated(windows []window) {
	for _, run := range unjudgedRuns(windows) {
		for i := range run {
			from, to := around(run, i)
			m, levels := l.differences(from, to, 0), l.levels(from, to)
			sentences := float64(max(levels.x, levels.y))/float64(levels.n) >= lengthSteps*math.Log(20)
			if m.n >= 2*windowPairs && sentences && m.informative(0.25) && m.correlation() < 0.25 {
				run[i].verdict = shifted
			}
		}
	}
}
