package exchange_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/exchange"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// fixture is a Marian model that Transformers trained on toy Finnish. TestPeersRemakeTheFixture writes it.
const fixture = "testdata/marian"

var awkward = []string{
	"", " ", "  two  spaces\tand a tab ", "no\u00a0break\u3000wide\u2028line", "zero\u200bwidth soft\u00adhyphen \ufeffmark\u200d", "ﬁ ① ㎏ Ａｂｃ ½ ™ …",
	"a\u0308 o\u0303 \u0301alone e\u0323\u0302", "한국어 \u1112\u1161\u11ab", "😀👨‍👩‍👧 ❤️x ❤️ x", "ᐃᓄᒃᑎᑐᑦ, 中文。 हिन्दी ភាសាខ្មែរ", "\x01 bell\a\x7f", "▁ ▁a▁▁ b▁",
	"1000000 0000000 ....... ------- !!!!! aaaaaaa", `a_b __ \ \\u \12; \u_ 1;`, "<pad> </s> <unk> <pad>_ <EOS>_", "“quoted” ‘so’ – it's , odd . € 5",
	">>eng<< tagged", ">>fin<<tight", ">>xyz<< unknown tag", ">> no end", "late >>eng<< tag", ">>eng<<", "\ufffd", strings.Repeat("pitkä", 30),
}

var greedy = search.Options{Beam: 1, Extra: 10}

var cpu = sync.OnceValue(func() *backend.Backend { return must(backend.Open()) })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func toy(t *testing.T, language string) catalog.Splits {
	return must(catalog.Catalog{}.Load(t.Context(), catalog.Toy, language))
}

func open(t *testing.T, name string) (transformer.Trained, error) {
	source, err := exchange.Find(t.Context(), name, report.Display{})
	if err != nil {
		return transformer.Trained{}, err
	}
	state, err := source.Load()
	if err != nil {
		return transformer.Trained{}, err
	}
	return state.Trained, nil
}

func read(path ...string) []byte { return must(os.ReadFile(filepath.Join(path...))) }

func write(dir, name string, contents []byte) {
	must(0, os.WriteFile(filepath.Join(dir, name), contents, 0o644))
}

// copyOf returns the fixture with only one file of weights, under the name that Transformers gives it.
func copyOf(t *testing.T, weights string) string {
	dir := t.TempDir()
	for _, name := range []string{"config.json", "generation_config.json", "vocab.json", "source.spm", "target.spm", weights} {
		write(dir, strings.Replace(name, "legacy", "pytorch_model", 1), read(fixture, name))
	}
	return dir
}

// A job and an answer are those of peers/run_model.py.
type job struct {
	Folder      string
	Exported    bool
	Text, Lines []string      // to tokenise, and to translate
	Pairs       corpus.Corpus // whose logits are wanted
	Subwords    []string
	Extra       int
}

type answer struct {
	Sources, Targets           [][]string
	Logits                     [][]float32
	Decoded, Greedy, Converted []string
}

func subwords(vocab *wordpiece.Vocab, ids []int32) (list []string) {
	for _, id := range ids {
		list = append(list, vocab.Subword(id))
	}
	return list
}

func sentence(vocab *wordpiece.Vocab, side wordpiece.Side, text string) transformer.Sentence {
	return append(vocab.EncodeAs(side, text), wordpiece.EOS)
}

// logits is [T, V], flat.
func logits(model transformer.Trained, p corpus.Pair) []float32 {
	program := cpu().Program("logits", func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{transformer.New(model.Config, in).Logits(in[len(in)-2], in[len(in)-1])}
	})
	defer program.Close()
	inputs := model.Weights.Upload(cpu(), model.Config.Params())
	for side, text := range []string{p.Source, p.Target} {
		s := sentence(model.Vocab, wordpiece.Side(side), text)
		inputs = append(inputs, transformer.Rows{Sentences: [][]transformer.Sentence{{s}}, Length: len(s)}.Upload(cpu()))
	}
	return backend.Download[float32](cpu(), program.Run(nil, inputs...)[0])
}

// fromEOS makes logits comparable with an export's, which may all be shifted, and has none for padding.
func fromEOS(logits []float32, vocab int) (relative []float32) {
	for row := range slices.Chunk(logits, vocab) {
		for _, x := range row[wordpiece.EOS:] {
			relative = append(relative, x-row[wordpiece.EOS])
		}
	}
	return relative
}

func distance(a, b []float32) (most float64) {
	if len(a) != len(b) || len(a) == 0 {
		return math.Inf(1)
	}
	for i := range a {
		most = max(most, math.Abs(float64(a[i]-b[i])))
	}
	return most
}

// checkAnswer compares a peer's tokens, logits and translations with the model's.
func checkAnswer(t *testing.T, model transformer.Trained, j job, a answer) {
	t.Helper()
	vocab, tolerance := model.Vocab, 1e-3
	if !model.Config.Marian {
		tolerance = 1e-2 // Pegasus's norms have another epsilon
	}
	for i, line := range j.Text {
		if !model.Config.Marian { // SentencePiece does its own cleaning
			line = corpus.Clean(strings.Join(strings.FieldsFunc(line, func(r rune) bool { return corpus.Invisible(r) && !vocab.Has(r) }), ""))
		}
		for side, want := range [][]string{a.Sources[i], a.Targets[i]} {
			if got := subwords(vocab, sentence(vocab, wordpiece.Side(side), line)); !slices.Equal(got, want) {
				t.Errorf("side %d of %q:\n got %q\nwant %q", side, line, got, want)
			}
		}
		staysANumber := func(r rune) bool { return !model.Config.Marian && !vocab.Has(r) && r >= 0x180 && r>>8 != 0x20 }
		if got := vocab.Decode(vocab.EncodeAs(wordpiece.Target, line)); got != a.Decoded[i] && !strings.ContainsFunc(line, staysANumber) {
			t.Errorf("%q decodes as %q, and in Transformers as %q", line, got, a.Decoded[i])
		}
	}
	furthest := 0.0
	for i, p := range j.Pairs {
		got, want := logits(model, p), a.Logits[i]
		if j.Exported {
			got, want = fromEOS(got, vocab.Size()), fromEOS(want, vocab.Size())
		}
		furthest = max(furthest, distance(got, want))
	}
	if t.Logf("%d lines tokenised; the logits differ by at most %.1e", len(j.Text), furthest); !(furthest <= tolerance) {
		t.Errorf("the logits must agree to %g", tolerance)
	}

	searcher := must(search.New(cpu(), model, greedy))
	defer searcher.Close()
	ours := must(searcher.Translate(t.Context(), must(corpus.Map(corpus.StreamOf(j.Lines), corpus.Clean).Collect())))
	for peer, theirs := range map[string][]string{"Transformers": a.Greedy, "CTranslate2": a.Converted} {
		if peer == "CTranslate2" && !j.Exported {
			continue
		}
		same, distinct := 0, map[string]bool{}
		for i := range ours {
			if distinct[ours[i]] = true; ours[i] == theirs[i] {
				same++
			} else {
				t.Logf("%s writes %q for our %q", peer, theirs[i], ours[i])
			}
		}
		if t.Logf("%s: %d of %d greedy translations are the same, and %d are distinct", peer, same, len(ours), len(distinct)); 100*same < 99*len(ours) || 4*len(distinct) < len(ours) {
			t.Error("99% must be the same, and a quarter distinct for that to mean something")
		}
	}
}
