package corpus

import (
	"slices"
	"strconv"
	"testing"
)

func TestSides(t *testing.T) {
	c := Corpus{{"kala", "fish"}, {"maja", "house"}}
	if got := c.Sources(); !slices.Equal(got, []string{"kala", "maja"}) {
		t.Errorf("Sources = %q", got)
	}
	if got := c.Targets(); !slices.Equal(got, []string{"fish", "house"}) {
		t.Errorf("Targets = %q", got)
	}
	if got := c.Reverse(); !slices.Equal(got, Corpus{{"fish", "kala"}, {"house", "maja"}}) {
		t.Errorf("Reverse = %q", got)
	}
}

func TestSample(t *testing.T) {
	var c Corpus
	for i := range 100 {
		c = append(c, Pair{Source: strconv.Itoa(i)})
	}
	before := slices.Clone(c)
	all := c.Sample(1000, 1)
	if !slices.Equal(slices.Sorted(slices.Values(all.Sources())), slices.Sorted(slices.Values(c.Sources()))) {
		t.Error("an oversized sample is not a permutation of the corpus")
	}
	for _, n := range []int{-1, 0, 1, 10, 99} {
		if !slices.Equal(c.Sample(n, 1), all[:max(n, 0)]) {
			t.Errorf("the sample of %d is not a prefix of the largest", n)
		}
	}
	if slices.Equal(c.Sample(10, 2), all[:10]) {
		t.Error("another seed gave the same sample")
	}
	if !slices.Equal(c, before) {
		t.Error("sampling changed the corpus")
	}
}

func TestFilterLength(t *testing.T) {
	c := Corpus{{"a b", "a b c"}, {"a", "a b"}, {"a b", "a b c d"}, {" a\u00a0b ", "a\x1fb"}, {"", ""}}
	if got, want := c.FilterLength(2, 3), (Corpus{c[0], c[3]}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHashSeesBoundariesAndOrder(t *testing.T) {
	seen := map[string]Corpus{}
	for _, c := range []Corpus{nil, {{"", ""}}, {{"ab", "c"}}, {{"a", "bc"}}, {{"a", "b"}, {"c", ""}}, {{"c", ""}, {"a", "b"}}} {
		if other, ok := seen[c.Hash()]; ok {
			t.Errorf("%q and %q have one hash", c, other)
		}
		seen[c.Hash()] = c
		if c.Hash() != slices.Clone(c).Hash() {
			t.Errorf("a copy of %q has another hash", c)
		}
	}
}
