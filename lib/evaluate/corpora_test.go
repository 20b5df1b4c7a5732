package evaluate

import (
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
)

func TestCoveredCountsEachOwnLineOnce(t *testing.T) {
	own, other := []string{"Open the file.", "open the file", "Close it", "..."}, []string{"OPEN the  file!", "open the file", "Save", "!"}
	if n, err := Covered(corpus.StreamOf(own), corpus.StreamOf(other)); n != 2 || err != nil {
		t.Errorf("got %d, %v", n, err)
	}
}

func TestDropsCountsAPairOnceUnderAny(t *testing.T) {
	has := func(letter string) experiment.Filter {
		return experiment.Filter{Drops: func(p corpus.Pair) bool { return strings.Contains(p.Source, letter) }}
	}
	sources := []string{"a", "ab", "b", "b", "c"}
	got, err := Drops(corpus.StreamOf(corpus.Zip(sources, sources)), []experiment.Filter{has("a"), has("b")})
	if !slices.Equal(got, []int{2, 3, 4, 5}) || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestCommonestTrigram(t *testing.T) {
	for text, want := range map[string]string{
		"a b c d|x b c d":         "b c d",
		"z y x|a b c":             "a b c",
		"a , b|a , b|a , b|c d e": "c d e",
		"too short":               "",
	} {
		if got := CommonestTrigram(strings.Split(text, "|")); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSharesAreByDomainOnlyForAWholePool(t *testing.T) {
	pool := catalog.Entry{Pairs: 5, TrainDomains: []catalog.Domain{{Name: "help", To: 2}, {Name: "interface", From: 2, To: 5}}}
	kept := []bool{true, true, false, true, false}
	if got := sharesOf(kept, pool); !slices.Equal(got, []Share{{"help", 2, 2}, {"interface", 1, 3}, {"all", 3, 5}}) {
		t.Errorf("got %v", got)
	}
	if got := sharesOf(kept[:3], pool); !slices.Equal(got, []Share{{"all", 2, 3}}) {
		t.Errorf("of a part: got %v", got)
	}
}
