package exercise

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/probe"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// Wordpieces checks the subwords that were learnt from a text of words, with no punctuation. Single letters are not compared,
// since a vocabulary has them all.
func Wordpieces(text string, minCount int, subwords map[string]bool) experiment.View {
	return agreement{func() string {
		vocab, want := wordpiece.BuildWithMinCount(strings.Fields(text), minCount), map[string]bool{}
		for id := int32(wordpiece.EOS + 1); int(id) < vocab.Size(); id++ {
			subword := vocab.Subword(id)
			if want[subword] = true; utf8.RuneCountInString(subword) > 1 && !subwords[subword] {
				return fmt.Sprintf("it lacks the subword %q", subword)
			}
		}
		for subword, kept := range subwords {
			if kept && !want[subword] {
				return fmt.Sprintf("it should not have the subword %q", subword)
			}
		}
		return ""
	}, "vocabulary"}
}

// BeamSearch checks a search with no length penalty, which returns its beam after each step, the likeliest first.
func BeamSearch(f func(next probe.Next, size, limit int) [][]search.Hypothesis) experiment.View {
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	return agreement{func() string {
		const extra = 3
		model, source := tiny(), transformer.Sentence{8, wordpiece.EOS} // for which greedy search misses the best translation

		// Small embeddings give EOS a chance, so that the best translation has an end.
		for i := range model.Weights[0] {
			model.Weights[0][i] /= 4
		}
		b, err := backend.New("go")
		must(err)
		for _, size := range []int{1, search.MaxBeam} { // between these, searches may rightly differ in which finished hypotheses they keep
			searcher, err := search.New(b, model, search.Options{Beam: size, Extra: extra})
			must(err)
			found, err := searcher.Search(context.Background(), []transformer.Sentence{source})
			searcher.Close()
			must(err)
			steps := f(probe.NextOf(model, source, must), size, len(source)+extra)
			if got := steps[len(steps)-1][0].IDs; !slices.Equal(got, found[0].IDs) {
				return fmt.Sprintf("with a beam of %d it finds the ids %v, and should find %v", size, got, found[0].IDs)
			}
		}
		return ""
	}, "search"}
}
