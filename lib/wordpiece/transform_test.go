package wordpiece

import (
	"slices"
	"strings"
	"testing"
)

func TestATransformedVocabularyKeepsSharedSubwordsAtTheirIDs(t *testing.T) {
	parent := Build([]string{strings.Repeat("the house talo kissa koira järvi metsä pöytä hyvä ", 9)}, 60)
	for _, text := range []string{"the house maja õun", "the house ᐃᒡᓗ ᕿᒻᒥᖅ ᑕᓯᖅ ᓄᓇ aa ab ac ad ae af ag ah ai aj ak al am an"} {
		child := Build([]string{strings.Repeat(text+" ", 9)}, 200)
		got, err := Transform(parent, child)
		if err != nil {
			if child.Size() <= parent.Size() || !strings.Contains(err.Error(), "larger vocabulary") {
				t.Error(err)
			}
			continue
		}
		if got.Size() != parent.Size() || len(slices.Compact(slices.Sorted(slices.Values(got.subwords)))) != got.Size() {
			t.Fatalf("got %q", got.subwords)
		}
		for id, subword := range got.subwords {
			if was := slices.Index(parent.subwords, subword); was >= 0 && was != id {
				t.Errorf("%q has moved from %d to %d", subword, was, id)
			}
		}
		if subwords := got.Pieces(text); !slices.Equal(subwords, child.Pieces(text)) || got.Decode(got.Encode("ж "+text)) != "ж "+text {
			t.Errorf("%q is cut into %q", text, subwords)
		}
	}
}

func TestALargerChildLosesItsRarestSubwordsButNoLetter(t *testing.T) {
	text := strings.Repeat("ab ", 30) + strings.Repeat("ba bb aa aab abb ", 3) + "a"
	parent, child := Build([]string{strings.Repeat("xy yx ", 9)}, 200), Build([]string{text}, 200)
	got, err := Transform(parent, child)
	if err != nil || child.Size() <= parent.Size() || got.Size() != parent.Size() || len(got.Encode("ab")) != 1 || strings.Contains(strings.Join(got.Pieces(text), ""), `\`) {
		t.Errorf("%d subwords into %d: got %v, %v", child.Size(), parent.Size(), got, err)
	}
}
