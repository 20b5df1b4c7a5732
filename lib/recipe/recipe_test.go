package recipe

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/train"
)

func load(t *testing.T, name string) Scale {
	t.Helper()
	scale, err := LoadScale(name)
	if err != nil {
		t.Fatal(err)
	}
	return scale
}

func setting(r Resolved, name string) Setting {
	return r.Settings()[slices.IndexFunc(r.Settings(), func(s Setting) bool { return s.Name == name })]
}

func TestEveryRecipeOfEveryScaleIsPossible(t *testing.T) {
	for _, name := range []string{"smoke", "laptop", "paper"} {
		for _, role := range []Role{Parent, OwnParent, Baseline, Child, Mix} {
			for _, pairs := range []int{100, 8000, 50_000, 5_000_000} {
				for flags := range 4 {
					f := Facts{Role: role, Pairs: pairs, WMT20: flags&1 > 0, ForUse: flags&2 > 0}
					if err := load(t, name).Resolve(f, nil).Check(); err != nil {
						t.Errorf("%s, %+v: %v", name, f, err)
					}
				}
			}
		}
	}
}

func TestAUsersModelsOfEverySizeHaveTheSameIngredients(t *testing.T) {
	for _, width := range []int{128, 192, 512, 1024} {
		for _, role := range []Role{OwnParent, Baseline} {
			r := load(t, "laptop").Resolve(Facts{Role: role, Pairs: 8000, ForUse: true}, nil, Change{"size", func(r *train.Recipe) { r.Model.Width = width }})
			if r.Optimizer.Name != "muon" || min(r.Optimizer.WeightDecay, r.Dropout.Word, r.Dropout.Subword, r.CopiedTargets) == 0 || r.Replay != 0 || (r.BatchTokens > 832) != (width >= 512) {
				t.Errorf("%s, %d wide: %+v", role, width, r.Recipe)
			}
		}
	}
}

func TestOnlyASmallChildWithItsParentsTargetReplays(t *testing.T) {
	scale := load(t, "laptop")
	parent := scale.Resolve(Facts{Role: OwnParent, Pairs: 20_000, ForUse: true}, nil)
	for f, want := range map[Facts]float64{
		{Role: Child, Pairs: 2000, ForUse: true, SharedTarget: true}: 1,
		{Role: Child, Pairs: 8000, ForUse: true, SharedTarget: true}: 0,
		{Role: Child, Pairs: 2000, ForUse: true}:                     0,
		{Role: Child, Pairs: 2000, SharedTarget: true}:               0,
	} {
		if got := scale.Resolve(f, &parent).Replay; got != want {
			t.Errorf("%+v: replay %g", f, got)
		}
	}
}

func TestSetReachesEverySetting(t *testing.T) {
	facts := Facts{Role: Baseline, Pairs: 2000, ForUse: true}
	for _, s := range load(t, "laptop").Resolve(facts, nil).Settings() {
		if strings.HasSuffix(s.Name, "_function") {
			continue
		}
		value, scale := map[string]string{"optimizer": "adam", "precision": "bfloat16"}[s.Name], load(t, "laptop")
		if value == "" {
			value = "7"
		}
		err := scale.Set(s.Name, value, "--set")
		if got := setting(scale.Resolve(facts, nil), s.Name); err != nil || got.Value != value || got.Why != "--set" && s.Name != "learning_rate" {
			t.Errorf("got %+v: %v", got, err)
		}
	}
}

func TestTheLearningRateIsThePeakWhateverIsSetAfterIt(t *testing.T) {
	scale := load(t, "laptop")
	if err := scale.Configure("f", []byte("\ufefflearning_rate: 1e-3 # low\r\nwarmup: 50\r\nwidth: 64\r\nbeam: 2\r\nvocab: 500\r\n")); err != nil {
		t.Fatal(err)
	}
	parent := scale.Resolve(Facts{Role: OwnParent, ForUse: true}, nil)
	r, peak := scale.Resolve(Facts{Role: Child, ForUse: true}, &parent), 0.0
	for step := range 1000 {
		peak = max(peak, r.LearningRate(step+1, r.Model.Width))
	}
	if math.Abs(peak-1e-3) > 1e-12 || r.Model.Width != 64 || scale.Search.Beam != 2 || scale.VocabFor(100_000) != 500 {
		t.Errorf("the peak is %g in %+v", peak, r.Recipe)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"dropout: 0.1\ndropuot: 0.2": `f, line 2: no setting is called "dropuot"; choose from accumulate,`,
		"dropout: 0,2":               `dropout takes a number, such as 0.1 or 1e-3, not "0,2"`,
		"patience: 2.5":              "patience takes a whole number",
		"patience: [1, 2]":           "patience takes a whole number",
		"max_steps: 10 000":          "max_steps takes a whole number",
		"learning_rate: -1":          "learning_rate takes a number",
		"dropout=0.2":                `give a line such as "dropout: 0.2"`,
		"dropout: 0.1\ndropout: 0.2": "already defined",
	} {
		scale := load(t, "laptop")
		if err := scale.Configure("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestTheVocabularyGrowsWithTheCorpus(t *testing.T) {
	for pairs, want := range map[int]int{0: 3000, 500: 4500, 8000: 9000, 128_000: 18_000, 20_000_000: 32_000} {
		if got := load(t, "laptop").VocabFor(pairs); got != want {
			t.Errorf("%d pairs: got %d, want %d", pairs, got, want)
		}
	}
}
