package score

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// The expected scores and tokens in this file come from sacreBLEU 2.6.0.
func TestTokenisersAndSeveralReferences(t *testing.T) {
	metrics := [5]Metric{BLEU(false), BLEU(false).WithTokeniser(TokeniserZh), BLEU(false).WithTokeniser(TokeniserChar), ChrF(), ChrFPlusPlus()}
	for name, test := range map[string]struct {
		hyps []string
		refs [][]string
		want [5]float64
	}{
		"Chinese": {
			[]string{"小狗在院子里追一只球。", "他花了3.5元买了“Go”手册…"},
			[][]string{{"小狗在花园里追一个球。", "他用3.5元买了一本“Go”手册。"}},
			[5]float64{0, 37.699757, 47.284385, 39.109671, 33.522575},
		},
		"Thai": {
			[]string{"แมวนอนบนโต๊ะ วันนี้", "ฝนตก"},
			[][]string{{"แมวนอนใต้โต๊ะวันนี้", "ฝนตกหนัก"}},
			[5]float64{0, 0, 63.875649, 57.987699, 49.703742},
		},
		"Japanese, two references": {
			[]string{"犬が庭で走っている。"},
			[][]string{{"犬は庭を走っている。"}, {"庭で犬が走る。"}},
			[5]float64{0, 35.930411, 63.894310, 46.957672, 40.249433},
		},
		"clipped by one reference, not their sum": {
			[]string{"the the the goat eats hay"},
			[][]string{{"the goat eats the hay"}, {"the old goat eats hay now"}},
			[5]float64{45.180100, 45.180100, 74.832938, 67.559070, 68.642377},
		},
		"the shorter of two lengths as close": {
			[]string{"a b c d e"},
			[][]string{{"a b c d e f"}, {"a b c d"}},
			[5]float64{100.000000, 100.000000, 100.000000, 91.367713, 92.485549},
		},
		"the closest length, not the shortest": {
			[]string{"a b c d e"},
			[][]string{{"a b"}, {"a b c d e f"}},
			[5]float64{81.873075, 81.873075, 81.873075, 75.371550, 78.101457},
		},
		"each line has its own best reference": {
			[]string{"we row the boat home", "rain fell all night long"},
			[][]string{{"we row the boat back", "it was wet"}, {"they sail away", "rain fell all night"}},
			[5]float64{66.874030, 66.874030, 75.627225, 82.470157, 83.140726},
		},
		"an empty line is a reference": {
			[]string{"a b c d e", "f g"},
			[][]string{{"a b c d e", "f g h i j k"}, {"a b c d e", ""}},
			[5]float64{100.000000, 100.000000, 100.000000, 52.649246, 56.200026},
		},
	} {
		for i, m := range metrics {
			s := m.Against(test.refs...)
			got, err := s.Corpus(test.hyps)
			if err != nil || !(math.Abs(got-test.want[i]) < 1e-6) {
				t.Errorf("%s, %s: got %.6f, %v; want %.6f", name, s.Signature(), got, err, test.want[i])
			}
			if estimates, err := s.Bootstrap(test.hyps); err != nil || estimates[0].Score != got {
				t.Errorf("%s, %s: the bootstrap gives %v, %v", name, s.Signature(), estimates, err)
			}
		}
	}
}

func TestTokeniseZh(t *testing.T) {
	for line, want := range map[string]string{
		"猫cat，3.5个":       "猫 cat ， 3.5 个",
		"a—b“c”€5":        "a — b “ c ” € 5",
		"𠀀𠀁かな":            "𠀀𠀁かな",
		"\t.5 &amp; 5.\t": ".5 & amp ; 5.",
	} {
		if got := strings.Join(tokeniseZh(line), " "); got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

func TestTokeniserFor(t *testing.T) {
	for want, lines := range map[Tokeniser][]string{
		Tokeniser13a:  {"", "12", "The sign 猫 means cat.", "고양이가 잔다.", "बिल्ली सोती है", "ᐃᓄᒃ ᓂᕆᔪᖅ"},
		TokeniserZh:   {"小狗在追球。", "請開啟 LibreOffice Calc", "这家商店的名字里有一个の字"},
		TokeniserChar: {"東京都知事選挙の結果", "แมวนอน", "ແມວນອນ", "ឆ្មាដេក", "ကြောင်အိပ်", "ཆུ་འཐུང་།"},
	} {
		for _, line := range lines {
			if got := TokeniserFor([]string{line}); got != want {
				t.Errorf("%q gets %s, want %s", line, got, want)
			}
		}
		if got, err := ParseTokeniser(want.String()); got != want || err != nil {
			t.Errorf("%s parses as %s, %v", want, got, err)
		}
	}
}

func TestOnlyBLEUHasATokeniser(t *testing.T) {
	if ChrF().WithTokeniser(TokeniserZh) != ChrF() || BLEU(true).WithTokeniser(Tokeniser13a) != BLEU(true) {
		t.Error("metrics that score alike are not equal")
	}
}

func TestReferencesMustLineUp(t *testing.T) {
	two := []string{"a", "b"}
	if _, err := ChrF().Against(two, two[:1]).Corpus(two); err == nil || !strings.Contains(err.Error(), "reference 2 has 1 lines") {
		t.Errorf("got %v", err)
	}
	if _, err := ChrF().Against().Bootstrap(two); err == nil {
		t.Error("no reference gave a score")
	}
}

func TestCaveatForTokenisedText(t *testing.T) {
	for _, test := range []struct {
		tokenised, plain int
		want             bool
	}{{100, 900, true}, {99, 900, false}, {3, 2, true}, {1, 4, false}} {
		hyps := slices.Concat(slices.Repeat([]string{"It is a goat ."}, test.tokenised), slices.Repeat([]string{"It is a goat."}, test.plain))
		if got := BLEU(false).Caveat(hyps); strings.Contains(got, "detokenise") != test.want || ChrF().Caveat(hyps) != "" {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
