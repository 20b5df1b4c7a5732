package catalog

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func numbered(sourceFormat, targetFormat string, n int) corpus.Corpus {
	pairs := make(corpus.Corpus, n)
	for i := range pairs {
		pairs[i] = corpus.Pair{Source: fmt.Sprintf(sourceFormat, i), Target: fmt.Sprintf(targetFormat, i)}
	}
	return pairs
}

func TestSplitIsSharedByLanguages(t *testing.T) {
	et := split(numbered("ava fail number %d", "Open file number %d", 2000), 500, false)
	fi := split(numbered("avaa tiedosto numero %d", "open FILE, number %d...", 1500), 0, false)
	checkHeldOut(t, map[string]Splits{"et": et, "fi": fi})
	if len(et.Train) != 500 || len(et.Mono) != 1500-len(et.Dev)-len(et.Test) || fi.Mono != nil {
		t.Errorf("%d pairs and %d lines for et; %d lines for fi", len(et.Train), len(et.Mono), len(fi.Mono))
	}
	for _, n := range []int{len(et.Dev), len(et.Test)} {
		if n < 70 || n > 130 {
			t.Errorf("%d of 2000 pairs held out, want about 1 in 20", n)
		}
	}
}

func TestSplitDropsRepeatsAndLeaks(t *testing.T) {
	pairs := numbered("ava fail number %d", "Open file number %d", 200)
	want := split(pairs, 0, false)
	got := split(slices.Concat(pairs,
		numbered("teine tõlge number %d", "open file number %d!", 200),
		corpus.Corpus{
			{Source: "liiga pikk", Target: strings.Repeat("long ", 36)},
			{Source: want.Test[0].Source + "!", Target: "Show it"},
			{Source: want.Dev[0].Source, Target: "View it"},
			{Source: "kaks lauset", Target: "Look here. " + want.Test[0].Target + "."},
		}), 0, false)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestShortPairsAndParagraphsAreOnlyForTraining(t *testing.T) {
	for _, english := range []string{"File %d", "Open it. Choose file %d."} {
		s := split(numbered("vali fail number %d", english, 200), 0, false)
		if len(s.Train) < 160 || len(s.Train) == 200 || len(s.Dev)+len(s.Test) > 0 {
			t.Errorf("%s: splits of %d, %d and %d", english, len(s.Train), len(s.Dev), len(s.Test))
		}
	}
}
