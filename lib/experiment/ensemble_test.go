package experiment

import (
	"slices"
	"testing"
)

func TestAnEnsembleIsASystemLikeAnyOther(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	m := Baseline(eten, vocab).WithSteps(60)
	alone := must(lab.Lines(m.On(Dev)))
	if got := must(lab.Lines(Ensemble{m, m}.Translate(eten, Dev))); !slices.Equal(got, alone) {
		t.Error("a model with itself translates otherwise than alone")
	}
	seeds := m.Ensemble(2)
	if got := must(lab.Lines(seeds.Translate(eten, Dev))); slices.Equal(got, alone) || slices.Equal(got, must(lab.Lines(seeds[1].On(Dev)))) {
		t.Error("two seeds translate as one of them does")
	}
	if must(lab.Key(seeds.Reseed(1).(Ensemble)[0])) != must(lab.Key(seeds[1])) {
		t.Error("reseeding does not add to each model's seed")
	}
	_, err := lab.Plan(Ensemble{m, Baseline(eten, vocab.WithSize(200))}.Translate(eten, Dev))
	wantError(t, err, "needs one vocabulary")
	_, err = lab.Plan(Ensemble{}.Translate(eten, Dev))
	wantError(t, err, "at least one model")
}
