package chimera

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func TestTokenisingCanBeUndone(t *testing.T) {
	if got, want := Tokenise(`Klepněte (2,5 cm) na "OK"...`), strings.Fields(`klepněte (￭ 2 ￭,￭ 5 cm ￭) na "￭ OK ￭" ￭. ￭. ￭.`); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	r, letters := rand.New(rand.NewPCG(1, 1)), []rune("aAžŽᐃ1  .-|<\u0301")
	for range 2000 {
		var text []rune
		for range r.IntN(12) {
			text = append(text, letters[r.IntN(len(letters))])
		}
		line := strings.Join(corpus.Words(string(text)), " ")
		if got := Detokenise(Tokenise(line), line); got != line {
			t.Fatalf("%q came back as %q", line, got)
		}
	}
}

// translated gives each word a translation of its own, and now and then swaps two neighbours.
func translated(r *rand.Rand, sources [][]string) (targets [][]string) {
	for _, source := range sources {
		var target []string
		for i, word := range source {
			if target = append(target, "ü"+word); i > 0 && r.IntN(6) == 0 {
				target[i-1], target[i] = target[i], target[i-1]
			}
		}
		targets = append(targets, target)
	}
	return targets
}

func TestAlignmentFindsAHiddenDictionary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	sources := zipfian(r, 1000, 10, 200)
	right, links, words := 0, 0, 0
	for _, a := range Align(sources, translated(r, sources)) {
		links, words = links+len(a.Links), words+len(a.Source)
		for _, l := range a.Links {
			if a.Target[l.Target] == "ü"+a.Source[l.Source] {
				right++
			}
		}
	}
	if right < links*98/100 || right < words*98/100 {
		t.Errorf("%d of %d links are right, for %d words", right, links, words)
	}
}

func TestGrowDiagFinalAnd(t *testing.T) {
	// 0-0 and 4-1 are agreed. 1-1 touches 0-0, and 3-4 has two free words. 0-3 touches nothing, and one of its words is taken.
	got := growDiagFinalAnd([]int{0, 4, -1, 0, -1}, []int{0, 1, -1, 4, 1})
	if want := []Link{{0, 0}, {4, 1}, {1, 1}, {3, 4}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPhrasePairsAreAllThatNoLinkLeaves(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 1))
	spans := func(n int) (all []span) {
		for from := range n {
			for to := from + 1; to <= min(n, from+MaxPhrase); to++ {
				all = append(all, span{from, to})
			}
		}
		return all
	}
	for range 200 {
		a := Aligned{Source: make([]string, 1+r.IntN(10)), Target: make([]string, 1+r.IntN(10))}
		for range r.IntN(8) {
			a.Links = append(a.Links, Link{r.IntN(len(a.Source)), r.IntN(len(a.Target))})
		}
		got, want := map[[2]span]int{}, map[[2]span]int{}
		for s, t := range a.phrasePairs() {
			got[[2]span{s, t}]++
		}
		for _, s := range spans(len(a.Source)) {
			for _, t := range spans(len(a.Target)) {
				inSource := func(l Link) bool { return s.from <= l.Source && l.Source < s.to }
				leaves := func(l Link) bool { return inSource(l) != (t.from <= l.Target && l.Target < t.to) }
				if slices.ContainsFunc(a.Links, inSource) && !slices.ContainsFunc(a.Links, leaves) {
					want[[2]span{s, t}] = 1
				}
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("%v: got %v, want %v", a.Links, got, want)
		}
	}
}

func TestTheFourScores(t *testing.T) {
	pairs := must(ReadAligned(strings.NewReader("the house ||| dům ||| 1-0\nhouse ||| dům ||| 0-0\nhouse ||| domu ||| 0-0\nhome ||| dům ||| 0-0\n"), "f"))
	got := Extract(pairs, [][]string{{"the", "house"}})
	// "dům" is extracted 4 times, twice with "house", and has 3 links, 2 of them to "house".
	want := Table{
		"house":     {{"dům", [4]float64{2. / 4, 2. / 3, 2. / 3, 2. / 3}}, {"domu", [4]float64{1, 1, 1. / 3, 1. / 3}}},
		"the house": {{"dům", [4]float64{1. / 4, 1 * 2. / 3, 1, 2. / 3}}},
	}
	var file bytes.Buffer
	must(0, got.Write(&file))
	if read := must(ReadTable(&file, "f")); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(read, want) {
		t.Errorf("got %v, and read back %v", got, read)
	}
}
