package wordpiece

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func often(line string) []string { return slices.Repeat([]string{line}, 10) }

func marianParent() *Vocab {
	return EmptyMarian().Adapt(Source, often("kala mies talossa"), 50).Adapt(Target, often("the fish man"), 50)
}

func TestAMarianVocabularyCutsEachSideItsOwnWayAndSurvivesItsFile(t *testing.T) {
	var file bytes.Buffer
	if err := marianParent().Write(&file); err != nil {
		t.Fatal(err)
	}
	v, err := Read(bytes.NewReader(file.Bytes()))
	if err != nil || v.Hash() != marianParent().Hash() {
		t.Fatalf("another vocabulary was read: %v", err)
	}
	if source, target := v.Encode("fish"), v.EncodeAs(Target, "fish"); len(source) < 2 || len(target) != 1 || v.Decode(target) != "fish" {
		t.Errorf("as a source it is %v, and as a target %v", source, target)
	}
	if ids := v.Encode("</s><pad>"); slices.Min(ids) < reserved {
		t.Errorf("text gave a reserved id: %v", ids)
	}
	if _, err := Read(bytes.NewReader(file.Bytes()[:file.Len()/2])); err == nil {
		t.Error("half a file was read")
	}
}

func TestAChildsSubwordsAreSpeltByItsParent(t *testing.T) {
	parent := marianParent()
	child := parent.Adapt(Source, often("kalaa"), 50).Adapt(Target, often("ᐃ ᖃ"), 0)
	used := slices.Concat(child.Encode("kalaa"), child.EncodeAs(Target, "the fish"))
	child = child.Keep(func(id int32) bool { return slices.Contains(used, id) })

	spell := func(side Side, text string) []int32 {
		ids := child.EncodeAs(side, text)
		return parent.Spell(child, ids[len(ids)-1])
	}
	if got := spell(Source, "kalaa"); !slices.Equal(got, parent.Encode("kalaa")) || len(got) != 2 {
		t.Errorf("a new subword is spelt %v", got)
	}
	if got := spell(Target, "fish"); !slices.Equal(got, parent.EncodeAs(Target, "fish")) {
		t.Errorf("a subword whose id has moved is spelt %v", got)
	}
	if a, b := spell(Target, "ᐃ"), spell(Target, "ᖃ"); slices.Equal(a, b) || slices.Contains(slices.Concat(a, b), parent.marian.unknown) {
		t.Errorf("two new characters are spelt %v and %v", a, b)
	}
	if got := child.Pieces("talossa"); strings.Join(got, " ") != "▁ t a l o s s a" {
		t.Errorf("a dropped word is cut into %q", got)
	}
}

func TestMariansSubwordDropoutKeepsTheText(t *testing.T) {
	v := marianParent().Adapt(Source, often("kalaa"), 50)
	ids := append(v.Encode("kalaa mies kalaa"), EOS)
	if again := v.Resegment(ids, 0.9, rand.New(rand.NewPCG(1, 0))); len(again) <= len(ids) || v.Decode(again) != v.Decode(ids) || again[len(again)-1] != EOS {
		t.Errorf("%v became %v", ids, again)
	}
}
