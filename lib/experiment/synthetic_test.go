package experiment

import (
	"bytes"
	"errors"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

var (
	enfi      = Pairs("en", "fi").ApartFromMono()
	synthetic = Baseline(enfi.Reverse(), vocab).WithSteps(60).Backtranslate(enfi.Mono())
)

func TestMixes(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	authentic, mono, made := must(lab.Text(enfi, Train)), must(enfi.Mono().Lines(lab).Collect()), corpus.Corpus(must(synthetic.Pairs(lab).Collect()))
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
	wanted := slices.DeleteFunc(slices.Clone(mono), func(line string) bool { return corpus.CountWords(line) < 6 || corpus.CountWords(line) > 7 })
	if got := must(enfi.Mono().WithWords(6, 7).Lines(lab).Collect()); len(got) == 0 || !slices.Equal(got, wanted) {
		t.Errorf("the length filter kept %d lines, want %d", len(got), len(wanted))
	}
	equal, all := must(lab.Recipe(synthetic.Model.Transfer(enfi.Plus(synthetic, EqualSize)))), must(lab.Recipe(synthetic.Model.Transfer(enfi.Plus(synthetic, All))))
	if !reflect.DeepEqual(equal.Recipe, all.Recipe) || all.Patience != 0 {
		t.Errorf("the mixes do not get equal steps: %+v", all.Recipe)
	}

	t.Run("a second mix keeps the first, and a filter translates nothing again", func(t *testing.T) {
		short, kept := synthetic.Filter(hasShortTarget), where(made, hasShortTarget)
		if got := must(lab.Text(enfi.Plus(synthetic, All).Plus(short, All), Train)); len(kept) == 0 || len(kept) == len(made) || !slices.Equal(got, slices.Concat(authentic, made, kept)) {
			t.Errorf("got %d pairs, want %d, %d and %d", len(got), len(authentic), len(made), len(kept))
		}
		if must(lab.Key(short)) != must(lab.Key(synthetic)) {
			t.Error("the filter changes the backtranslation's key")
		}
		if got := must(lab.Text(enfi.Plus(synthetic, All).Filter(hasShortTarget).Reverse(), Train)); !slices.Equal(got, where(slices.Concat(authentic, made), hasShortTarget).Reverse()) {
			t.Error("a later filter and reversal do not cover the synthetic pairs")
		}
	})

	t.Run("parts give the whole", func(t *testing.T) {
		step := unfinished(lab, synthetic)
		if step.Parts < 2 {
			t.Fatalf("there is %d part", step.Parts)
		}
		for part := range step.Parts {
			must(0, lab.Store.FillPart(t.Context(), step, step.Parts-1-part))
		}
		joiner := *lab
		joiner.hardware = &hardware{open: func() (*backend.Backend, error) { return nil, errors.New("the parts left lines to translate") }}
		if got, err := synthetic.Pairs(&joiner).Collect(); !slices.Equal(got, made) {
			t.Errorf("the pairs differ: %v", err)
		}
	})

	t.Run("a backtranslation resumes after its last shard", func(t *testing.T) {
		d := must(synthetic.decoding(lab, lab.Store.Folder(unfinished(lab, synthetic).Key)))
		d.options.Beam, d.options.Sample = 1, 1 // so that the earlier attempt's lines can be told
		must(d.shards(lab, 0, 2))
		earlier := must(readShard(d.shardPath(0))).Lines
		got := corpus.Corpus(must(synthetic.Pairs(lab).Collect())).Sources()
		if slices.Equal(earlier, made.Sources()[:shardLines]) || !slices.Equal(got[:shardLines], earlier) || !slices.Equal(got[shardLines:], made.Sources()[shardLines:]) {
			t.Error("the lines differ")
		}
	})
}

// unfinished deletes a stage, and returns the step that computes it again.
func unfinished(lab *Lab, s Stage) stage.Step {
	key := must(lab.Key(s))
	must(0, os.RemoveAll(lab.Store.Folder(key)))
	step, _ := must(lab.Plan(s)).Steps.Find(key)
	return step
}

func TestVocabulariesDifferInWhatTheyRead(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	for want, v := range map[[2]int]Vocab{{100, 100}: vocab, {2000, 100}: UnbalancedVocab(fien, eten), {2000, 0}: ParentOnlyVocab(fien, eten)} {
		n, hasChildsLetter := must(lab.Record(v)).Counts, bytes.Contains(must(os.ReadFile(must(lab.Path(v, "vocab.txt")))), []byte("õ"))
		if got := [2]int{n["parent_pairs"], n["child_pairs"]}; got != want || hasChildsLetter != (want[1] > 0) {
			t.Errorf("%s: read %v", v, got)
		}
	}
}
