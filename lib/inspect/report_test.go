package inspect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func TestEachFaultIsFound(t *testing.T) {
	c := corpus.Zip(
		[]string{"üks kaks", "", "üks kaks", "Sama tekst!", "kolm", "neli viis", strings.Repeat("pikk ", 1000), "kuus ja seitse ja kaheksa ka"},
		[]string{"one, two", "none", "one, two", "same text", "a translation that goes on and on", "NELI, viis", "long", "six and seven and eight also"})
	r := reportOn(t, "c", c)
	got := fmt.Sprint(r.Pairs, r.Usable, r.Empty, r.Duplicate, r.Untranslated, r.OddRatio, r.Overlong, r.Ratio, r.Sample.Line, r.Source.Scripts)
	if want := "8 6 {1 [2]} {1 [3]} {1 [6]} {1 [5]} {1 [7]} 1 8 map[Latin:1]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if kept, _ := corpus.StreamOf(c).Keep(r.Keeps).Count(); kept != r.Usable {
		t.Errorf("%d pairs are kept, and %d usable", kept, r.Usable)
	}
}

func TestCountsAreExactBeyondTheSample(t *testing.T) {
	c := make(corpus.Corpus, 20_000)
	for i := range c {
		c[i] = corpus.Pair{Source: fmt.Sprint("rida ", i%15_000), Target: fmt.Sprint("line ", i%15_000)}
	}
	var progress []int
	r, err := Pairs(t.Context(), "c", rowsOf(c), func(done int) { progress = append(progress, done) })
	if got := fmt.Sprint(r.Duplicate, progress, err); got != "{5000 [15001 15002 15003]} [16384 20000] <nil>" {
		t.Errorf("got %s", got)
	}
}

func TestNothingUsable(t *testing.T) {
	for _, c := range []corpus.Corpus{nil, {{Source: "üksi"}}} {
		r := reportOn(t, "c", c)
		if refusals := Refusals(Job{Children: []Report{r}, Mono: monoReportOn(t, nil)}); r.Usable != 0 || math.IsNaN(r.Ratio) || refusals != nil {
			t.Errorf("%v: got %+v, %v", c, r, refusals)
		}
	}
}

func TestErrorsAndCancellationEndThePass(t *testing.T) {
	broken := errors.New("broken")
	if _, err := Pairs(t.Context(), "c", func(func(corpus.Row) error) error { return broken }, nil); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	endless := func(visit func(string) error) (err error) {
		for err == nil {
			err = visit("tere")
		}
		return err
	}
	if _, err := Mono(ctx, "m", endless, func(int) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPlaceholdersAreFoundOnEitherSide(t *testing.T) {
	for _, placeholder := range []string{"<range>", "-", "N/A", "TODO", "This verse has not been translated into the language yet."} {
		c := parallel(northern, western, 400, 5)
		for i := 3; i < len(c); i += 10 {
			c[i].Target = placeholder
		}
		for _, c := range []corpus.Corpus{c, c.Reverse()} {
			r := reportOn(t, "c", c)
			if !slices.Equal(r.Placeholders, []string{placeholder}) || fmt.Sprint(r.Placeholder) != "{40 [4 14 24]}" ||
				r.Keeps(c[3]) || !r.Keeps(c[4]) || r.OddRatio.Count > 0 || r.Alignment.Aligned < 0.9 {
				t.Errorf("%q: got %q, %v, %v, %v", placeholder, r.Placeholders, r.Placeholder, r.OddRatio, r.Alignment)
			}
		}
	}
}

func TestStockPhrasesAreNotPlaceholders(t *testing.T) {
	c := parallel(northern, western, 400, 6)
	for _, yes := range []string{"Jah.", "Jaa.", "Just.", "Küll.", "Muidugi.", "Nii on.", "Täpselt.", "Jah, on küll."} {
		c = append(c, corpus.Pair{Source: yes, Target: "Yes."})
	}
	for _, p := range c[:30] { // loose translations, as subtitles have
		c = append(c, corpus.Pair{Source: "Aitäh, " + p.Source, Target: "Thank you very much."})
	}
	if r := reportOn(t, "c", c); len(r.Placeholders) > 0 {
		t.Errorf("got %q", r.Placeholders)
	}
}

func TestTheSamplerKeepsEvenlySpacedBlocks(t *testing.T) {
	s := newSampler[int](2, 4)
	for i := range 25 {
		s.add(i)
	}
	if got := fmt.Sprint(s.blocks); got != "[[0 1] [8 9] [16 17] [24]]" {
		t.Errorf("got %s", got)
	}
}

func BenchmarkPairs(b *testing.B) {
	base := parallel(northern, western, 10_007, 1)
	for _, n := range []int{200_000, 2_000_000} {
		rows := func(visit func(corpus.Row) error) (err error) {
			for i := 0; i < n && err == nil; i++ {
				p, q := base[i%len(base)], base[i/len(base)]
				err = visit(corpus.Row{Pair: corpus.Pair{Source: p.Source + q.Source, Target: p.Target + q.Target}, Line: i + 1})
			}
			return err
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if _, err := Pairs(b.Context(), "c", rows, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
