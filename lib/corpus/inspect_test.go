package corpus

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func input(sources, targets []string) (in Input) {
	for i := range sources {
		in.add(i+1, sources[i], targets[i])
	}
	return in
}

func TestInspectFindsEachFault(t *testing.T) {
	f := Inspect(input(
		[]string{"üks kaks", "", "üks kaks", "Sama tekst!", "kolm", "neli viis"},
		[]string{"one, two", "none", "one, two", "same text", "a translation that goes on and on", "NELI, viis"}))
	if got := fmt.Sprint(f.Empty, f.Duplicate, f.Untranslated, f.OddRatio, f.Ratio); got != "[2] [3] [6] [5] 1" || f.Misaligned() {
		t.Errorf("got %s", got)
	}
}

// checkShifts requires text to pass as it is, and to fail with lines moved from its middle to its end.
func checkShifts(t *testing.T, sources, targets []string) {
	t.Helper()
	if f := Inspect(input(sources, targets)); f.Shifted > 0.02 {
		t.Errorf("aligned text has shifts: %v", f.Shifts)
	}
	at := len(sources) / 2
	for _, by := range []int{1, 3} {
		moved := func(lines []string) []string { return slices.Concat(lines[:at], lines[at+by:], lines[at:at+by]) }
		for want, in := range map[int]Input{by: input(moved(sources), targets), -by: input(sources, moved(targets))} {
			if f := Inspect(in); !f.Misaligned() || f.Shifts[0].By != want || f.Shifts[0].From < at-40 || f.Shifts[0].From > at+120 {
				t.Errorf("a shift of %d at line %d was found as %v", want, at, f.Shifts)
			}
		}
	}
}

func TestShiftsAreFound(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	var sources, targets []string
	for range 800 {
		n := 3 + r.IntN(30)
		sources, targets = append(sources, strings.Repeat("sõna ", n)), append(targets, strings.Repeat("word ", n+r.IntN(n/2)))
	}
	checkShifts(t, sources, targets)
}

func TestShiftsInRealText(t *testing.T) {
	shared := os.Getenv("HEIRLOOM_SHARED")
	if shared == "" {
		t.Skip("HEIRLOOM_SHARED is not set, so WMT's text is not at hand")
	}
	for stem, language := range map[string]string{"newsdev2018.en-et.": "et", "newsdev2020.en-iu.": "iu", "newstest2018.en-cs.": "cs"} {
		stem = filepath.Join(shared, "corpora", "wmt", stem)
		sides, err := ReadAligned(stem+language, stem+"en")
		if err != nil || Unspaced(sides[0]) {
			t.Fatalf("%s is taken to have no spaces, or: %v", language, err)
		}
		checkShifts(t, sides[0], sides[1])
	}
}
