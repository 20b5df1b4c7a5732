package inspect

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func TestAnyShiftIsFoundInAnyOrder(t *testing.T) {
	c := parallel(northern, western, 2400, 1)
	for order, c := range map[string]corpus.Corpus{"unsorted": c, "by source": sortedBy(c, sourceLength), "by both": sortedBy(c, totalLength)} {
		if a := alignmentOf(c); a.Shifted > 0 || a.String() != "the sides match" {
			t.Errorf("%s: aligned text gives %v, %v", order, a, a.Shifts)
		}
		for _, want := range []Shift{{0, 800, 1}, {800, 1600, -1}, {1320, 2400, 12}, {800, 1600, -12}, {800, 1600, 500}, {0, 2400, -900}} {
			a := alignmentOf(shift(c, want.From, want.To, want.By))
			if !a.Misaligned() || a.Shifts[0].By != want.By || a.Shifts[0].From < want.From-200 || a.Shifts[0].To > want.To+200 {
				t.Errorf("%s: %v was found as %v", order, want, a.Shifts)
			}
		}
	}
}

func TestShiftsInACorpusThatIsSampled(t *testing.T) {
	c := parallel(northern, western, 36_000, 2)
	if a := alignmentOf(shift(c, 10_000, 36_000, 7000)); !a.Misaligned() || a.Shifts[0].By != 7000 {
		t.Errorf("a shift of 7000 was found as %v", a.Shifts)
	}
	a := alignmentOf(shift(sortedBy(c, sourceLength), 24_000, 36_000, 12))
	if a.Shifted < 0.25 || a.Aligned < 0.6 || a.Shifts[0].By != 12 {
		t.Errorf("a shift of the last third of sorted text was found as %v, %v", a, a.Shifts)
	}
}

func TestGapsTakeNoPart(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 2))
		c := parallel(northern, syllabic, 40+r.IntN(400), seed)
		for range r.IntN(len(c) / 4) {
			side := r.IntN(2)
			for i := r.IntN(len(c)); i < len(c) && r.IntN(3) > 0; i++ {
				*[]*string{&c[i].Source, &c[i].Target}[side] = ""
			}
		}
		if a := alignmentOf(c); a.Shifted > 0 || a.Aligned < 0.7 {
			t.Errorf("seed %d: %v, %v", seed, a, a.Shifts)
		}
		if len(c) > 200 && !alignmentOf(shift(c, len(c)/2, len(c), 1)).Misaligned() {
			t.Errorf("seed %d: the gaps hide a shift", seed)
		}
	}
}

func TestShuffledTargetsAreMisaligned(t *testing.T) {
	c := parallel(northern, western, 600, 3)
	a := alignmentOf(corpus.Zip(c.Sources(), c.Sample(len(c), 1).Targets()))
	if !a.Misaligned() || !strings.HasSuffix(a.Shifts[0].String(), "the sides do not match") {
		t.Errorf("got %v, %v", a, a.Shifts)
	}
}

func TestWhatCannotBeJudgedIsNotRefused(t *testing.T) {
	for name, c := range map[string]corpus.Corpus{
		"a few lines": parallel(northern, western, 12, 4),
		"a word list": corpus.Zip(slices.Compact(slices.Sorted(slices.Values(northern)))[:150], slices.Compact(slices.Sorted(slices.Values(eastern)))[:150]),
		"one pair":    slices.Repeat(corpus.Corpus{{Source: "tere hommikust", Target: "good morning"}}, 100),
	} {
		if a := alignmentOf(c); a.String() != "cannot be judged" {
			t.Errorf("%s: got %v, %v", name, a, a.Shifts)
		}
	}
}
