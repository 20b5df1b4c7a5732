package chimera

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mathext"
)

// fast_align's settings (Dyer et al. 2013).
const (
	alignIterations = 5
	nullShare       = 0.08 // the chance that a word translates nothing
	firstTension    = 4.0  // how strongly links are drawn to the diagonal
	sparsity        = 0.01 // of the prior on translations, which keeps rare words from explaining whole sentences
)

// An ibm2 explains each target word by one source word or by none. Words are numbers, and source word 0 is none.
type ibm2 struct {
	sources, targets [][]int32
	// For each source word, the target words that it meets, in order, and the probability of each given it.
	meets   [][]int32
	chance  [][]float32
	tension float64
}

// alignOneWay returns, for each word of each target, the position of its source word or -1.
func alignOneWay(sources, targets [][]string) [][]int {
	m := ibm2{tension: firstTension}
	var sourceWords, targetWords int
	m.sources, sourceWords = number(sources)
	m.targets, targetWords = number(targets)
	m.introduce(sourceWords, targetWords)
	for iteration := range alignIterations {
		m.learn(iteration > 0) // the first iteration's links say nothing yet about the diagonal
	}
	links := make([][]int, len(targets))
	m.eachWord(func(pair, _ int, _ []int, shares []float64) {
		links[pair] = append(links[pair], slices.Index(shares, slices.Max(shares))-1)
	})
	return links
}

// number gives each word, whatever its case, a number from 1.
func number(sentences [][]string) (numbered [][]int32, size int) {
	ids := map[string]int32{}
	for _, sentence := range sentences {
		row := make([]int32, len(sentence))
		for i, word := range sentence {
			word = strings.ToLower(word)
			if row[i] = ids[word]; row[i] == 0 {
				row[i] = int32(len(ids) + 1)
				ids[word] = row[i]
			}
		}
		numbered = append(numbered, row)
	}
	return numbered, len(ids) + 1
}

// introduce lists the words that meet, and makes all translations equally likely.
func (m *ibm2) introduce(sourceWords, targetWords int) {
	pairsOf := make([][]int32, sourceWords)
	for pair, source := range m.sources {
		for _, word := range append([]int32{0}, source...) {
			pairsOf[word] = append(pairsOf[word], int32(pair))
		}
	}
	metBy := slices.Repeat([]int{-1}, targetWords)
	for word, pairs := range pairsOf {
		var met []int32
		for _, pair := range slices.Compact(pairs) {
			for _, target := range m.targets[pair] {
				if metBy[target] != word {
					met, metBy[target] = append(met, target), word
				}
			}
		}
		slices.Sort(met)
		m.meets, m.chance = append(m.meets, slices.Clone(met)), append(m.chance, slices.Repeat([]float32{1}, len(met)))
	}
}

// eachWord gives, for target word j of each pair, how likely no word and then each source word is to be its source.
// cells locates the target word in those words' lists.
func (m *ibm2) eachWord(visit func(pair, j int, cells []int, shares []float64)) {
	var cells []int
	var shares []float64
	priors := map[[2]int][][]float64{} // by the two lengths
	for pair, target := range m.targets {
		source := append([]int32{0}, m.sources[pair]...)
		size := [2]int{len(source) - 1, len(target)}
		if priors[size] == nil {
			priors[size] = diagonal(size[0], size[1], m.tension)
		}
		for j, word := range target {
			cells, shares = cells[:0], shares[:0]
			total := 0.0
			for i, prior := range priors[size][j] {
				cell, _ := slices.BinarySearch(m.meets[source[i]], word)
				cells, shares = append(cells, cell), append(shares, prior*max(float64(m.chance[source[i]][cell]), 1e-30))
				total += shares[i]
			}
			for i := range shares {
				shares[i] /= total
			}
			visit(pair, j, cells, shares)
		}
	}
}

// offDiagonal is how far source position i of n lies from target position j of m. Both count from 1.
func offDiagonal(i, n, j, m int) float64 {
	return math.Abs(float64(i)/float64(n) - float64(j)/float64(m))
}

// diagonal is the chance of each link before the words are seen, by target position and then by source position after none.
func diagonal(n, m int, tension float64) [][]float64 {
	priors := make([][]float64, m)
	for j := range priors {
		row, total := make([]float64, n+1), 0.0
		for i := 1; i <= n; i++ {
			row[i] = math.Exp(-tension * offDiagonal(i, n, j+1, m))
			total += row[i]
		}
		for i := 1; i <= n; i++ {
			row[i] *= (1 - nullShare) / total
		}
		row[0], priors[j] = nullShare, row
	}
	return priors
}

// learn is one iteration of expectation and maximisation.
func (m *ibm2) learn(withTension bool) {
	counts := make([][]float32, len(m.meets))
	for word := range counts {
		counts[word] = make([]float32, len(m.meets[word]))
	}
	strayed, linked := 0.0, 0.0
	m.eachWord(func(pair, j int, cells []int, shares []float64) {
		counts[0][cells[0]] += float32(shares[0])
		for i, word := range m.sources[pair] {
			counts[word][cells[i+1]] += float32(shares[i+1])
			strayed += shares[i+1] * offDiagonal(i+1, len(m.sources[pair]), j+1, len(m.targets[pair]))
		}
		linked += 1 - shares[0]
	})
	for _, row := range counts { // variational Bayes: the digamma function takes about half a count from each
		total := 0.0
		for _, count := range row {
			total += float64(count) + sparsity
		}
		for i, count := range row {
			row[i] = float32(math.Exp(mathext.Digamma(float64(count)+sparsity) - mathext.Digamma(total)))
		}
	}
	if m.chance = counts; withTension && linked > 0 {
		m.fitTension(strayed / linked)
	}
}

// fitTension bisects for the tension at which links stray from the diagonal as far as they were found to.
func (m *ibm2) fitTension(found float64) {
	low, high := 0.1, 14.0
	for range 10 {
		m.tension = (low + high) / 2
		expected, words := 0.0, 0.0
		for pair := 0; pair < len(m.targets); pair += 1 + len(m.targets)/1000 { // a thousand lengths are enough
			n, length := len(m.sources[pair]), len(m.targets[pair])
			for j, row := range diagonal(n, length, m.tension) {
				for i := 1; i <= n; i++ {
					expected, words = expected+row[i]*offDiagonal(i, n, j+1, length), words+row[i]
				}
			}
		}
		if expected > found*words {
			low = m.tension
		} else {
			high = m.tension
		}
	}
}
