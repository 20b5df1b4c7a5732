package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func TestCheck(t *testing.T) {
	et := toy(t, "et")
	text := slices.Concat(et.Train, et.Train[:2], et.Test[:3], corpus.Corpus{{Source: "", Target: "lost"}, {Source: "Copy", Target: "copy"}})
	got := succeed(t, "", "check", pairFiles(t, text), "--test", file(t, tsv(et.Test)))
	for _, want := range []string{`Pairs +│ 407`, `Empty on either side +│ 1 +│ line 406`, `Duplicates +│ 2 +│ line 401, 402`,
		`Untranslated +│ 1 +│ line 407`, `Latin 100%`, `the sides match`, `the test set +│ 3 +│ line 403, 404, 405`} {
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	if _, log, status := heirloom(t, "", "check", pairFiles(t, corpus.Zip(et.Train.Sources()[2:], et.Train.Targets()))); status != 1 || !strings.Contains(log, "2 further down") {
		t.Errorf("status %d: %s", status, log)
	}
}

// longText has sentences of very different lengths, as real text does.
func longText(t *testing.T, n int) (c corpus.Corpus) {
	pairs, r := toy(t, "fi").Train, rand.New(rand.NewPCG(1, 1))
	for i := range n {
		parts := pairs.Sample(1+r.IntN(5), uint64(i))
		c = append(c, corpus.Pair{Source: strings.Join(parts.Sources(), " "), Target: strings.Join(parts.Targets(), " ")})
	}
	return c
}

// shifted moves the targets up by some lines, from one line on.
func shifted(c corpus.Corpus, from, by int) corpus.Corpus {
	targets := c.Targets()
	return corpus.Zip(c.Sources(), slices.Concat(targets[:from], targets[from+by:], targets[from:from+by]))
}

func TestCheckFindsShifts(t *testing.T) {
	c := longText(t, 3000)
	for _, by := range []int{1, 12, 500} {
		refused(t, []string{"check", pairFiles(t, shifted(c, 1650, by))}, "is misaligned", fmt.Sprintf("lies %d further up", by))
	}
	sorted := slices.SortedStableFunc(slices.Values(c[:300]), func(a, b corpus.Pair) int { return len(a.Source) - len(b.Source) })
	succeed(t, "", "check", pairFiles(t, sorted))
	refused(t, []string{"check", pairFiles(t, shifted(sorted, 0, 1))}, "lies 1 further up")
}

func TestCheckPassesGoodCorporaWithFaultyLines(t *testing.T) {
	gaps := longText(t, 200)
	for i := range gaps {
		if i == 10 || i == 14 || i >= 100 && i%10 < 6 {
			gaps[i].Target = ""
		}
	}
	hasRows(t, succeed(t, "", "check", file(t, tsv(gaps))), "Empty on either side | 62", "Alignment | the sides match")
	hasRows(t, succeed(t, "Kass magab.\t\"The cat\nsleeps.\"\n\"Koer\thaugub.\"\tThe dog barks.\nHiir sööb.\tThe mouse eats.\n", "check", "-"), "Pairs | 3", "Empty on either side | 0")
	hasRows(t, succeed(t, "می\u200cروم\tI go.\n\u200b\tNothing.\nهیچ\t\u200f\u00ad\n", "check", "-"), "Empty on either side | 2", "A source | می\u200cروم")
	hasRows(t, succeed(t, "", "check", file(t, sgml([]string{"Kass magab."}))+","+file(t, sgml([]string{"The cat sleeps."}))), "Pairs | 1", "A source | Kass magab.")
}

func TestCheckCountsWhatEachTestSetShares(t *testing.T) {
	et := toy(t, "et")
	got := succeed(t, "", "check", pairFiles(t, et.Train), "--test", pairFiles(t, slices.Concat(et.Test, et.Train[:2])), "--test", pairFiles(t, et.Dev))
	hasRows(t, got, "Share a sentence with test set 1 | 2", "Share a sentence with test set 2 | 0")
}
