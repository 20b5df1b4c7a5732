package show

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
	"gonum.org/v1/gonum/floats"
)

// The tests share one store, so that each model is trained once.
var (
	lab  *experiment.Lab
	home string

	fien, eten, iuen = experiment.Pairs("fi", "en"), experiment.Pairs("et", "en"), experiment.Pairs("iu", "en")
	enkm             = experiment.Pairs("en", "km")
	vocab            = experiment.BalancedVocab(fien, eten)

	parent = experiment.Parent(fien, vocab).With(brief)
	child  = parent.Transfer(eten).With(brief)
)

const dev, test = experiment.Dev, experiment.Test

// brief is 30 steps, with a validation after every 10.
func brief(r *train.Recipe) {
	r.MaxSteps, r.ValidateEvery = 30, 10
}

func TestMain(m *testing.M) {
	home = must(os.MkdirTemp("", "show"))
	if err := os.Setenv("HEIRLOOM_HOME", home); err != nil {
		panic(err)
	}
	scale := must(recipe.LoadScale("smoke"))
	scale.Search.Beam, scale.Seeds = 2, 1
	scale.Rules, scale.Recipe = nil, train.Recipe{ // their own, so that tuning the presets changes no test
		Model: scale.Recipe.Model, Optimizer: train.Optimizer{Name: "adam", Warmup: 20, Rate: 0.06, Beta2: 0.98},
		BatchTokens: 400, Accumulate: 1, MaxLength: 100, ValidateEvery: 100, MaxSteps: 100,
	}
	lab = experiment.NewLab(context.Background(), scale, 1, report.Display{})
	defer func() { _ = os.RemoveAll(home) }()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// shown renders a view as lab.Show does, and checks that its Needs left nothing to compute but token ids.
func shown[T report.Item](t *testing.T, v experiment.View) T {
	t.Helper()
	if err := lab.Resolve(v); err != nil {
		t.Fatal(err)
	}
	stored := func() []string {
		return slices.DeleteFunc(must(filepath.Glob(filepath.Join(lab.Store.Dir, "*"))), func(path string) bool { return strings.Contains(filepath.Base(path), "ids") })
	}
	before := stored()
	item, err := v.Render(lab)
	if err == nil {
		err = lab.Display.Show(item)
	}
	if err != nil {
		t.Fatal(err)
	}
	equal(t, stored(), before)
	return item.(T)
}

func table(t *testing.T, v experiment.View) report.Table {
	t.Helper()
	return shown[report.Table](t, v)
}

func plot[P report.Plot](t *testing.T, v experiment.View) P {
	t.Helper()
	return shown[report.Figure](t, v).Plots[0].(P)
}

func fails(t *testing.T, v experiment.View, want string) {
	t.Helper()
	err := lab.Resolve(v)
	if err == nil {
		_, err = v.Render(lab)
	}
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func near(t *testing.T, got []float64, want ...float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, 1e-5) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %q", part, text)
		}
	}
}

// cells are a table's row, with two places for a float.
func cells(values ...any) (row []string) {
	for _, v := range values {
		if x, ok := v.(float64); ok {
			v = fmt.Sprintf("%.2f", x)
		}
		row = append(row, fmt.Sprint(v))
	}
	return row
}

func share(part, whole int) string { return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole)) }

func between(low, high float64) string { return fmt.Sprintf("%.2f to %.2f", low, high) }

func words(lines ...string) int { return len(strings.Fields(strings.Join(lines, " "))) }

func text(c experiment.Corpus, part experiment.Part) corpus.Corpus { return must(lab.Text(c, part)) }

// readAtAGlance are the first n pairs whose targets have at least 6 words. No toy sentence has over 8.
func readAtAGlance(pairs corpus.Corpus, n int) corpus.Corpus {
	return slices.DeleteFunc(slices.Clone(pairs), func(p corpus.Pair) bool { return words(p.Target) < 6 })[:n]
}

func file(t *testing.T, name string, lines []string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func files(t *testing.T, pairs corpus.Corpus) string {
	t.Helper()
	return file(t, "source.txt", pairs.Sources()) + "," + file(t, "target.txt", pairs.Targets())
}

// saved is the parent, as one that was trained elsewhere.
func saved() experiment.Model { return experiment.Saved(must(lab.Path(parent, ""))) }

// A recital is a Translator that returns chosen lines, which differ by seed.
type recital struct {
	BySeed  [][]string
	Seed    uint64
	Corpora []experiment.Corpus
}

func (recital) String() string                           { return "recital" }
func (recital) Needs(*experiment.Lab) []experiment.Stage { return nil }
func (r recital) TrainedOn() []experiment.Corpus         { return r.Corpora }
func (r recital) Reseed(n uint64) experiment.Translator  { r.Seed += n; return r }
func (r recital) Settings(*experiment.Lab) (any, error)  { return r.BySeed[r.Seed], nil }
func (recital) Close()                                   {}

func (r recital) Decoder(*experiment.Lab, search.Options) (experiment.Decoder, error) { return r, nil }

func (r recital) Translate(context.Context, []string, func(int, int)) (experiment.Decoded, error) {
	return experiment.Decoded{Lines: r.BySeed[r.Seed]}, nil
}

// says is a system that translates c's test set into the given lines.
func says(name string, c experiment.Corpus, bySeed ...[]string) System {
	return As(name, experiment.Translate(recital{BySeed: bySeed, Corpora: []experiment.Corpus{c}}, c, test))
}

// rightLines are the first n references of c's test set, and then lines of the right length with no right letter.
func rightLines(c experiment.Corpus, n int) []string {
	lines := text(c, test).Targets()
	for i := n; i < len(lines); i++ {
		lines[i] = strings.TrimSpace(strings.Repeat("000 ", words(lines[i])))
	}
	return lines
}

// right is a system that gets so many lines right, for each seed.
func right(name string, c experiment.Corpus, bySeed ...int) System {
	var lines [][]string
	for _, n := range bySeed {
		lines = append(lines, rightLines(c, n))
	}
	return says(name, c, lines...)
}

// bleuOf works out by hand the BLEU of getting the first n of some references right, and the rest wrong.
func bleuOf(references []string, n int) float64 {
	product := 1.0
	for shorter := range 4 { // a line has this many fewer n-grams than words
		product *= float64(words(references[:n]...)-shorter*n) / float64(words(references...)-shorter*len(references))
	}
	return 100 * math.Pow(product, 0.25)
}

func bleu(n int) float64 { return bleuOf(text(eten, test).Targets(), n) }

func chrF(n int) float64 {
	return must(score.ChrF().Corpus(rightLines(eten, n), text(eten, test).Targets()))
}

// against is the scorer's own comparison of getting n lines right with getting some others right.
func against(n, others int) score.Estimate {
	return must(score.BLEU(true).Bootstrap(text(eten, test).Targets(), rightLines(eten, others), rightLines(eten, n)))[1]
}
