package bench

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func peerPython(t *testing.T) string {
	python := os.Getenv("HEIRLOOM_PEERS")
	if python == "" {
		t.Skip("HEIRLOOM_PEERS does not name a Python with PyTorch: make test-peers sets one up and runs this test")
	}
	return python
}

func checkClose(t *testing.T, name string, got, want []float32) {
	t.Helper()
	var off, size float64
	for i := range min(len(got), len(want)) {
		off, size = math.Hypot(off, float64(got[i]-want[i])), math.Hypot(size, float64(want[i]))
	}
	if len(got) != len(want) || !(off < 1e-4*size) {
		t.Errorf("%s: %d values are off by %g from PyTorch's %d, of size %g", name, len(got), off, len(want), size)
	}
}

// randomModel has no weight at its initial 0 or 1, where a mistake would not show.
func randomModel() transformer.Trained {
	vocab := wordpiece.Build([]string{"kala maja kana"}, 60)
	c := transformer.Config{Vocab: vocab.Size(), Layers: 2, Width: 32, FeedForward: 48, Heads: 4}
	model, r := transformer.Trained{Config: c, Vocab: vocab, Weights: c.Init(1)}, rand.New(rand.NewPCG(1, 1))
	for _, values := range model.Weights[1:] {
		for j := range values {
			values[j] += 0.3 * float32(r.NormFloat64())
		}
	}
	return model
}

// Heirloom runs packed rows and PyTorch padded ones, from one file of weights.
func TestThePeersAreTheSameModel(t *testing.T) {
	python, dir, b := peerPython(t), t.TempDir(), must(backend.Open())
	model, r := randomModel(), rand.New(rand.NewPCG(2, 2))
	c := model.Config
	w := &Workload{Config: c, Recipe: train.Recipe{Smoothing: 0.1}}
	source, target := transformer.Rows{Sentences: make([][]transformer.Sentence, 2), Length: 30}, transformer.Rows{Length: 24}
	target.Sentences = make([][]transformer.Sentence, 2)
	sentence := func(n int) (s transformer.Sentence) {
		for range n - 1 {
			s = append(s, 2+r.Int32N(int32(c.Vocab-2)))
		}
		return append(s, wordpiece.EOS)
	}
	for i, n := range []int{5, 11, 8, 3, 14, 7} { // the targets fill both rows exactly
		pair := train.Pair{Source: sentence(4 + i), Target: sentence(n)}
		w.Pairs, w.Sources = append(w.Pairs, pair), append(w.Sources, pair.Source)
		source.Sentences[i/3], target.Sentences[i/3] = append(source.Sentences[i/3], pair.Source), append(target.Sentences[i/3], pair.Target)
	}
	if err := errors.Join(w.save(dir), train.SaveModel(filepath.Join(dir, train.ModelFile), model)); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), python, "-B", "peers/oracle.py", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var want struct {
		Losses    []float32
		Logits    [][]float32
		Gradients map[string][]float32
		Greedy    [][]int32
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "oracle.json"))), &want); err != nil {
		t.Fatal(err)
	}

	checkClose(t, "the peer's loss on packed rows", want.Losses[1:], want.Losses[:1])

	n := len(model.Weights)
	got := transformer.Download(b, b.Program("oracle", func(in []*graph.Node) []*graph.Node {
		m := transformer.New(c, in[:n])
		loss := graph.DivScalar(m.Loss(in[n], in[n+1], 0.1), 2*target.Length)
		return append(autodiff.Gradient(loss, in[:n]...), m.Logits(in[n], in[n+1]))
	}).Run(model.Weights.Upload(b, c.Params()), source.Upload(b), target.Upload(b)))
	checkClose(t, "logits", got[n], slices.Concat(want.Logits...))
	for i, p := range c.Params() {
		checkClose(t, "the gradient of "+p.Name, got[i], want.Gradients[p.Name])
	}

	searcher := must(search.New(b, model, search.Options{Beam: 1}))
	defer searcher.Close()
	for i, h := range must(searcher.Search(t.Context(), w.Sources)) {
		if !slices.Equal(h.IDs, want.Greedy[i]) {
			t.Errorf("greedy search gives %v, and Transformers %v", h.IDs, want.Greedy[i])
		}
	}
}

// CTranslate2 is given a model through Transformers' layout, and must then translate as Heirloom does.
func TestThePeersConverterKeepsTheModel(t *testing.T) {
	f := field{Race: Race{Python: peerPython(t)}, dir: t.TempDir()}
	model, w := randomModel(), new(Workload)
	w.Config, w.Sources = model.Config, []transformer.Sentence{{5, 9, 4, 1}, {7, 3, 8, 8, 12, 20, 1}}
	if err := errors.Join(os.CopyFS(f.dir, peers), w.save(f.dir), train.SaveModel(filepath.Join(f.dir, train.ModelFile), model)); err != nil {
		t.Fatal(err)
	}
	convert, types := f.converter(t.Context(), []string{"float32"})
	if types == nil {
		t.Skip("the peers' Python has no CTranslate2")
	}
	if err := convert(); err != nil {
		t.Fatal(err)
	}
	out, _, err := f.python(oneThread, "ct2.py", "translate", "float32", "1", "1").output(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	searcher := must(search.New(must(backend.Open()), model, search.Options{Beam: 1, Extra: search.Paper().Extra}))
	defer searcher.Close()
	var want []byte
	for _, h := range must(searcher.Search(t.Context(), w.Sources)) {
		ids := slices.DeleteFunc(h.IDs, func(id int32) bool { return id == wordpiece.EOS })
		want = append(append(want, must(json.Marshal(ids))...), '\n')
	}
	if string(out) != string(want) {
		t.Errorf("CTranslate2 gives\n%sand Heirloom\n%s", out, want)
	}
}

func TestThePeersRunTheWorkload(t *testing.T) {
	f := field{Race: Race{Python: peerPython(t)}, dir: t.TempDir()}
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	t.Setenv("TORCHDYNAMO_DISABLE", "1") // compiling takes a minute
	if err := errors.Join(os.CopyFS(f.dir, peers), Task(t.Context(), "prepare", f.dir, "smoke", nil, report.Display{})); err != nil {
		t.Fatal(err)
	}
	for _, c := range []command{f.python(nil, "peer.py", "eager"), f.python(nil, "peer.py", "packed"), f.python(nil, "peer.py", "decode", "4")} {
		if m, err := f.once(t.Context(), &Entry{command: c}, 8); err != nil || m.Rate <= 0 || m.peakMB < 50 || !strings.HasSuffix(m.Backend, "on cpu") {
			t.Errorf("%v: got %+v, %v", c.args, m, err)
		}
	}
}
