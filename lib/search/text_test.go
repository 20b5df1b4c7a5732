package search

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

func TestSplitSentences(t *testing.T) {
	// A bar marks each boundary.
	for _, marked := range []string{
		"Vajuta OK. |Kas see töötab? |Jah!",
		`He said "Go home." |She stayed in 2019. |Then she left.`,
		"पानी लाओ। |वह आया।", "ውሃ አምጣ። |መጣ።", "យកទឹក។ |គាត់មក។", "أين الماء؟ |هنا.", "پانی لاؤ۔ |وہ آیا۔",
		"下雨了。|我们走吧！|OK。", "你好吗?|很好。", "ᐃᒪᖅ ᓂᒡᓚᓱᒃᑐᖅ. |ᐊᓂᔪᖓ.", "სად არის? |აქ არის.",
		"Ta tuli 5. mail koju. |Sie kam am 3. Mai an.",
		"Dr. Tamm met Mrs. J. R. Saar and Prof. Kask. |It was John's. |They left.",
		"The U.S. Senate (e.g. Room 4) read No. 5 on Sept. 11 again.",
		"के. पी. शर्मा आए।",
		`"Why?" she asked.`,
		"Open https://example.org/a?Q=1 now. |Then wait.",
		"1. Wash the rice. |2. Boil it! 😀",
		"...",
	} {
		want := strings.Split(strings.ReplaceAll(marked, " |", "|"), "|")
		if got := splitSentences(strings.ReplaceAll(marked, "|", "")); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSplittingLosesNothing(t *testing.T) {
	random, units := rand.New(rand.NewPCG(1, 0)), strings.Split("Kala|maja|A|5|.|.|?|।|。|語|\"|)| | | |\u0301|\u200c|😀", "|")
	for range 5000 {
		line := "x"
		for range random.IntN(20) {
			line += units[random.IntN(len(units))]
		}
		parts := splitSentences(corpus.Clean(line))
		if slices.Contains(parts, "") || strings.ReplaceAll(strings.Join(parts, ""), " ", "") != strings.ReplaceAll(corpus.Clean(line), " ", "") {
			t.Fatalf("%q became %q", line, parts)
		}
	}
}

func TestJoinSentences(t *testing.T) {
	if got := joinSentences([]string{"", "Yes.", "", "好。", "走吧！"}); got != "Yes. 好。走吧！" {
		t.Errorf("got %q", got)
	}
}

func TestNumbersAndAddressesAreVerbatim(t *testing.T) {
	for _, line := range []string{"42", "−3,5 %", "€1 200", "12.05.2021", "+372 555-0100", "१२३", "(7)", "https://example.org/a?b=1#c",
		"https://example.org/wiki/猫", "WWW.example.org.", "<mari.tamm+x@example.org>", "http://localhost:8080"} {
		if !verbatim.MatchString(line) {
			t.Errorf("%q would be translated", line)
		}
	}
	for _, line := range []string{"5 kala", "5kg", "See https://example.org", "Tere.Head", "amig@s", "请写信给mari@example.org", "www.example.org是我们的网站", "?"} {
		if verbatim.MatchString(line) {
			t.Errorf("%q would be copied", line)
		}
	}
}

func TestWhatAModelReadsOfALine(t *testing.T) {
	vocab := wordpiece.Build([]string{"õun می\u200cروم"}, 60)
	long := strings.Repeat("õun ", MaxSource/2) + "õun।"
	for line, want := range map[string][]string{
		"\u200fo\u00ad\u0303un \u200b õu\x1bn": {"õun õun"},
		"\u202bمی\u200cروم\u202c":              {"می\u200cروم"},
		"Õun. Õun.":                            {"Õun. Õun."},
		long + " " + long:                      {long, long},
	} {
		if got := sentencesFor(vocab, line, false); !slices.Equal(got, want) {
			t.Errorf("%q is read as %q, want %q", line, got, want)
		}
	}
	if got := withoutControls("a\x1b[2J\tb\u200c"); got != "a[2J b\u200c" {
		t.Errorf("a translation is printed as %q", got)
	}
}

func TestTranslateText(t *testing.T) {
	vocab := wordpiece.Build([]string{"Kala maja. Kana\u200c kalad!"}, 60)
	c := transformer.Config{Vocab: vocab.Size(), Layers: 1, Width: 16, FeedForward: 32, Heads: 2}
	s := must(New(must(backend.Open()), transformer.Trained{Config: c, Vocab: vocab, Weights: c.Init(1)}, Options{Beam: 2, Alpha: 1, Extra: 2}))
	defer s.Close()
	plain := must(s.Translate(t.Context(), []string{"Kala maja.", "Kana!", "Kala maja. Kana!"}))
	joined := plain[0] + " " + plain[1]
	if plain[0] == plain[1] || plain[2] == joined {
		t.Fatalf("the model cannot tell the cases apart: %q", plain)
	}
	lines := []string{"\u200c", "Kala maja. Kana!", "\u200f3,14\x1b", "Ka\u00adna!", "", "mari@example.org"}
	for split, both := range map[bool]string{true: joined, false: plain[2]} {
		want := []string{"", both, "3,14", plain[1], "", "mari@example.org"}
		if got := Best(must(s.TranslateText(t.Context(), lines, split))); !slices.Equal(got, want) {
			t.Errorf("split %t: got %q, want %q", split, got, want)
		}
	}
}
