package score

import (
	"math"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

const bleuOrders = 4

func (m Metric) bleuTokens(line string) sequence {
	if m.lowercase {
		// Unlike strings.ToLower, this agrees with Python on İ and on a final Σ.
		line = cases.Lower(language.Und).String(line)
	}
	return wordSequence(tokenise13a(strings.TrimRightFunc(line, corpus.IsSpace)))
}

// bleu is the geometric mean of the first n-gram precisions, times a penalty
// for translations shorter than their references.
func bleu(s *statistics, orders int) float64 {
	words := s[0]
	if words.matched == 0 {
		return 0
	}
	logSum, smoothed := 0.0, 1.0
	for _, t := range s[:orders] {
		if t.hyp == 0 {
			return 0
		}
		matched := float64(t.matched)
		if t.matched == 0 {
			smoothed /= 2
			matched = smoothed
		}
		logSum += math.Log(matched / float64(t.hyp))
	}
	logPenalty := min(0, 1-float64(words.ref)/float64(words.hyp))
	return 100 * math.Exp(logPenalty+logSum/float64(orders))
}
