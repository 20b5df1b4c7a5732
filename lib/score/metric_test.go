package score

import (
	"math"
	"strings"
	"testing"
)

func allMetrics() [4]Metric { return [4]Metric{BLEU(false), BLEU(true), ChrF(), ChrFPlusPlus()} }

func checkScores(t *testing.T, name string, hyps, refs []string, want [4]float64) {
	t.Helper()
	for i, m := range allMetrics() {
		if got, err := m.Corpus(hyps, refs); err != nil || !(math.Abs(got-want[i]) < 1e-6) {
			t.Errorf("%s, %s: got %.6f, %v; want %.6f", name, m.Signature(), got, err, want[i])
		}
	}
}

// The expected scores in this file come from sacreBLEU 2.6.0.
func TestCorpus(t *testing.T) {
	refs := []string{"The child model learns very fast.", "ta ostis 2,5 kg pirne", "Aitäh!"}
	checkScores(t, "with an empty line", []string{"The child model learns fast.", "Ta ostis 2,5 kg õunu", ""}, refs,
		[4]float64{35.40046724850435, 48.269994285542644, 65.58104600220537, 64.65770774094372})
	checkScores(t, "identical", refs, refs, [4]float64{100, 100, 100, 100})
	checkScores(t, "no translations", make([]string, 3), refs, [4]float64{})
	checkScores(t, "no references", refs, make([]string, 3), [4]float64{})
}

func TestEdgeCases(t *testing.T) {
	for name, test := range map[string]struct {
		hyp, ref string
		want     [4]float64
	}{
		"Python's white space": {"a\x1cb\x1fc\u00a0d\u2028e", "a b c d e", [4]float64{100, 100, 100, 100}},
		"zero-width space":     {"a\u200bb c d e f", "a b c d e f", [4]float64{54.751825, 54.751825, 58.917905, 61.002651}},
		"byte order mark":      {"\ufeffa b c d e", "a b c d e", [4]float64{66.87403, 66.87403, 92.447917, 88.536973}},
		"İ is not i":           {"İki a b c d", "iki a b c d", [4]float64{66.87403, 66.87403, 73.452381, 74.464286}},
		"İ keeps its dot":      {"İki a b c d", "i\u0307ki a b c d", [4]float64{66.87403, 100, 61.767338, 65.790262}},
		"final sigma":          {"ΟΔΟΣ ΑΣ.Α Σ b c", "οδος ασ.α σ b c", [4]float64{14.535768, 100, 6.212121, 12.784091}},
		"no normalisation":     {"o\u0303un a b c d", "õun a b c d", [4]float64{66.87403, 66.87403, 70.135358, 72.088194}},
		"attached marks":       {"(tere) ,a b, ! c", "( tere ) , a b , ! c", [4]float64{100, 100, 100, 94.597275}},
		"final line break":     {"a b c d e-\n", "a b c d e-", [4]float64{100, 100, 100, 100}},
		"short reference":      {"tere maailm", "tere", [4]float64{0, 0, 66.209406, 70.674669}},
		"no four tokens":       {"a b", "a b", [4]float64{0, 0, 100, 100}},
	} {
		checkScores(t, name, []string{test.hyp}, []string{test.ref}, test.want)
	}
}

func TestSentence(t *testing.T) {
	for _, test := range []struct {
		metric   Metric
		hyp, ref string
		want     float64
	}{
		{BLEU(false), "a b c d e", "a b x d e", 30.213754},
		{BLEU(false), "a b", "a b", 100},
		{BLEU(false), "tere maailm", "tere", 50},
		{BLEU(false), "", "tere", 0},
		{ChrF(), "tere maailm", "tere", 66.209406},
	} {
		if got := test.metric.Sentence(test.hyp, test.ref); !(math.Abs(got-test.want) < 1e-6) {
			t.Errorf("%s of %q against %q = %f, want %f", test.metric.Name(), test.hyp, test.ref, got, test.want)
		}
	}
}

func TestTokenise13a(t *testing.T) {
	for line, want := range map[string]string{
		"It's 3.14, or 1,000.":   "It's 3.14 , or 1,000 .",
		"1990-95 e-mail":         "1990 - 95 e-mail",
		"a..1":                   "a . .1",
		"a...1":                  "a . . . 1",
		".5 &amp;lt; &amp;quot;": ". 5 < & quot ;",
		"„Tere“, ütles ta…":      "„Tere“ , ütles ta…",
		"a<skipped>b-\nc\nd":     "abc d",
	} {
		if got := strings.Join(tokenise13a(line), " "); got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

func TestMisalignedInput(t *testing.T) {
	if _, err := ChrF().Corpus([]string{"a"}, []string{"a", "b"}); err == nil || !strings.Contains(err.Error(), "1 translations for 2 references") {
		t.Errorf("unequal lengths: %v", err)
	}
	if _, err := ChrF().Corpus(nil, nil); err == nil {
		t.Error("no lines were given a score")
	}
}

func TestCaveat(t *testing.T) {
	short := []string{"a b", "c d e"}
	if BLEU(false).Caveat(short) == "" || ChrF().Caveat(short) != "" || BLEU(false).Caveat([]string{"a b", "c d e."}) != "" {
		t.Error("want a caveat only for BLEU with no line of four tokens")
	}
}

func TestSignature(t *testing.T) {
	for i, want := range []string{
		"BLEU|nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp",
		"BLEU|nrefs:1|case:lc|eff:no|tok:13a|smooth:exp",
		"chrF2|nrefs:1|case:mixed|eff:yes|nc:6|nw:0|space:no",
		"chrF2++|nrefs:1|case:mixed|eff:yes|nc:6|nw:2|space:no",
	} {
		if got := allMetrics()[i].Signature(); got != want+"|version:"+version {
			t.Errorf("got %s, want %s and the version", got, want)
		}
	}
}
