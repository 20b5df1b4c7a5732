package evaluate

import (
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/inspect"
)

// SideOf picks the side of c's pairs that is in the given language.
func SideOf(c experiment.Corpus, language string) func(corpus.Pair) string {
	if c.Source == language {
		return corpus.SourceOf
	}
	return corpus.TargetOf
}

// Side streams that side of one part.
func Side(lab *experiment.Lab, c experiment.Corpus, part experiment.Part, language string) corpus.Stream[string] {
	return corpus.Map(lab.Stream(c, part), SideOf(c, language))
}

// A Size counts some text.
type Size struct{ Lines, Words int }

// Add counts a line.
func (s *Size) Add(line string) { s.Lines, s.Words = s.Lines+1, s.Words+corpus.CountWords(line) }

// Sizes counts the English side of the training pairs and the other.
func Sizes(lab *experiment.Lab, c experiment.Corpus) (english, other Size, err error) {
	englishOf, otherOf := SideOf(c, "en"), SideOf(c, c.Language())
	err = lab.Stream(c, experiment.Train).Each(func(p corpus.Pair) {
		english.Add(englishOf(p))
		other.Add(otherOf(p))
	})
	return english, other, err
}

// WithinLength counts the English side of all the training pairs, and of those with from least to most words on both sides.
func WithinLength(lab *experiment.Lab, c experiment.Corpus, least, most int) (all, kept Size, err error) {
	englishOf := SideOf(c, "en")
	err = lab.Stream(c, experiment.Train).Each(func(p corpus.Pair) {
		if all.Add(englishOf(p)); corpus.HasWords(p.Source, least, most) && corpus.HasWords(p.Target, least, most) {
			kept.Add(englishOf(p))
		}
	})
	return all, kept, err
}

// Covered counts the lines of own that other has too, whatever their case, punctuation and spacing.
func Covered(own, other corpus.Stream[string]) (n int, _ error) {
	times := map[string]int{}
	if err := own.Each(func(line string) { times[corpus.Normalise(line)]++ }); err != nil {
		return 0, err
	}
	delete(times, "")
	err := other.Each(func(line string) {
		line = corpus.Normalise(line)
		n += times[line]
		delete(times, line)
	})
	return n, err
}

// Leaks finds the rows that share a sentence with a dev or test set.
func Leaks(rows, set corpus.Stream[corpus.Row]) (found inspect.Finding, _ error) {
	pairs, err := corpus.Map(set, func(row corpus.Row) corpus.Pair { return row.Pair }).Collect()
	if err != nil {
		return found, err
	}
	held := corpus.NewHeldOut(pairs)
	err = rows.Keep(func(row corpus.Row) bool { return held.Shares(row.Pair) }).Each(func(row corpus.Row) {
		if found.Count++; found.Count <= 3 {
			found.Lines = append(found.Lines, row.Line)
		}
	})
	return found, err
}

// Drops counts the pairs that each filter drops, then those that any does, and last all the pairs.
func Drops(pairs corpus.Stream[corpus.Pair], filters []experiment.Filter) ([]int, error) {
	counts := make([]int, len(filters)+2)
	return counts, pairs.Each(func(p corpus.Pair) {
		dropped := 0
		for i, f := range filters {
			if f.Drops(p) {
				counts[i], dropped = counts[i]+1, 1
			}
		}
		counts[len(filters)] += dropped
		counts[len(filters)+1]++
	})
}
