package exercise

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

func TestSolutionsAreCorrect(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for i, view := range []experiment.View{
		BrevityPenalty(func(c, r int) float64 { return math.Exp(min(0, 1-float64(r)/float64(c))) }),
		LengthPenalty(func(n int, alpha float64) float64 { return math.Pow(float64(5+n)/6, alpha) }),
		BalancedSample(func(parent, child []string) (lines []string) {
			for _, text := range [][]string{parent, child} {
				for _, i := range random.Perm(len(text))[:min(len(parent), len(child))] {
					lines = append(lines, text[i])
				}
			}
			return lines
		}),
		Repeats(corpus.Repeats),
	} {
		if item, err := view.Render(nil); err != nil || item != report.Text("Correct.") {
			t.Errorf("solution %d: got %v, %v", i, item, err)
		}
	}
}

func TestLikelyMistakesAreExplained(t *testing.T) {
	for want, view := range map[string]experiment.View{
		"12 words against 10": BrevityPenalty(func(c, r int) float64 { return math.Exp(1 - float64(r)/float64(c)) }),
		"11 words against 14": BrevityPenalty(func(c, r int) float64 { return min(1, math.Exp(float64(1-r/c))) }),
		"20 tokens":           LengthPenalty(func(n int, alpha float64) float64 { return math.Pow(float64((5+n)/6), alpha) }),
		"at random": BalancedSample(func(parent, child []string) []string {
			n := min(len(parent), len(child))
			return slices.Concat(parent[:n], child[:n])
		}),
		"30 of each": BalancedSample(func(parent, child []string) []string { return slices.Concat(parent, child) }),
		"it panics":  BalancedSample(func(parent, child []string) []string { return parent[:2*len(parent)+len(child)] }),
		"very very":  Repeats(func(line string) bool { return len(slices.Compact(strings.Fields(line))) < len(strings.Fields(line)) }),
	} {
		if item, err := view.Render(nil); err != nil || !strings.HasPrefix(string(item.(report.Text)), "Not yet") || !strings.Contains(string(item.(report.Text)), want) {
			t.Errorf("got %v, %v; want %q", item, err, want)
		}
	}
}
