package wordpiece

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// frequentByDefinition counts every substring, as Tensor2Tensor does.
func frequentByDefinition(b *builder, minCount int) map[string]int {
	counts := map[string]int{}
	for start, weight := range b.weights {
		if weight == 0 {
			continue
		}
		pretoken, _, _ := strings.Cut(b.suffixes.text[start:], "_")
		rest := []rune(pretoken + "_")
		for n := 1; n <= min(len(rest), maxSubwordLength); n++ {
			counts[string(rest[:n])] += int(weight)
		}
	}
	for _, subword := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return len(b) - len(a) }) {
		if counts[subword] >= minCount {
			for end := range subword {
				if end > 0 {
					counts[subword[:end]] -= counts[subword]
				}
			}
		} else if utf8.RuneCountInString(subword) > 1 {
			delete(counts, subword)
		}
	}
	return counts
}

func TestSortedSuffixesCountLikeTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	for _, characters := range []string{"ab ", "aᐃᐄᓄõ  ", ".\x00\x00a", awkward} {
		lines := []string{strings.Repeat("ᐃᓄ", 110)}
		for range 100 {
			lines = append(lines, randomText(random, characters, 40))
		}
		b := newBuilder(countPretokens(lines))
		for _, minCount := range []int{1, 2, 5, 40} {
			subwords := b.letters
			for iteration := range 3 {
				b.segment(newTrie(subwords))
				got := b.suffixes.frequent(b.weights, minCount)
				if !maps.Equal(got, frequentByDefinition(b, minCount)) {
					t.Fatalf("characters %q, minimum %d, iteration %d: the counts differ", characters, minCount, iteration)
				}
				subwords = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(b.letters), maps.Keys(got)))))
			}
		}
	}
}

func TestUnreachableSizesGiveTheNearest(t *testing.T) {
	lines := []string{"kala kana maja"}
	letters := Build(lines, 1)
	if got := letters.Pieces("kala"); len(got) != 5 {
		t.Errorf("the smallest vocabulary gives %q, want single characters", got)
	}
	if got := Build(lines, 32000); got.Size() <= letters.Size() || got.Size() > 100 {
		t.Errorf("three words gave %d subwords, and their letters %d", got.Size(), letters.Size())
	}
}

// Quadratic work on this pretoken would take 10^10 steps an iteration, and never finish.
func TestTextWithoutSpaces(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 0))
	var text strings.Builder
	for text.Len() < 450_000 {
		text.WriteString(randomText(random, "日本語文字列", 100))
	}
	v := Build([]string{text.String()}, 500)
	if v.Size() < 450 || v.Size() > 550 || v.Decode(v.Encode(text.String())) != text.String() {
		t.Errorf("got %d subwords for 500, or the text changed", v.Size())
	}
}

func TestBalanced(t *testing.T) {
	parent := slices.Repeat(corpus.Corpus{{Source: "talo", Target: "house"}}, 1000)
	child := slices.Repeat(corpus.Corpus{{Source: "maja", Target: "home"}}, 10)
	samples := BalancedSample(1, parent, child)
	if len(samples) != 2 || !slices.Equal(samples[0], parent[:10]) || !slices.Equal(samples[1], child) {
		t.Errorf("samples = %q", samples)
	}
	want := Build(slices.Repeat([]string{"talo", "house", "maja", "home"}, 10), 40)
	if got := Balanced(40, 1, parent, child); got.Hash() != want.Hash() {
		t.Errorf("got %q, want %q", got.subwords, want.subwords)
	}
}
