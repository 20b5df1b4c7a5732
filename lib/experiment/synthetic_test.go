package experiment

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/report"
)

var (
	enfi      = Pairs("en", "fi").ApartFromMono()
	synthetic = Baseline(enfi.Reverse(), vocab).WithSteps(60).Backtranslate(enfi.Mono())
)

func TestMixes(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	authentic, mono, made := must(lab.Text(enfi, Train)), must(lab.Monolingual(enfi.Mono())), corpus.Corpus(must(lab.Synthetic(synthetic).Collect()))
	if whole := must(lab.Text(fien, Train)); !slices.Equal(slices.Concat(authentic.Targets(), mono), whole.Sources()) || len(authentic) != 400 {
		t.Errorf("%d pairs and %d lines do not add up to the Finnish text", len(authentic), len(mono))
	}
	if !slices.Equal(made.Targets(), mono) {
		t.Error("the synthetic targets are not the monolingual text")
	}
	if got := must(lab.Text(enfi.Plus(synthetic, All), Train)); !slices.Equal(got, slices.Concat(authentic, made)) {
		t.Errorf("all: got %d pairs", len(got))
	}
	if extra := must(lab.Text(enfi.Plus(synthetic, EqualSize), Train)).TargetWords() - 2*authentic.TargetWords(); extra < 0 || extra > 8 {
		t.Errorf("equal size: %d words too many", extra)
	}
	clean := slices.DeleteFunc(slices.Clone(made), func(p corpus.Pair) bool { return corpus.Repeats(p.Source) })
	if got := must(lab.Text(enfi.Plus(synthetic, Filtered), Train)); !slices.Equal(got, slices.Concat(authentic, clean)) {
		t.Errorf("filtered: got %d pairs, want %d", len(got), len(authentic)+len(clean))
	}
	if !slices.Equal(must(lab.Text(enfi.Plus(synthetic, All), Dev)), must(lab.Text(enfi, Dev))) {
		t.Error("the mix has another dev set")
	}
	for _, line := range must(lab.Monolingual(enfi.Mono().WithWords(6, 7))) {
		if n := corpus.CountWords(line); n < 6 || n > 7 {
			t.Errorf("the length filter kept %q", line)
		}
	}
	if equal, all := synthetic.Model.Transfer(enfi.Plus(synthetic, EqualSize)), synthetic.Model.Transfer(enfi.Plus(synthetic, All)); lab.Recipe(equal) != lab.Recipe(all) || lab.Recipe(all).Patience != 0 {
		t.Errorf("the mixes do not get equal steps: %+v", lab.Recipe(all))
	}

	t.Run("a backtranslation resumes after its last shard", func(t *testing.T) {
		dir := lab.store.dir(must(lab.Key(synthetic)))
		earlier := slices.Repeat([]string{"from an earlier attempt"}, shardLines)
		if err := errors.Join(os.Remove(filepath.Join(dir, "record.json")), writeLines(filepath.Join(dir, "shard-0.txt"), earlier)); err != nil {
			t.Fatal(err)
		}
		if got := corpus.Corpus(must(lab.Synthetic(synthetic).Collect())).Sources(); !slices.Equal(got, slices.Concat(earlier, made.Sources()[shardLines:])) {
			t.Error("the lines differ")
		}
	})
}

func TestAFailedGroupDoesNotHoldUpTheOthers(t *testing.T) {
	lab, log := newLab(t.Context(), t, t.TempDir())
	missing := Pairs("iu", "en")
	lab.Scale.Sources, lab.Catalog.Data = map[string]string{"iu": "wmt"}, t.TempDir()
	if err := os.WriteFile(filepath.Join(lab.Catalog.Data, "newsdev2020.en-iu.iu"), nil, 0o644); err != nil { // refused before any download
		t.Fatal(err)
	}
	var failed []bool
	lab.ResolveEach([][]any{{Pairs("fi", "et")}, {Baseline(eten, vocab), missing}, {[]Model{parent}}}, func(_ int, err error) {
		failed = append(failed, err != nil)
	})
	if !slices.Equal(failed, []bool{true, true, false}) || !lab.store.has(must(lab.Key(parent))) || strings.Contains(log.String(), "baseline:") {
		t.Errorf("failures: %v\n%s", failed, log)
	}
}

func TestAnInterruptedScheduleEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	lab, _ := newLab(ctx, t, t.TempDir())
	lab.ResolveEach([][]any{{output}, {synthetic}}, func(group int, err error) {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("group %d: %v", group, err)
		}
	})
}

func TestRecipesFollowTheRules(t *testing.T) {
	lab := NewLab(t.Context(), must(LoadScale("laptop")), 1, report.Display{})
	for want, c := range map[float64]Corpus{0.3: eten, 0.2: Pairs("et", "en"), 0.1: fien} {
		if got := lab.Recipe(Baseline(c, vocab)).Dropout.Residual; got != want {
			t.Errorf("%s: dropout %g, want %g", c, got, want)
		}
	}
	grandchild := parent.AsInWMT20().Transfer(eten).Transfer(eten).Reseeded(2)
	for m := &grandchild; m != nil; m = m.Parent {
		if r := lab.Recipe(*m); r.Seed != 3 || r.Optimizer.Name != "adafactor" || !strings.Contains(lab.Metric(m.On(Dev)).Signature(), "case:mixed") {
			t.Errorf("%s: got %+v", m, r)
		}
	}
	if must(lab.Key(child.Reseeded(0))) != must(lab.Key(child)) || child.Parent.Rerun != 0 {
		t.Error("the first seed is another model, or reseeding changed the original")
	}
}

func TestVocabulariesDifferInWhatTheyRead(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	for v, want := range map[Vocab][2]int{vocab: {100, 100}, UnbalancedVocab(fien, eten): {2000, 100}, ParentOnlyVocab(fien, eten): {2000, 0}} {
		n, hasChildsLetter := must(lab.Record(v)).Counts, bytes.Contains(must(os.ReadFile(must(lab.Path(v, "vocab.txt")))), []byte("õ"))
		if got := [2]int{n["parent_pairs"], n["child_pairs"]}; got != want || hasChildsLetter != (want[1] > 0) {
			t.Errorf("%s: read %v", v, got)
		}
	}
}
