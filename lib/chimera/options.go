package chimera

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// A translation's score is the weighted sum of its features. These come first, and then each table's own.
const (
	copied        = iota // -100 for each word that no table knows; its weight is never tuned
	LanguageModel        // the logarithm of the target's probability
	WordPenalty          // -1 for each target word
	Distortion           // -1 for each source word that is jumped over
	firstTable
)

// A table has five features: the logarithms of its four scores, and a phrase penalty of 1 for each of its phrases that is
// used. That is its own because a member's table is full of probabilities of 1, whose logarithm no weight can change.
const phrasePenalty, perTable = 4, 5

// Weights has one number for each feature.
type Weights []float64

// FirstWeights returns the weights with which Moses starts.
func FirstWeights(tables int) Weights {
	return append(Weights{copied: 1, LanguageModel: 0.5, WordPenalty: -1, Distortion: 0.3}, slices.Repeat([]float64{0.2}, perTable*tables)...)
}

// OfTable returns the weights of one table's features.
func (w Weights) OfTable(table int) []float64 { return w[firstTable+perTable*table:][:perTable] }

// An option is one way to translate a span of the source. Tables are alternative paths: an option has the scores of
// its own table and 0 for the others', so a pair that two tables have is two options.
type option struct {
	words    []string
	ids      []int32   // in the language model
	table    int       // or -1 for a copied word
	features []float64 // that do not depend on its neighbours
	score    float64   // of those
	// With the language model's score of the phrase alone, and with that less its first word's, which a context may foretell.
	estimate, hope float64
}

func (s *System) newOption(target string, table int, scores [4]float64) option {
	o := option{words: strings.Split(target, " "), table: table, features: make([]float64, len(s.Weights))}
	o.features[WordPenalty] = -float64(len(o.words))
	if table < 0 {
		o.features[copied] = -100
	} else {
		own := Weights(o.features).OfTable(table)
		for i, p := range scores {
			own[i] = math.Log(p)
		}
		own[phrasePenalty] = 1
	}
	o.score = floats.Dot(s.Weights, o.features)
	o.estimate, o.hope = o.score, o.score
	var c Context
	for i, word := range o.words {
		var logProb float64
		o.ids = append(o.ids, s.LM.ID(word))
		logProb, c = s.LM.Next(c, o.ids[i])
		if o.estimate += s.Weights[LanguageModel] * logProb; i > 0 {
			o.hope += s.Weights[LanguageModel] * logProb
		}
	}
	return o
}

// options returns the best translations from each table, by a span's start and its length less one.
func (s *System) options(source []string) [][MaxPhrase][]option {
	all, phrase := make([][MaxPhrase][]option, len(source)), phrases(source)
	for from := range source {
		for length := range min(MaxPhrase, len(source)-from) {
			for t, table := range s.Tables {
				var some []option
				for _, e := range table[phrase(span{from, from + length + 1})] {
					some = append(some, s.newOption(e.Target, t, e.Scores))
				}
				slices.SortStableFunc(some, func(a, b option) int { return cmp.Compare(b.estimate, a.estimate) })
				all[from][length] = append(all[from][length], some[:min(len(some), s.Limits.Options)]...)
			}
			slices.SortStableFunc(all[from][length], func(a, b option) int { return cmp.Compare(b.hope, a.hope) })
		}
		if all[from][0] == nil {
			all[from][0] = []option{s.newOption(source[from], -1, [4]float64{})}
		}
	}
	return all
}

// futures estimates the best score for each span, by its start and its end. Without it, a stack would favour
// the hypotheses that have done the easy words first.
func futures(options [][MaxPhrase][]option) [][]float64 {
	n := len(options)
	future := make([][]float64, n+1)
	for from := n; from >= 0; from-- {
		future[from] = slices.Repeat([]float64{math.Inf(-1)}, n+1)
		future[from][from] = 0
		for length := range min(MaxPhrase, n-from) {
			best := math.Inf(-1)
			for _, o := range options[from][length] {
				best = max(best, o.estimate)
			}
			for to := from + length + 1; to <= n; to++ {
				future[from][to] = max(future[from][to], best+future[from+length+1][to])
			}
		}
	}
	return future
}
