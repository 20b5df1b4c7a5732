package evaluate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/score"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// Languages lists those of a vocabulary: the child's, the parent's, and then the other side, which is mostly English.
func Languages(v experiment.Vocab) (all []string) {
	for _, language := range []string{v.Child.Language(), v.Parent.Language(), v.Child.Source, v.Child.Target, v.Parent.Source, v.Parent.Target} {
		if language != "" && !slices.Contains(all, language) {
			all = append(all, language)
		}
	}
	return all
}

// LinesIn streams one part of a vocabulary's corpora in a language. English is the child's.
func LinesIn(lab *experiment.Lab, v experiment.Vocab, language string, part experiment.Part) corpus.Stream[string] {
	for _, c := range slices.Backward(v.Corpora()) {
		if language == c.Source || language == c.Target {
			return Side(lab, c, part, language)
		}
	}
	return func(func(string) error) error { return fmt.Errorf("the %s has no text in %q", v, language) }
}

// TokensPerWord measures how finely a vocabulary cuts a language's dev set.
type TokensPerWord struct {
	Vocab    experiment.Vocab
	Language string
}

// Needs returns the vocabulary.
func (t TokensPerWord) Needs(*experiment.Lab) []experiment.Stage { return []experiment.Stage{t.Vocab} }

func (t TokensPerWord) measure(lab *experiment.Lab, _ score.Metric, _ int) (Score, error) {
	vocab, err := lab.Wordpieces(t.Vocab)
	if err != nil {
		return Score{}, err
	}
	ratio, err := t.With(lab, vocab)
	return Score{Sampled: ratio, ChrF: math.NaN()}, err
}

// With measures the same dev set with any subwords, such as a student's.
func (t TokensPerWord) With(lab *experiment.Lab, vocab *wordpiece.Vocab) (score.Sampled, error) {
	lines, err := LinesIn(lab, t.Vocab, t.Language, experiment.Dev).Collect()
	if err != nil {
		return score.Sampled{}, err
	}
	tokens, words := make([]int, len(lines)), make([]int, len(lines))
	for i, line := range lines {
		tokens[i], words[i] = len(vocab.Encode(line)), corpus.CountWords(line)
	}
	return score.Ratio(tokens, words), nil
}

// Usage counts a vocabulary's subwords by the set of languages that use them, which has a bit for each.
// A language uses a subword that makes up at least 1 in 20,000 of its training tokens.
func Usage(lab *experiment.Lab, v experiment.Vocab, languages []string) (subwords []int, total int, _ error) {
	vocab, err := lab.Wordpieces(v)
	if err != nil {
		return nil, 0, err
	}
	users := make([]int, vocab.Size())
	for bit, language := range languages {
		counts, tokens := make([]int, vocab.Size()), 0
		err = cmp.Or(err, LinesIn(lab, v, language, experiment.Train).Each(func(line string) {
			for _, id := range vocab.Encode(line) {
				counts[id], tokens = counts[id]+1, tokens+1
			}
		}))
		for id, n := range counts {
			if n*20_000 >= tokens {
				users[id] |= 1 << bit
			}
		}
	}
	subwords = make([]int, 1<<len(languages))
	for _, set := range users {
		subwords[set]++
	}
	return subwords, vocab.Size(), err
}
