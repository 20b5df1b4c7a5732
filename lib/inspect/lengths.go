package inspect

import (
	"math"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// lengthSteps per unit of the natural logarithm fit the longest sentence's length into a byte.
const lengthSteps = 32

// lengths holds the logarithm of each side's characters, so that no long line outweighs the rest. 0 is an empty side.
type lengths struct{ sources, targets []uint8 }

func (l *lengths) add(p corpus.Pair) {
	quantise := func(line string) uint8 {
		if line == "" {
			return 0
		}
		return 1 + uint8(math.Round(lengthSteps*math.Log(float64(utf8.RuneCountInString(line)))))
	}
	l.sources, l.targets = append(l.sources, quantise(p.Source)), append(l.targets, quantise(p.Target))
}

// has reports whether there is a source at row i and a target by rows further down.
func (l lengths) has(i, by int) bool {
	return 0 <= i+by && i+by < len(l.targets) && l.sources[i] != 0 && l.targets[i+by] != 0
}

func (l lengths) at(i, by int) (source, target float64, ok bool) {
	if !l.has(i, by) {
		return 0, 0, false
	}
	return float64(l.sources[i]-1) / lengthSteps, float64(l.targets[i+by]-1) / lengthSteps, true
}

// medianRatio returns the median of the log of the target's length over the source's.
func (l lengths) medianRatio() float64 {
	var histogram [512]int
	n := 0
	for i := range l.sources {
		if l.has(i, 0) {
			histogram[256+int(l.targets[i])-int(l.sources[i])]++
			n++
		}
	}
	below := 0
	for step, count := range histogram {
		if below += count; 2*below > n {
			return float64(step-256) / lengthSteps
		}
	}
	return 0
}

// moments sums what a correlation needs. Gonum's would need all the values as floats, at 16 bytes a row.
type moments struct{ n, x, y, xx, yy, xy int }

func (m *moments) add(x, y int) {
	m.n, m.x, m.y = m.n+1, m.x+x, m.y+y
	m.xx, m.yy, m.xy = m.xx+x*x, m.yy+y*y, m.xy+x*y
}

// correlation is NaN if a side does not vary, and so fails every comparison.
func (m moments) correlation() float64 {
	centred := func(ab, a, b int) float64 { return float64(ab) - float64(a)*float64(b)/float64(m.n) }
	return centred(m.xy, m.x, m.y) / math.Sqrt(centred(m.xx, m.x, m.x)*centred(m.yy, m.y, m.y))
}

// spread estimates, from the moments of differences, the lesser standard deviation of the two sides' log lengths.
func (m moments) spread() float64 {
	return math.Sqrt(float64(min(m.xx, m.yy))/float64(2*m.n)) / lengthSteps
}

func (l lengths) levels(from, to int) (m moments) {
	for i := from; i < to; i++ {
		if l.has(i, 0) {
			m.add(int(l.sources[i]), int(l.targets[i]))
		}
	}
	return m
}

func (l lengths) correlation() float64 { return l.levels(0, len(l.sources)).correlation() }

// differences takes the changes in length from each pair to the next, with the targets moved by some rows. Unlike
// the lengths themselves, they do not correlate just because the text is sorted. They are clipped, so that one
// heading among long lines cannot make a match.
func (l lengths) differences(from, to, by int) (m moments) {
	clipped := func(a, b uint8) int { return max(-lengthSteps, min(lengthSteps, int(a)-int(b))) }
	last := -1
	for i := from; i < to; i++ {
		if l.has(i, by) {
			if last >= 0 {
				m.add(clipped(l.sources[i], l.sources[last]), clipped(l.targets[i+by], l.targets[last+by]))
			}
			last = i
		}
	}
	return m
}

// windows divides the rows so that each part has windowPairs pairs without an empty side, give or take the last.
func (l lengths) windows() []window {
	var windows []window
	from, pairs := 0, 0
	for i := range l.sources {
		if l.has(i, 0) {
			pairs++
		}
		if pairs == windowPairs {
			windows, from, pairs = append(windows, window{from: from, to: i + 1}), i+1, 0
		}
	}
	if pairs >= windowPairs/2 {
		windows = append(windows, window{from: from})
	}
	if len(windows) > 0 {
		windows[len(windows)-1].to = len(l.sources)
	}
	return windows
}
