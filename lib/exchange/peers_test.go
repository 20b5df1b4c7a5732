package exchange_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/exchange"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

var update = flag.Bool("update", false, "write testdata afresh")

func needPeers(t *testing.T) {
	if os.Getenv("HEIRLOOM_PEERS") == "" {
		t.Skip("HEIRLOOM_PEERS does not name a Python with Transformers: make test-peers sets one up and runs this test")
	}
}

func python(t *testing.T, script string, job any) (a answer) {
	t.Helper()
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), os.Getenv("HEIRLOOM_PEERS"), filepath.Join("peers", script))
	cmd.Stdin, cmd.Stderr, cmd.Env = bytes.NewReader(must(json.Marshal(job))), &log, append(cmd.Environ(), "HF_HUB_OFFLINE=1", "OMP_NUM_THREADS=1", "TOKENIZERS_PARALLELISM=false")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, &log)
	}
	must(0, json.Unmarshal(out, &a))
	return a
}

// ask runs a job in Python, and returns it with the answer.
func ask(t *testing.T, model transformer.Trained, j job) (job, answer) {
	for id := range model.Vocab.Size() {
		j.Subwords = append(j.Subwords, model.Vocab.Subword(int32(id)))
	}
	j.Extra = greedy.Extra
	return j, python(t, "run_model.py", j)
}

func realText(t *testing.T, source, language string) catalog.Splits {
	c := experiment.OpenCatalog(filepath.Join(experiment.Home(), "corpora"), report.Display{})
	if shared := os.Getenv("HEIRLOOM_SHARED"); shared != "" && c.Data == "" {
		c.Data = filepath.Join(shared, "corpora", "wmt")
	}
	return must(c.Load(t.Context(), source, language))
}

// A marian is a job for peers/make_marian.py.
type marian struct {
	Folder, Type            string
	Pairs, More             corpus.Corpus // More is only for the pieces
	Rules, Formats          []string
	Pieces, Unlisted, Steps int
	ZeroPadding             bool
	Config                  map[string]any
}

func sized(width, encoder, decoder int, activation string) map[string]any {
	return map[string]any{"d_model": width, "encoder_layers": encoder, "decoder_layers": decoder, "activation_function": activation,
		"encoder_ffn_dim": 2 * width, "decoder_ffn_dim": 2 * width, "encoder_attention_heads": 2, "decoder_attention_heads": 2}
}

func TestPeersRemakeTheFixture(t *testing.T) {
	if needPeers(t); !*update {
		t.Skip("-update is not given")
	}
	fi := toy(t, "fi")
	must(0, os.RemoveAll(fixture))
	must(0, os.MkdirAll(fixture, 0o755))
	python(t, "make_marian.py", marian{fixture, "float16", fi.Train, corpus.Corpus{}, []string{"nmt_nfkc", "identity"},
		[]string{"model.safetensors", "pytorch_model.bin", "legacy.bin"}, 100, 0, 1200, false, sized(24, 2, 1, "swish")})
	j, a := ask(t, must(open(t, fixture)), job{Folder: fixture, Text: slices.Concat(awkward, fi.Dev[:5].Sources()), Lines: fi.Dev[:20].Sources(), Pairs: fi.Dev[:1]})
	write("testdata", "transformers.json", must(json.Marshal(recorded{j, a})))
}

func TestPeersAgreeOnImportedModels(t *testing.T) {
	needPeers(t)
	fi, software, news := toy(t, "fi"), realText(t, "libreoffice", "fi"), realText(t, "wmt", "iu")
	text := slices.Concat(awkward, news.Test[:1000].Sources(), news.Test[:1000].Targets(), software.Dev.Sources())
	short := slices.DeleteFunc(slices.Clone(software.Train), func(p corpus.Pair) bool { return len(p.Source)+len(p.Target) > 70 })
	for name, m := range map[string]marian{
		"as most are":   {Type: "float32", Formats: []string{"legacy.bin"}, ZeroPadding: true, Config: sized(48, 2, 2, "swish")},
		"as tc-big":     {Type: "float16", Formats: []string{"pytorch_model.bin"}, Config: sized(48, 2, 1, "relu")},
		"as fine-tuned": {Type: "bfloat16", Formats: []string{"model.safetensors"}, Config: sized(48, 1, 2, "gelu")},
	} {
		t.Run(name, func(t *testing.T) {
			m.Folder, m.Pairs, m.More = t.TempDir(), slices.Concat(fi.Train, short[:1000]), slices.Concat(software.Train[:5000], news.Train[:300])
			m.Rules, m.Pieces, m.Unlisted, m.Steps = []string{"nmt_nfkc", "nmt_nfkc"}, 1500, 5, 400
			if python(t, "make_marian.py", m); m.Formats[0] == "legacy.bin" {
				must(0, os.Rename(filepath.Join(m.Folder, "legacy.bin"), filepath.Join(m.Folder, "pytorch_model.bin")))
			}
			model := must(open(t, m.Folder))
			j, a := ask(t, model, job{Folder: m.Folder, Text: text, Pairs: slices.Concat(fi.Dev[:3], software.Dev[:3], news.Dev[:2]),
				Lines: slices.Concat(fi.Dev.Sources(), fi.Test.Sources(), software.Dev[:180].Sources(), []string{">>eng<< " + fi.Dev[0].Source})})
			checkAnswer(t, model, j, a)
		})
	}
}

