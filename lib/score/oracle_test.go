package score

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func wmt18Lines(tb testing.TB, name string) []string {
	tb.Helper()
	dir := os.Getenv("HEIRLOOM_SHARED")
	if dir == "" {
		tb.Skip("HEIRLOOM_SHARED is not set, so the WMT18 outputs are not at hand")
	}
	lines, err := corpus.ReadLines(filepath.Join(dir, "oracles", "wmt18-outputs", name))
	if err != nil {
		tb.Fatal(err)
	}
	return lines
}

func TestEqualsSacreBLEU(t *testing.T) {
	for _, row := range wmt18Lines(t, "scores.tsv")[1:] {
		cells := strings.Split(row, "\t")
		var want [4]float64
		for i := range want {
			var err error
			if want[i], err = strconv.ParseFloat(cells[2+i], 64); err != nil {
				t.Fatal(err)
			}
		}
		checkScores(t, cells[0], wmt18Lines(t, cells[0]), wmt18Lines(t, cells[1]), want)
	}
}

func englishToEstonian(tb testing.TB) (refs []string, systems [][]string) {
	return wmt18Lines(tb, "newstest2018-enet-ref.et"), [][]string{
		wmt18Lines(tb, "newstest2018.CUNI-Kocmi.5616.en-et"),
		wmt18Lines(tb, "newstest2018.Aalto.5551.en-et"),
	}
}

// sacreBLEU draws other random numbers, so its intervals can only be near ours.
func TestIntervalsAreNearSacreBLEUs(t *testing.T) {
	refs, systems := englishToEstonian(t)
	got, err := BLEU(false).Bootstrap(refs, systems...)
	if err != nil {
		t.Fatal(err)
	}
	for k, want := range []float64{0.744, 0.777} {
		if half := (got[k].High - got[k].Low) / 2; math.Abs(half-want) > 0.08 {
			t.Errorf("system %d: ±%.3f, want about ±%.3f", k, half, want)
		}
	}
}

// BenchmarkBootstrap does the work of sacrebleu --paired-bs for two systems on newstest2018.
func BenchmarkBootstrap(b *testing.B) {
	refs, systems := englishToEstonian(b)
	for b.Loop() {
		if _, err := BLEU(false).Bootstrap(refs, systems...); err != nil {
			b.Fatal(err)
		}
	}
}
