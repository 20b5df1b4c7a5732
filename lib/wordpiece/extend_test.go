package wordpiece

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestExtendKeepsTheParentsIDsAndSpellsTheRest(t *testing.T) {
	parent := Build(slices.Repeat([]string{"kala ui meressä", "talo on suuri"}, 20), 100)
	child := Build(slices.Repeat([]string{"kalamees ujub", "ᐃᖃᓗᒃ õues"}, 20), 100)
	both := Extend(parent, child)
	if !slices.Equal(both.subwords[:parent.Size()], parent.subwords) || len(both.Encode("kalamees ᐃᖃᓗᒃ talo")) != 3 {
		t.Errorf("got %q", both.subwords)
	}
	for _, word := range []string{"kalamees", "ᐃᖃᓗᒃ", "õues"} {
		if got := parent.Spell(both, both.Encode(word)[0]); !slices.Equal(got, parent.Encode(word)) {
			t.Errorf("%s is spelt %v", word, got)
		}
	}
}

func TestSubwordDropoutKeepsTheTextAndCutsItFiner(t *testing.T) {
	const line = "kalamees ujub õues, ᐃᖃᓗᒃ_ui"
	v, random := Build(slices.Repeat([]string{line, "kala mees"}, 20), 100), rand.New(rand.NewPCG(1, 1))
	ids, split := append(v.Encode(line), EOS), 0
	for range 1000 {
		again := v.Resegment(ids, 0.1, random)
		if v.Decode(again) != line || again[len(again)-1] != EOS {
			t.Fatalf("got %q", v.Decode(again))
		}
		if !strings.HasPrefix(v.Subword(again[0]), "kalamees") || again[0] != ids[0] {
			split++
		}
	}
	if split < 70 || split > 130 || !slices.Equal(v.Resegment(ids, 0, random), ids) {
		t.Errorf("the first word was split %d times in 1000, or is without dropout", split)
	}
}
