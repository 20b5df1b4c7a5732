package experiment

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/heirloom-mt/heirloom"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/stage/code"
	"github.com/heirloom-mt/heirloom/lib/train"
)

func shorterThan(n int) func(corpus.Pair) bool {
	return func(p corpus.Pair) bool { return len(p.Source) < n }
}

func TestKeysFollowEverySetting(t *testing.T) {
	key := func(s Stage, change func(*Lab)) string {
		lab, _ := newLab(t.Context(), t, t.TempDir())
		change(lab)
		return must(lab.Key(s))
	}
	same := func(*Lab) {}
	keys := []string{
		key(output, same),
		key(output, func(l *Lab) { l.Seed++ }),
		key(output, func(l *Lab) { l.Scale.Corpora = "libreoffice" }),
		key(output, func(l *Lab) { l.Scale.Vocab++ }),
		key(output, func(l *Lab) { l.Scale.Recipe.Model.Layers++ }),
		key(output, func(l *Lab) { l.Scale.Recipe.Smoothing += 0.01 }),
		key(output, func(l *Lab) { l.Scale.Search.Beam++ }),
		key(output.WithAlpha(0), same),
		key(output.Unaveraged(), same),
		key(child.Translate(eten, Dev), same),
		key(child.WithDropout(0.41).Translate(eten, Test), same),
		key(child.WithSchedule(func(int) float64 { return 1 }).Translate(eten, Test), same),
		key(child.WithSchedule(func(int) float64 { return 2 }).Translate(eten, Test), same),
		key(child.Translate(eten.Filter(shorterThan(30), 30), Test), same),
		key(child.Translate(eten.Filter(shorterThan(40), 40), Test), same),
		key(parent.WithRate(0.01).Transfer(eten).WithSteps(20).Translate(eten, Test), same),
		key(parent.Transfer(eten.Sample(0.5)).WithSteps(20).Translate(eten, Test), same),
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(keys))); len(distinct) != len(keys) {
		t.Errorf("some of these are equal: %v", keys)
	}
	trained, corpora := key(child, same), key(vocab, same)
	if trained != key(child, func(l *Lab) { l.Scale.Search.Beam++; l.Scale.Seeds++ }) || trained != key(child.Named("mine").With(func(*train.Recipe) {}), same) {
		t.Error("another beam, number of seeds, name or place of the store would train the model again")
	}
	for _, backend := range []string{"go", "xla:cpu"} {
		if t.Setenv("GOMLX_BACKEND", backend); key(output, same) != keys[0] {
			t.Errorf("the backend %s changes a key", backend)
		}
	}
	if t.Setenv("HEIRLOOM_PRECISION", "bfloat16"); key(child, same) == trained || key(vocab, same) != corpora {
		t.Error("the precision is not in a model's key, or is in a vocabulary's")
	}
}

// edited returns the index of a copy of the library, with text inserted into a file: after other text, or if that
// starts a function, at the top of its body.
func edited(t *testing.T, file, after, text string) *code.Index {
	t.Helper()
	files := fstest.MapFS{}
	for _, name := range append(must(fs.Glob(heirloom.Source, "lib/*/*.go")), "go.mod") {
		files[name] = &fstest.MapFile{Data: must(fs.ReadFile(heirloom.Source, name))}
	}
	source := string(must(fs.ReadFile(files, "lib/"+file)))
	at := strings.Index(source, after)
	if at < 0 {
		t.Fatalf("%s has no %q", file, after)
	}
	if at += len(after); strings.HasPrefix(after, "func ") {
		at += strings.Index(source[at:], "{\n") + 1
	}
	files["lib/"+file].Data = []byte(source[:at] + text + source[at:])
	return code.NewIndex(files, unfollowed...)
}

const statement = "\nprintln()"

func TestAnEditToTheLossTrainsAgainAndACommentDoesNot(t *testing.T) {
	lab, log := newLab(t.Context(), t, t.TempDir())
	m := parent.WithSteps(2)
	must(0, lab.Resolve(m))
	for edit, want := range map[string]int{"\n// a remark\n": 0, "\nsmoothing /= 2": 1} {
		t.Run(edit, func(t *testing.T) {
			lab.code = edited(t, "transformer/loss.go", "func (m *Model) Loss(", edit)
			log.Reset()
			if must(0, lab.Resolve(m)); strings.Count(log.String(), "greedy dev") != want {
				t.Errorf("want %d models trained:\n%s", want, log)
			}
		})
	}
}

