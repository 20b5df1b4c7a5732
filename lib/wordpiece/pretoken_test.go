package wordpiece

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func buildBy(rule Rule, lines []string, size int) *Vocab {
	counts := Counts{}
	for _, line := range lines {
		counts.add(line, rule)
	}
	return counts.build(size, rule)
}

func TestAMarkStaysWithItsLetter(t *testing.T) {
	for _, test := range []struct{ text, kept, cut string }{
		{"पानी लाओ।", "पानी|लाओ|।", "प|ा|न|ी |ल|ा|ओ|।"},
		{"ཆུ་འཐུང་།", "ཆུ་འཐུང་|།", "ཆ|ུ་|འཐ|ུ|ང|་།"},
		{"ទឹក", "ទឹក", "ទ|ឹ|ក"},
		{"o\u0323mo\u0323 mi", "o\u0323mo\u0323|mi", "o|\u0323|mo|\u0323 |mi"},
		{"می\u200cروم", "می\u200cروم", "می|\u200c|روم"},
		{"\u0301a \u0301b!\ufe0f", "\u0301|a| \u0301|b|!\ufe0f", "\u0301|a| \u0301|b|!\ufe0f"}, // with no letter to stay with
	} {
		for rule, want := range map[Rule]string{KeepMarks: test.kept, Tensor2Tensor: test.cut} {
			if got := strings.Join(slices.Collect(rule.pretokens(test.text)), "|"); got != want {
				t.Errorf("%s cuts %q into %q, want %q", rule, test.text, got, want)
			}
		}
	}
}

func TestTheRulesAgreeOnTextWithoutMarks(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 0))
	for range 1000 {
		text := randomText(random, "aõ語1  _.\u200b😀", 20)
		if !slices.Equal(slices.Collect(KeepMarks.pretokens(text)), slices.Collect(Tensor2Tensor.pretokens(text))) {
			t.Fatalf("they differ on %q", text)
		}
	}
}

func TestAVocabularyKeepsItsRule(t *testing.T) {
	const word = "पानी"
	lines := slices.Repeat([]string{word, "water"}, 9)
	kept, cut := buildBy(KeepMarks, lines, 100), Build(lines, 100)
	if a, b := len(kept.Encode(word)), len(cut.Encode(word)); a != 1 || b != 4 {
		t.Errorf("the word has %d tokens with its marks and %d without, want 1 and 4", a, b)
	}
	if first, _, _ := strings.Cut(string(kept.file()), "\n"); first != "heirloom vocabulary format 2 keep-marks" {
		t.Errorf("the file starts with %q", first)
	}
	if !strings.HasPrefix(string(cut.file()), "'<pad>_'\n") || newVocab(cut.subwords, KeepMarks).Hash() == cut.Hash() {
		t.Error("want no header for Tensor2Tensor's rule, and a hash that follows the rule")
	}
	for _, parent := range []*Vocab{awkwardVocab(Tensor2Tensor), awkwardVocab(KeepMarks)} {
		for _, child := range []*Vocab{kept, cut} {
			if got := Extend(parent, child); got.Rule() != child.Rule() || !slices.Equal(got.Pieces(word), child.Pieces(word)) {
				t.Errorf("a %s child of a %s parent lost its rule", child.Rule(), parent.Rule())
			}
		}
	}
}
