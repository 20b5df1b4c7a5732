package score

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// spoil replaces a share of the words of each line.
func spoil(lines []string, share float64, seed uint64) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	out := make([]string, len(lines))
	for i, line := range lines {
		words := strings.Fields(line)
		for j := range words {
			if random.Float64() < share {
				words[j] = "xxx"
			}
		}
		out[i] = strings.Join(words, " ")
	}
	return out
}

func TestBootstrap(t *testing.T) {
	refs := slices.Repeat([]string{"the child model learns from its parent very fast"}, 100)
	baseline, better, worse := spoil(refs, 0.3, 1), spoil(refs, 0.1, 2), spoil(refs, 0.6, 3)
	for _, m := range allMetrics() {
		systems := [][]string{baseline, baseline, better, worse}
		got, err := m.Bootstrap(refs, systems...)
		if err != nil {
			t.Fatal(err)
		}
		for k, e := range got {
			if want, _ := m.Corpus(systems[k], refs); e.Score != want || e.Low >= want || e.High <= want {
				t.Errorf("%s, system %d: %+v for a score of %f", m.Name(), k, e, want)
			}
		}
		if e := got[0]; !math.IsNaN(e.P) || !math.IsNaN(e.PWorse) {
			t.Errorf("%s, the first system: %+v", m.Name(), e)
		}
		if e := got[1]; e.P != 1 || e.PWorse != 1 || e.DeltaLow != 0 || e.DeltaHigh != 0 {
			t.Errorf("%s, identical output: %+v", m.Name(), e)
		}
		if e := got[2]; e.P != 0 || e.PWorse != 1 || e.DeltaLow <= 0 {
			t.Errorf("%s, better output: %+v", m.Name(), e)
		}
		if e := got[3]; e.P != 1 || e.PWorse != 0 || e.DeltaHigh >= 0 {
			t.Errorf("%s, worse output: %+v", m.Name(), e)
		}
		if alone, err := m.Bootstrap(refs, baseline, worse); err != nil || alone[1] != got[3] {
			t.Errorf("%s: a comparison depends on the other systems, or on chance (%v)", m.Name(), err)
		}
	}
}

// A system that is better on one sentence in n wins exactly the resamples that draw it.
func TestBootstrapIsPaired(t *testing.T) {
	const n = 100
	refs := slices.Repeat([]string{"the child model learns very fast"}, n)
	baseline := spoil(refs, 0.3, 1)
	improved := slices.Clone(baseline)
	baseline[0], improved[0] = "xxx xxx xxx xxx xxx xxx", refs[0]
	got, err := BLEU(false).Bootstrap(refs, baseline, improved)
	if err != nil {
		t.Fatal(err)
	}
	if want := math.Pow(1-1.0/n, n); math.Abs(got[1].P-want) > 0.05 || got[1].PWorse != 1 {
		t.Errorf("got %+v, want P near %.3f and no losses", got[1], want)
	}
}

func TestBootstrapNamesTheMisalignedSystem(t *testing.T) {
	refs := []string{"a", "b"}
	if _, err := BLEU(false).Bootstrap(refs, refs, refs[:1]); err == nil || !strings.HasPrefix(err.Error(), "system 2:") {
		t.Errorf("got %v", err)
	}
	if _, err := BLEU(false).Bootstrap(refs); err == nil {
		t.Error("no systems were given a score")
	}
}