// checkExport has both peers translate some pairs' sources, and Transformers tokenise them and more.
func checkExport(t *testing.T, model transformer.Trained, pairs corpus.Corpus, more ...string) {
	dir := t.TempDir()
	must(0, exchange.Export(dir, model, exchange.Card{}))
	j, a := ask(t, model, job{Folder: dir, Exported: true, Text: slices.Concat(more, pairs.Sources(), pairs.Targets()), Lines: pairs.Sources(), Pairs: pairs[:4]})
	checkAnswer(t, model, j, a)
}

func TestPeersAgreeOnTheQuickStartsChild(t *testing.T) {
	if needPeers(t); os.Getenv("HEIRLOOM_QUICKSTART") == "" {
		t.Skip("make test-peers trains it, and sets HEIRLOOM_QUICKSTART")
	}
	news := realText(t, "wmt", "iu").Test[:1000].Targets()
	checkExport(t, must(open(t, os.Getenv("HEIRLOOM_QUICKSTART"))), realText(t, "libreoffice", "et").Dev, slices.Concat(awkward, news)...)
}

// own returns a smoke lab with a new store, and some splits as a user's files.
func own(t *testing.T, splits catalog.Splits) (*experiment.Lab, experiment.Corpus) {
	dir := t.TempDir()
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	file := func(name string, c corpus.Corpus) string {
		write(dir, name+".src", []byte(strings.Join(c.Sources(), "\n")+"\n"))
		write(dir, name+".tgt", []byte(strings.Join(c.Targets(), "\n")+"\n"))
		return filepath.Join(dir, name+".src") + "," + filepath.Join(dir, name+".tgt")
	}
	files := experiment.Files{Name: "child", Train: file("train", splits.Train), Dev: file("dev", splits.Dev), Test: file("test", splits.Test), Force: true}
	return experiment.NewLab(t.Context(), must(recipe.LoadScale("smoke")), 1, report.Display{}), experiment.Own(files)
}

func TestPeersAgreeOnAUsersModelWithCombiningMarks(t *testing.T) {
	needPeers(t)
	khmer, splits := realText(t, "libreoffice", "km"), toy(t, "fi")
	marks := strings.NewReplacer("a", "ा", "e", "े", "i", "ि", "o", "ो", "u", "ु", "k", "क", "t", "त", "l", "ल", "m", "म", "n", "न्\u200d", "r", "र", "s", "स")
	for _, part := range []corpus.Corpus{splits.Train, splits.Dev, splits.Test} {
		for i, p := range part {
			part[i] = corpus.Pair{Source: marks.Replace(p.Source), Target: marks.Replace(p.Target)}
		}
	}
	splits.Train = slices.Concat(splits.Train, khmer.Train[:100])
	lab, child := own(t, splits)
	baseline := experiment.NewColdStart(experiment.Saved(fixture), child).Baseline
	baseline.Vocab = baseline.Vocab.WithSize(1000)
	model := must(lab.Trained(baseline))
	if model.Vocab.Rule() != wordpiece.KeepMarks {
		t.Fatalf("the rule is %s", model.Vocab.Rule())
	}
	checkExport(t, model, slices.Concat(splits.Dev, splits.Test), slices.Concat(awkward, khmer.Dev.Sources())...)
}

func TestPeersAgreeOnAChildOfAMarianParent(t *testing.T) {
	needPeers(t)
	for name, turn := range map[string]func(corpus.Corpus) corpus.Corpus{"a new source script": slices.Clone[corpus.Corpus], "a new target script": corpus.Corpus.Reverse} {
		t.Run(name, func(t *testing.T) {
			iu := toy(t, "iu")
			iu.Train, iu.Dev, iu.Test = turn(iu.Train), turn(iu.Dev), turn(iu.Test)
			lab, child := own(t, iu)
			model := must(lab.Trained(experiment.NewColdStart(experiment.Saved(fixture), child).Children[0]))
			checkExport(t, model, slices.Concat(iu.Dev, iu.Test), awkward...)
		})
	}
}
