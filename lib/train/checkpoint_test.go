package train

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func savedModel(t *testing.T) (*State, string) {
	t.Helper()
	state, path := newState(newJob()), filepath.Join(t.TempDir(), ModelFile)
	if err := SaveModel(path, state.Trained); err != nil {
		t.Fatal(err)
	}
	return state, path
}

func TestAModelTranslatesButDoesNotTrain(t *testing.T) {
	state, path := savedModel(t)
	got := must(LoadModel(path))
	if got.Config != state.Config || got.Vocab.Hash() != state.Vocab.Hash() || !reflect.DeepEqual(got.Weights, state.Weights) {
		t.Error("the model changed on disk")
	}
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "only for translating") {
		t.Errorf("training on from an average: %v", err)
	}
	if _, err := Load(path + "x"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

// testdata/format1.npz was saved in the middle of a validation interval, so it holds every kind of tensor. It must never be rewritten.
func TestFormat1Opens(t *testing.T) {
	s := must(Load("testdata/format1.npz"))
	p := s.Progress
	if s.Step != 10 || s.Optimizer.Name != "adam" || s.Config.Width != 4 || len(p.Curve) != 1 || p.Curve[0].Step != 6 ||
		len(p.Best) != len(s.Weights) || len(p.CheckpointSum) != len(s.Weights) || len(s.Moments) != 2*len(s.Weights) ||
		len(s.Vocab.Encode("kala")) != 1 {
		t.Errorf("got step %d, %+v, %+v, %v", s.Step, s.Optimizer, s.Config, p.Curve)
	}
	if got := train(t, s, newJob()); got.Step != 20 || len(got.Progress.Curve) != 4 {
		t.Errorf("it resumed to step %d", got.Step)
	}
}

func TestDamageIsNamedOrHarmless(t *testing.T) {
	state, path := savedModel(t)
	good, r := must(os.ReadFile(path)), rand.New(rand.NewPCG(1, 1))
	for i := range 200 {
		bad := bytes.Clone(good)
		if at := r.IntN(len(bad)); i%4 == 0 {
			bad = bad[:at]
		} else {
			bad[at] ^= 1 << r.IntN(8)
		}
		if err := os.WriteFile(path, bad, 0o644); err != nil {
			t.Fatal(err)
		}
		got, err := LoadModel(path)
		if err == nil && !reflect.DeepEqual(got.Weights, state.Weights) || err != nil && !strings.Contains(err.Error(), "is damaged") {
			t.Fatalf("change %d: %v", i, err)
		}
	}
}

func TestMismatchesAreNamed(t *testing.T) {
	for _, c := range []struct{ member, old, new, want string }{
		{"heirloom.json", `"format":1`, `"format":3`, "update Heirloom"},
		{"heirloom.json", `"feed_forward":32`, `"feed_forward":64`, "not float32 of shape [32 64]"},
		{"heirloom.json", `"layers":1`, `"layers":1000000000`, "more weights than the file holds"},
		{"heirloom.json", `"width":32`, `"width":4000000000000000000`, "more weights than the file holds"},
		{"heirloom.json", `"width":32`, `"width":-32`, "impossible model"},
		{"weights/target_space.npy", "(32,), }       ", "(320000000,), }", "not float32 of shape [32]"},
		{"weights/target_space.npy", "(32,)", "(-3,)", "not float32 of shape [32]"},
		{"weights/encoder/norm/gain.npy", "\x00\x00\x80\x3f", "\x00\x00\xc0\x7f", "not finite"},
		{"vocab.txt", "'kala_'", "'kola_'", "vocabulary is not the one"}, // of the same size
	} {
		_, path := savedModel(t)
		original := must(os.ReadFile(path))
		in := must(zip.NewReader(bytes.NewReader(original), int64(len(original))))
		var changed bytes.Buffer
		out := zip.NewWriter(&changed)
		for _, f := range in.File {
			data := must(fs.ReadFile(in, f.Name))
			if f.Name == c.member {
				data = bytes.Replace(data, []byte(c.old), []byte(c.new), 1)
			}
			must(must(out.Create(f.Name)).Write(data))
		}
		if err := errors.Join(out.Close(), os.WriteFile(path, changed.Bytes(), 0o644)); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadModel(path); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %q", c.new, err, c.want)
		}
	}
}
