package search

import (
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/sentencepiece"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

func TestALinesListHasTheBestSumsOfItsParts(t *testing.T) {
	parts := [][]Scored{{{"a", -1}, {"b", -1.5}, {"c", -9}}, {{"x", -2}}, {{"y", -1}, {"z", -1.25}}}
	if got := combine(parts, 3, joinSentences); !slices.Equal(got, []Scored{{"a x y", -4}, {"a x z", -4.25}, {"b x y", -4.5}}) {
		t.Errorf("got %v", got)
	}
	if got := combine(nil, 3, joinSentences); !slices.Equal(got, []Scored{{}}) {
		t.Errorf("a blank line has %v", got)
	}
}

func TestEveryPartOfALineKeepsItsTag(t *testing.T) {
	pieces := sentencepiece.Empty()
	vocab := must(wordpiece.Marian([]string{"<pad>", "</s>", "<unk>", ">>fin<<"}, pieces, pieces)).Adapt(wordpiece.Source, []string{"One. Two!"}, 0)
	if got := sentencesFor(vocab, ">>fin<< One word. Two!", true); !slices.Equal(got, []string{">>fin<<One word.", ">>fin<<Two!"}) {
		t.Errorf("got %q", got)
	}
	parts := (&Searcher{vocab: vocab}).parts(">>fin<< " + strings.Repeat("One ", MaxSource))
	if len(parts) < 4 || slices.ContainsFunc(parts, func(ids []int32) bool { return vocab.Subword(ids[0]) != ">>fin<<" }) {
		t.Errorf("got %v", parts)
	}
}
