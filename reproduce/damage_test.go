package reproduce

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/show"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// everyKind returns the views of a small run with every kind of stage.
func everyKind() (views []experiment.View, best experiment.Best) {
	encs := experiment.Pairs("en", "cs").Sample(0.02)
	mono, vocab := encs.Mono().WithWords(4, 4), experiment.BalancedVocab(encs, encs)
	reverse := experiment.Baseline(encs.Reverse(), vocab).WithSteps(2).With(func(r *train.Recipe) { r.Model.Width, r.BatchTokens = 4, 100 })
	synthetic, ranking := reverse.Backtranslate(mono), encs.RankedBy(mono)
	mixed := encs.Plus(synthetic, experiment.All)
	child, phrases := reverse.Transfer(mixed).WithSteps(2), experiment.PhraseBased(ranking.Best(), mono)
	return []experiment.View{
		show.Scores("scores", "", data.Table{}, show.Side("ENCS", show.As("Child", child.On(experiment.Dev)), show.As("Phrases", phrases.On(experiment.Dev)))),
		show.Corpora(mixed), show.Pieces(vocab), show.Synthetic(synthetic, 3), show.Extremes(ranking, 3),
		show.Phrases("phrases", phrases, 3), show.Weights("weights", phrases), show.Probabilities(child, "the cat"),
	}, experiment.Best{Among: []experiment.Model{child}}
}

func TestDamageToAnyFileEndsInTheRightTables(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go") // which compiles at once
	scale, err := recipe.LoadScale("smoke")
	must(t, err)
	scale.Search.Beam, scale.Search.Extra, scale.Chimera.Tuning.Iterations, scale.Chimera.Tuning.Restarts = 1, 1, 1, 1
	views, best := everyKind()
	// run is what a new process shows. Then it reads all of one stage, as a pack or a new stage that needs it would.
	run := func(t *testing.T, home, key string) (shown, log string) {
		t.Setenv("HEIRLOOM_HOME", home)
		var out, news bytes.Buffer
		lab := experiment.NewLab(t.Context(), scale, 1, report.NewDisplay("", &out, &news))
		plan, err := lab.Plan(views, best)
		must(t, errors.Join(err, lab.Resolve(best), lab.RunCell(func(lab *experiment.Lab) {
			for _, view := range views {
				lab.Show(view)
			}
		})))
		if s := plan.Stages[key]; s != nil {
			_, err := lab.Path(s, "")
			must(t, err)
		}
		return out.String(), news.String()
	}
	sound := t.TempDir()
	want, _ := run(t, sound, "")
	files, err := fs.Glob(os.DirFS(sound), "stages/*/*")
	must(t, err)
	for _, kind := range strings.Fields("corpus mono vocab ids model translation backtranslation ranking chimera best") {
		if !slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(file, "stages/"+kind+"-") }) {
			t.Fatalf("the run has no %s", kind)
		}
	}

	random, home := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	must(t, os.CopyFS(home, os.DirFS(sound)))
	for _, file := range files {
		original, err := os.ReadFile(filepath.Join(sound, file))
		if must(t, err); len(original) == 0 {
			continue
		}
		flipped, at := slices.Clone(original), random.IntN(len(original))
		flipped[at] ^= 1 << random.IntN(8)
		for _, damaged := range [][]byte{flipped, original[:at]} {
			must(t, os.WriteFile(filepath.Join(home, file), damaged, 0o600))
			key := path.Base(path.Dir(file))
			got, log := run(t, home, key)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("damage at byte %d of %s changes the tables:\n%s", at, file, diff)
			}
			unread := strings.HasPrefix(key, "ids-") || path.Base(file) == "name.txt" || path.Base(file) == "inputs.txt" // only an unfinished stage reads these
			if unread {
				must(t, os.WriteFile(filepath.Join(home, file), original, 0o600))
			} else if !strings.Contains(log, filepath.Join(home, file)+" is damaged") {
				t.Errorf("damage at byte %d of %s is not named:\n%s", at, file, log)
			}
		}
	}
}
