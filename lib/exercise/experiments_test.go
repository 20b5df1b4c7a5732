package exercise

import (
	"slices"
	"strconv"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
)

func TestExperimentsUseTheStudentsFunction(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	scale, err := recipe.LoadScale("smoke")
	if err != nil {
		t.Fatal(err)
	}
	lab, eten := experiment.NewLab(t.Context(), scale, 1, report.Display{}), experiment.Pairs("et", "en")
	vocab := experiment.BalancedVocab(experiment.Pairs("fi", "en"), eten)
	model := experiment.Baseline(eten, vocab).WithSteps(100)
	column := func(v experiment.View, i int) (values []float64) {
		item, err := v.Render(lab)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range item.(report.Table).Rows {
			x, _ := strconv.ParseFloat(row[i], 64)
			values = append(values, x)
		}
		return values
	}

	if Passed(lab, LengthPenalty(func(int, float64) float64 { return 1 })) || !Passed(lab, LengthPenalty(search.LengthPenalty)) {
		t.Error("Passed does not follow the check")
	}
	cut := CutShort(model.On(experiment.Dev), brevityPenalty)
	if factors := column(cut, 2); !(factors[3] < factors[1] && factors[1] < factors[0]) || !(column(cut, 3)[1] < column(cut, 1)[1]) {
		t.Errorf("shorter translations get the penalties %v", factors)
	}
	if perWord := column(LearnFrom(vocab, func(parent, _ []string) []string { return slices.Clone(parent) }), 3); !(perWord[1] > perWord[0]) {
		t.Errorf("with and without its own lines, the child has %v tokens a word", perWord)
	}
	if lengths := column(Rerank(model, search.LengthPenalty, 0, 20), 1); !(lengths[1] > lengths[0]) {
		t.Errorf("with no penalty and a strong one, translations have %v tokens", lengths)
	}
}
