package inspect

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// wmt reads a set such as "newsdev2018.en-et", with English as the target.
func wmt(t *testing.T, set string) corpus.Corpus {
	t.Helper()
	shared := os.Getenv("HEIRLOOM_SHARED")
	if shared == "" {
		t.Skip("HEIRLOOM_SHARED is not set, so WMT's text is not at hand")
	}
	var sides [2][]string
	for i, lang := range []string{set[len(set)-2:], "en"} {
		var err error
		if sides[i], err = corpus.Map(corpus.StreamStored(filepath.Join(shared, "corpora", "wmt", set+"."+lang)), corpus.Clean).Collect(); err != nil {
			t.Fatal(err)
		}
	}
	return corpus.Zip(sides[0], sides[1])
}

func TestRealTextPassesUntilItIsShifted(t *testing.T) {
	for _, set := range []string{"newsdev2018.en-et", "newsdev2020.en-iu", "newstest2020.en-iu",
		"newstest2015.en-cs", "newstest2016.en-cs", "newstest2017.en-cs", "newstest2018.en-cs"} {
		t.Run(set, func(t *testing.T) {
			t.Parallel()
			c := wmt(t, set)
			third := len(c) / 3
			for _, c := range []corpus.Corpus{c, c.Reverse()} {
				r := reportOn(t, set, c)
				checkJob(t, set, Job{Children: []Report{r}}, "")
				if r.Usable != len(c) || r.Alignment.Shifted > 0 || r.Alignment.Aligned < 0.95 {
					t.Errorf("%d of %d pairs are usable, and %v: %v", r.Usable, len(c), r.Alignment, r.Alignment.Shifts)
				}
				for _, by := range []int{1, -12, 500} {
					for _, from := range []int{0, third, len(c) - third} {
						if a := alignmentOf(shift(c, from, from+third, by)); !a.Misaligned() {
							t.Errorf("a shift by %d from row %d gives %v", by, from, a)
						}
					}
				}
			}
			sorted := sortedBy(c, totalLength)
			if good, bad := alignmentOf(sorted), alignmentOf(shift(sorted, third, 2*third, 1)); good.Shifted > 0 || !bad.Misaligned() {
				t.Errorf("sorted by length it gives %v, and then shifted %v", good, bad)
			}
		})
	}
}

func TestRealLanguagesAreToldApart(t *testing.T) {
	et, cs, iu := wmt(t, "newsdev2018.en-et"), wmt(t, "newstest2018.en-cs"), wmt(t, "newsdev2020.en-iu")
	one := func(name string, c corpus.Corpus) []Report { return []Report{reportOn(t, name, c)} }
	child, hansard := one("child", et[:300].Reverse()), iu[:500]
	checkJob(t, "good", Job{Children: child, Parents: one("parent", hansard.Reverse()), Test: one("test", et[1500:1510].Reverse()),
		Mono: monoReportOn(t, et[1000:1020].Sources())}, "")
	checkJob(t, "parent", Job{Children: child, Parents: one("parent", hansard)}, "parent: its sides are swapped")
	checkJob(t, "test", Job{Children: child, Test: one("test", et[1500:1510])}, "test: its sides are swapped")
	checkJob(t, "English", Job{Children: child, Mono: monoReportOn(t, hansard[200:220].Targets())}, "mono: it is in the source language")
	checkJob(t, "Czech", Job{Children: child, Mono: monoReportOn(t, cs[:300].Sources())}, "mono: it is not in the target language")
}
