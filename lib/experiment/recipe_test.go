package experiment

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/train"
)

func labAt(t *testing.T, scale string) *Lab {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	return NewLab(t.Context(), must(recipe.LoadScale(scale)), 1, report.Display{})
}

func settingsOf(lab *Lab, m Model) map[string]recipe.Setting {
	settings := map[string]recipe.Setting{}
	for _, s := range must(lab.Recipe(m)).Settings() {
		settings[s.Name] = s
	}
	return settings
}

func TestAChildInheritsAllButItsReplayAndWhenToValidateAndStop(t *testing.T) {
	odd := Baseline(fien, vocab).WithSchedule(func(int) float64 { return 1e-3 }).With(func(r *train.Recipe) {
		r.Model.Layers, r.Optimizer.Rate, r.Dropout.Residual, r.Smoothing, r.BatchTokens, r.Accumulate, r.MaxLength, r.Seed = 3, 0.51, 0.27, 0.03, 333, 2, 77, 9
		r.AverageCheckpoints, r.ValidateEvery, r.Patience, r.PatienceFraction, r.PatienceEpochs, r.MinGain, r.MaxSteps = 13, 26, 19, 0.7, 7, 0.07, 23
	})
	own := strings.Fields("replay validate_every patience patience_fraction patience_epochs min_gain max_steps")
	for _, scale := range []string{"smoke", "laptop", "paper"} {
		lab := labAt(t, scale)
		usual := settingsOf(lab, Parent(fien, vocab).Transfer(eten))
		for _, from := range []Model{odd, Baseline(Pairs("et", "en"), vocab)} { // the scale's rules set the second's dropout
			parents := settingsOf(lab, from)
			for _, m := range []Model{from.Transfer(eten), from.Transfer(fien).Transfer(eten)} {
				got := settingsOf(lab, m)
				for name, want := range parents {
					if slices.Contains(own, name) {
						want = usual[name]
					} else if name != "learning_rate" { // which follows from the others
						want.Why = "inherited; " + want.Why
					}
					if got[name] != want {
						t.Errorf("%s, %s: got %v, want %v", scale, m, got[name], want)
					}
				}
			}
		}
		want := recipe.Setting{Name: "dropout", Value: "0.4", Why: "set on the model: dropout 0.4"}
		if got := settingsOf(lab, odd.Transfer(eten).WithDropout(0.4))[want.Name]; got != want {
			t.Errorf("%s: got %v, want %v", scale, got, want)
		}
	}
}

func TestAChildCanHaveAnotherOptimiser(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	want, last := must(lab.Recipe(parent.WithOptimizer("adafactor"))).Optimizer, must(train.Load(must(lab.Path(parent, checkpointFile))))
	for _, m := range []Model{child.WithOptimizer("adafactor"), child.AsInWMT20()} {
		state := must(train.Load(must(lab.Path(m, checkpointFile))))
		if state.Optimizer != want || want.Name != "adafactor" || state.Step != 20 {
			t.Errorf("%s ended at step %d with %+v, want its own 20 steps with %+v", m, state.Step, state.Optimizer, want)
		}
		if !slices.Equal(must(m.firstState(lab)).Weights[0], last.Weights[0]) {
			t.Errorf("%s does not start from its parent's weights", m)
		}
		if m.Corpus.Metric(lab) != child.Corpus.Metric(lab) || must(lab.Recipe(m.Transfer(eten))).Optimizer != want {
			t.Errorf("%s has another metric, or its child another optimiser", m)
		}
	}
	paper := labAt(t, "paper")
	if got, want := must(paper.Recipe(child.AsInWMT20())), must(paper.Recipe(parent.AsInWMT20())); got.BatchTokens != want.BatchTokens || got.Optimizer != want.Optimizer {
		t.Errorf("a child as in WMT20 has %+v, and a parent %+v", got.Recipe, want.Recipe)
	}
}

func TestRecipesFollowTheRules(t *testing.T) {
	lab := labAt(t, "laptop")
	lab.Scale.Rules = []recipe.Rule{
		{Why: "any", Roles: []recipe.Role{recipe.Baseline}, Set: []byte(`{"dropout": {"residual": 0.31}}`)},
		{Why: "larger", MinPairs: 3000, Set: []byte(`{"dropout": {"residual": 0.21}}`)},
		{Why: "largest", MinPairs: 15000, Set: []byte(`{"dropout": {"residual": 0.11}}`)},
	}
	for want, c := range map[[2]string]Corpus{{"0.31", "rule: any"}: eten, {"0.21", "rule: larger"}: Pairs("et", "en"), {"0.11", "rule: largest"}: fien} {
		if got := settingsOf(lab, Baseline(c, vocab))["dropout"]; [2]string{got.Value, got.Why} != want {
			t.Errorf("%s: got %v, want %v", c, got, want)
		}
	}
}

func TestASeedAndARecipeReachEveryGeneration(t *testing.T) {
	lab, before := labAt(t, "laptop"), settingsOf(labAt(t, "laptop"), child)
	grandchild := parent.AsInWMT20().Transfer(eten).Transfer(eten).Reseeded(2)
	for m := &grandchild; m != nil; m = m.Parent {
		if r := must(lab.Recipe(*m)); r.Seed != 3 || r.Optimizer.Name != "adafactor" {
			t.Errorf("%s: got %+v", m, r.Recipe)
		}
	}
	if must(lab.Key(child.Reseeded(1))) == must(lab.Key(child.Reseeded(0))) || must(lab.Key(child.Reseeded(0))) != must(lab.Key(child)) || !maps.Equal(before, settingsOf(lab, child)) {
		t.Error("the second seed is the first, the first is another model, or reseeding changed the original")
	}
}

func TestAModelHasItsOwnSizeAndRecordsThePairsThatWereTooLong(t *testing.T) {
	lab, log := newLab(t.Context(), t, t.TempDir())
	subwords, lengths := must(lab.Wordpieces(vocab)), []int{}
	for _, p := range must(lab.Text(eten, Train)) {
		lengths = append(lengths, 1+max(len(subwords.Encode(p.Source)), len(subwords.Encode(p.Target)))) // with EOS
	}
	slices.Sort(lengths)
	limit := lengths[len(lengths)/2]
	fit, _ := slices.BinarySearch(lengths, limit+1)
	m := Baseline(eten, vocab).WithSteps(2).With(func(r *train.Recipe) { r.Model.Width, r.MaxLength = 8, limit })
	counts, size := must(lab.Record(m)).Counts, must(lab.Trained(m)).Config
	if fit == len(lengths) || counts["pairs"] != fit || counts["too_long"] != len(lengths)-fit || !strings.Contains(log.String(), "are left out") {
		t.Errorf("%d of %d pairs fit, and the record has %v:\n%s", fit, len(lengths), counts, log)
	}
	if size.Width != 8 || counts["weights"] != size.Size() || must(lab.Recipe(m.Transfer(fien))).Model.Width != 8 || must(lab.Recipe(parent)).Model.Width == 8 {
		t.Errorf("the size is %+v, is not inherited, or is another model's too", size)
	}
	wantError(t, lab.Resolve(m.Transfer(fien).With(func(r *train.Recipe) { r.Model.Width = 16 })), "set the size on the parent")
	wantError(t, lab.Resolve(m.With(func(r *train.Recipe) { r.Model.Heads = 3 })), "impossible model")
	wantError(t, lab.Resolve(Baseline(eten.Filter(func(corpus.Pair) bool { return limit > 0 }), vocab)), "depends on limit")
}