func TestAnEditChangesTheKeysOfAllThatItCanAffectAndNoOthers(t *testing.T) {
	encs := Pairs("en", "cs")
	stages := map[string]Stage{
		"corpus": fien, "mono": enfi.Mono(), "sample": eten, "filter": fien.Filter(corpus.Pair.Overlong), "avoid": fien.Avoiding(Pairs("et", "en")),
		"vocab": vocab, "ids": ids{fien, vocab, 100}, "model": parent, "translation": output, "backtranslation": synthetic,
		"mix": enfi.Plus(synthetic, Filtered), "best": Best{[]Model{child}},
		"ranking": encs.RankedBy(encs.Mono()), "chimera": PhraseBased(encs, encs.Mono()), "phrases": PhraseBased(encs, encs.Mono()).On(Test),
	}
	keys := func(t *testing.T, index *code.Index) map[string]string {
		lab, _ := newLab(t.Context(), t, t.TempDir())
		lab.code = index
		keys := map[string]string{"extraction": extractorOf(index)}
		for name, s := range stages {
			keys[name] = must(lab.Key(s))
		}
		return keys
	}
	before := keys(t, code.NewIndex(heirloom.Source, unfollowed...))
	if got := labAt(t, "smoke").Catalog.Code; got == "" || got != before["extraction"] {
		t.Errorf("the catalogue's code is %q, want %q", got, before["extraction"])
	}
	const models = "model translation backtranslation mix best"
	all := strings.Join(slices.Collect(maps.Keys(before)), " ")
	// Methods are followed by name, so small steps on text reach more stages than call them. There "..." allows that.
	for _, c := range []struct{ file, after, text, want string }{
		{"transformer/loss.go", "func (m *Model) Loss(", statement, models},
		{"transformer/model.go", "func (m *Model) sublayer(", statement, models},
		{"transformer/model.go", "func PositionSignal(", statement, models},
		{"transformer/gradients.go", "func layerNorm(", statement, models},
		{"transformer/config.go", "func glorot(", statement, models},
		{"train/adam.go", "func (adam) update(", statement, models},
		{"train/adafactor.go", "func (adafactor) LearningRate(", statement, models},
		{"train/batches.go", "func pack(", statement, models},
		{"train/loop.go", "func (l *loop) validate(", statement, models},
		{"train/state.go", "func (s *State) Transfer(", statement, "translation best"},
		{"search/beam.go", "func (b *beam) advance(", statement, models}, // validation searches too
		{"score/bleu.go", "func measureBLEU(", statement, models + " chimera phrases"},
		{"wordpiece/build.go", "func (b *builder) build(", statement, "vocab ids " + models},
		{"wordpiece/vocab.go", "func (v *Vocab) Encode(", statement, "ids ... " + models},
		{"corpus/synthetic.go", "func Repeats(", statement, "mix ..."},
		{"corpus/corpus.go", "func Draw(", statement, "sample vocab ids ranking chimera phrases ... " + models},
		{"experiment/filter.go", "func (f filter) Apply(", statement, "filter ..."},
		{"experiment/avoid.go", "func (a avoid) Apply(", statement, "avoid ..."},
		{"experiment/sample.go", "func (s sample) resize(", statement, "sample vocab ids ... " + models},
		{"catalog/toy.go", "func randomClause(", statement, all},
		{"catalog/help.go", "func writeVisible(", statement, all},
		{"catalog/split.go", "func split(", statement, all},
		{"chimera/mert.go", "func climb(", statement, "chimera phrases"},
		{"chimera/decoder.go", "func (d *search) expand(", statement, "chimera phrases"},
		{"chimera/selection.go", "func NewSelector(", statement, "ranking ..."},

		{"experiment/training.go", `Logf("`, "Note: ", ""},
		{"experiment/streams.go", `errors.New("`, "alas, ", ""},
		{"experiment/corpus.go", "func (c Corpus) variant(", statement, ""},
		{"experiment/model.go", "func (m Model) Demands(", statement, ""},
		{"experiment/downloads.go", "func (p *Plan) Obtain(", statement, ""},
		{"show/scores.go", "func ", statement, ""},
		{"report/table.go", "func ", statement, ""},
		{"catalog/download.go", "func ", statement, ""},
		{"stage/store.go", "func WriteFile(", statement, ""},
	} {
		t.Run(c.file+" "+c.after, func(t *testing.T) {
			after := keys(t, edited(t, c.file, c.after, c.text))
			maps.DeleteFunc(after, func(name, key string) bool { return key == before[name] })
			got, want := slices.Sorted(maps.Keys(after)), slices.Sorted(strings.FieldsSeq(c.want))
			if slices.Contains(want, "...") {
				want = want[1:]
				got = slices.DeleteFunc(got, func(name string) bool { return !slices.Contains(want, name) })
			}
			if !slices.Equal(got, want) {
				t.Errorf("the keys of %v changed, want those of %v", got, want)
			}
		})
	}
}
