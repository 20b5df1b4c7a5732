package sentencepiece

import (
	"math"
	"slices"
	"unicode/utf8"
)

// Encode normalises text, and cuts it into pieces. A run of unknown characters is one.
func (m *Model) Encode(text string) []string { return m.Segment(m.normalise(text)) }

// Segment finds the likeliest pieces of text that is normalised already, by the Viterbi algorithm.
func (m *Model) Segment(text string) (pieces []string) {
	type path struct {
		score   float32
		size    int // of its last piece, or 0 if there is no path yet
		unknown bool
	}
	best := make([]path, len(text)+1) // by where it ends
	for start := range text {
		offer := func(end int, score float32, unknown bool) {
			if score += best[start].score; best[end].size == 0 || score > best[end].score {
				best[end] = path{score, end - start, unknown}
			}
		}
		for end, more := start, true; more && end < len(text); {
			_, size := utf8.DecodeRuneInString(text[end:])
			var score float32
			if score, more = m.scores[text[start:end+size]]; more && !math.IsNaN(float64(score)) {
				offer(end+size, score, false)
			} else if end == start {
				offer(end+size, m.unknown, true)
			}
			end += size
		}
	}
	for end := len(text); end > 0; {
		start := end - best[end].size
		for best[end].unknown && best[start].unknown {
			start -= best[start].size
		}
		pieces, end = append(pieces, text[start:end]), start
	}
	slices.Reverse(pieces)
	return pieces
}
