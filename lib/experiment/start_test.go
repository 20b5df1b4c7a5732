package experiment

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/train"
)

func TestEachTransferTakesItsPartAndNoOther(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	last, fresh := must(train.Load(must(lab.Path(parent, checkpointFile)))), must(Baseline(eten, vocab).firstState(lab))
	taken := make([]int, len(last.Weights))
	for _, part := range []Transferred{OnlyEmbedding, OnlyEncoder, OnlyDecoder} {
		s := must(Baseline(eten, vocab).Inheriting(part, parent).firstState(lab))
		for i, p := range s.Config.Params() {
			if slices.Equal(s.Weights[i], last.Weights[i]) {
				taken[i]++
			} else if !slices.Equal(s.Weights[i], fresh.Weights[i]) || strings.HasPrefix(p.Name, string(part)) {
				t.Errorf("%s: %s is wrong", part, p.Name)
			}
		}
		if s.Step != 0 || !reflect.DeepEqual(s.Moments, fresh.Moments) {
			t.Errorf("%s: the optimiser is not new", part)
		}
	}
	if slices.Min(taken) != 1 || slices.Max(taken) != 1 {
		t.Errorf("the three parts do not make the whole: %v", taken)
	}
	for part, moments := range map[Transferred]any{AllButSchedule: last.Moments, OnlyWeights: fresh.Moments} {
		if s := must(child.Inheriting(part, parent).firstState(lab)); s.Step != 0 || !reflect.DeepEqual(s.Weights, last.Weights) || !reflect.DeepEqual(s.Moments, moments) {
			t.Errorf("%s: the step, the weights or the moments are wrong", part)
		}
	}
	s := must(parent.Adopt(Pairs("iu", "en")).firstState(lab))
	s.Weights[0] = s.Weights[0][:len(last.Weights[0])] // the embeddings of the parent's subwords come first
	if s.Step != 30 || !reflect.DeepEqual(s.Weights, last.Weights) || len(s.Vocab.Encode("ᑎ")) > 2 {
		t.Error("a cold-start child lacks its parent's step or weights, or its own letters")
	}
	if _, err := lab.Key(Baseline(eten, ParentOnlyVocab(fien, eten)).Inheriting(OnlyEncoder, parent)); err == nil || !strings.Contains(err.Error(), "another vocabulary") {
		t.Errorf("a parent with other subwords: %v", err)
	}
}

func TestABaselineThatInheritsKeepsItsRecipe(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	lab.Scale = must(recipe.LoadScale("laptop")) // which tunes a baseline's schedule by its size
	for _, c := range []Corpus{eten, Pairs("et", "en")} {
		alone := Baseline(c, vocab)
		if got, want := must(lab.Recipe(alone.Inheriting(OnlyEncoder, parent))).Recipe, must(lab.Recipe(alone)).Recipe; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", c, got, want)
		}
	}
}

func TestTheControlsOfAParent(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	whole := Pairs("et", "en")
	childs := corpus.SetOf(must(lab.Text(whole, Train)))
	all, control := must(lab.Text(fien, Train)), must(lab.Text(fien.Without(whole), Train))
	if !slices.Equal(control, slices.DeleteFunc(slices.Clone(all), childs.Shares)) || len(control) == len(all) {
		t.Errorf("%d of %d pairs are left", len(control), len(all))
	}
	if got := must(lab.Text(fien.AsLargeAs(whole), Train)); !slices.Equal(got, all.Sample(400, 1)) {
		t.Errorf("got %d pairs, want 400", len(got))
	}
}

func TestOnlySyntheticSourcesAreTagged(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	sampled := Baseline(enfi.Reverse(), vocab).WithSteps(5).Backtranslate(enfi.Mono().WithWords(4, 4)).Sampled()
	plain, tagged := must(lab.Text(enfi.Plus(sampled, All), Train)), must(lab.Text(enfi.PlusTagged(sampled, All), Train))
	for i := 400; i < len(plain); i++ {
		plain[i].Source = "<bt> " + plain[i].Source
	}
	if len(plain) == 400 || !slices.Equal(plain, tagged) {
		t.Errorf("of %d pairs, the last is %v", len(tagged), tagged[len(tagged)-1])
	}
}
