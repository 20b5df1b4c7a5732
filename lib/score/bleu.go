package score

import (
	"cmp"
	"math"
	"slices"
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
	return wordSequence(m.tokeniser.split(strings.TrimRightFunc(line, corpus.IsSpace)))
}

// measureBLEU matches hyp against all its references at once. The reference length is the one closest to hyp's.
func measureBLEU(hyp segment, refs []segment) statistics {
	words := make([]sequence, len(refs))
	for i, ref := range refs {
		words[i] = ref.words
	}
	distance := func(ref sequence) int { return max(ref.len()-hyp.words.len(), hyp.words.len()-ref.len()) }
	slices.SortFunc(words, func(a, b sequence) int { return cmp.Or(distance(a)-distance(b), a.len()-b.len()) })
	var s statistics
	countNgrams(s[:bleuOrders], hyp.words, words[0], words[1:]...)
	return s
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
