package chimera

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
)

const (
	// MaxPhrase is the most words on either side of a phrase pair.
	MaxPhrase = 7
	// keptPerPhrase is how many translations of a phrase a table keeps. The decoder looks at fewer.
	keptPerPhrase = 50
)

// A Table gives the translations of source phrases, the most frequent first. A phrase is tokens with spaces between them.
type Table map[string][]Entry

// An Entry is one translation of a phrase.
type Entry struct {
	Target string
	// Scores are p(source|target), its estimate word by word, p(target|source), and its estimate word by word.
	Scores [4]float64
}

// A span is the words from one position up to, but not including, another.
type span struct{ from, to int }

// phrasePairs yields the spans that have a link between them and none that leaves either (Och and Ney 2004).
func (a Aligned) phrasePairs() iter.Seq2[span, span] {
	return func(yield func(source, target span) bool) {
		linksOf := make([]int, len(a.Target)) // how many each target word has
		for _, l := range a.Links {
			linksOf[l.Target]++
		}
		for from := range a.Source {
			core, inside := span{len(a.Target), 0}, 0 // the target words that the source span reaches, and its links
			for to := from + 1; to <= min(from+MaxPhrase, len(a.Source)); to++ {
				for _, l := range a.Links {
					if l.Source == to-1 {
						core, inside = span{min(core.from, l.Target), max(core.to, l.Target+1)}, inside+1
					}
				}
				if inside == 0 || sum(linksOf[core.from:core.to]) > inside {
					continue
				}
				// Words with no link may be added at either edge.
				for start := core.from; start >= 0 && (start == core.from || linksOf[start] == 0); start-- {
					for end := core.to; end <= min(start+MaxPhrase, len(a.Target)) && (end == core.to || linksOf[end-1] == 0); end++ {
						if !yield(span{from, to}, span{start, end}) {
							return
						}
					}
				}
			}
		}
	}
}

func sum(values []int) (total int) {
	for _, x := range values {
		total += x
	}
	return total
}

// phrases returns a function that gives the text of a span, and allocates nothing.
func phrases(words []string) func(span) string {
	text, starts := strings.Join(words, " "), []int{0}
	for i, word := range words {
		starts = append(starts, starts[i]+len(word)+1)
	}
	return func(s span) string { return text[starts[s.from] : starts[s.to]-1] }
}

// Extract makes a table of the phrases that occur in inputs, which are the sentences to be translated.
// Leaving out the rest changes no score, and is what keeps a table small.
func Extract(pairs []Aligned, inputs [][]string) Table {
	type seen struct{ count, wordwiseSource, wordwiseTarget float64 }
	found := map[string]map[string]seen{} // by source and target
	for _, words := range inputs {
		phrase := phrases(words)
		for from := range words {
			for to := from + 1; to <= min(from+MaxPhrase, len(words)); to++ {
				found[phrase(span{from, to})] = map[string]seen{}
			}
		}
	}
	forward, backward := newLexicon(pairs, false), newLexicon(pairs, true)
	targetCounts := map[string]float64{}
	for _, a := range pairs {
		source, target := phrases(a.Source), phrases(a.Target)
		ofSource, ofTarget := backward.explain(a), forward.explain(a)
		for s, t := range a.phrasePairs() {
			if targets, wanted := found[source(s)]; wanted {
				old := targets[target(t)] // of a pair's several alignments, the likeliest counts
				targets[target(t)] = seen{old.count + 1, max(old.wordwiseSource, product(ofSource, s)), max(old.wordwiseTarget, product(ofTarget, t))}
				targetCounts[target(t)] = 0
			}
		}
	}
	for _, a := range pairs { // a target's count takes in the sources that are not wanted too
		target := phrases(a.Target)
		for _, t := range a.phrasePairs() {
			if n, wanted := targetCounts[target(t)]; wanted {
				targetCounts[target(t)] = n + 1
			}
		}
	}

	table := Table{}
	for source, targets := range found {
		total := 0.0
		for _, s := range targets {
			total += s.count
		}
		var entries []Entry
		for target, s := range targets {
			entries = append(entries, Entry{target, [4]float64{s.count / targetCounts[target], s.wordwiseSource, s.count / total, s.wordwiseTarget}})
		}
		slices.SortFunc(entries, func(a, b Entry) int {
			return cmp.Or(cmp.Compare(b.Scores[2], a.Scores[2]), cmp.Compare(b.Scores[3], a.Scores[3]), cmp.Compare(a.Target, b.Target))
		})
		if entries != nil {
			table[source] = slices.Clone(entries[:min(len(entries), keptPerPhrase)])
		}
	}
	return table
}

func product(values []float64, s span) float64 {
	p := 1.0
	for _, x := range values[s.from:s.to] {
		p *= x
	}
	return max(p, math.SmallestNonzeroFloat32)
}

// A lexicon counts the links between words in one direction. A word with no link is linked to "".
type lexicon struct {
	reversed bool
	links    map[[2]string]float64 // by the given word and its translation
	totals   map[string]float64    // by the given word
}

func newLexicon(pairs []Aligned, reversed bool) lexicon {
	l := lexicon{reversed, map[[2]string]float64{}, map[string]float64{}}
	for _, a := range pairs {
		l.eachLink(a, func(_ int, given, word string) {
			l.links[[2]string{given, word}]++
			l.totals[given]++
		})
	}
	return l
}

// eachLink visits the links of a pair with the position of the word that each explains.
func (l lexicon) eachLink(a Aligned, visit func(position int, given, word string)) {
	given, words := a.Source, a.Target
	if l.reversed {
		given, words = words, given
	}
	linked := make([]bool, len(words))
	for _, link := range a.Links {
		if l.reversed {
			link = Link{link.Target, link.Source}
		}
		linked[link.Target] = true
		visit(link.Target, given[link.Source], words[link.Target])
	}
	for position, word := range words {
		if !linked[position] {
			visit(position, "", word)
		}
	}
}

// explain returns each word's mean probability given the words that it is linked to (Koehn et al. 2003).
func (l lexicon) explain(a Aligned) []float64 {
	size := max(len(a.Source), len(a.Target))
	means, links := make([]float64, size), make([]float64, size)
	l.eachLink(a, func(position int, given, word string) {
		links[position]++
		means[position] += (l.links[[2]string{given, word}]/l.totals[given] - means[position]) / links[position]
	})
	return means
}
