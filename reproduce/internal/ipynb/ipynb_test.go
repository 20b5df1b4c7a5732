package ipynb

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTidy(t *testing.T) {
	want, err := os.ReadFile("testdata/tidy.ipynb")
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{"testdata/executed.ipynb", "testdata/tidy.ipynb"} {
		n, err := Read(source)
		if err != nil {
			t.Fatal(err)
		}
		n.Tidy(strings.NewReplacer("/home/me/", "~/"))
		path := filepath.Join(t.TempDir(), "tidy.ipynb")
		if err := n.Write(path); err != nil {
			t.Fatal(err)
		}
		got, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("tidying %s (-want +got):\n%s", source, diff)
		}
	}
}

func TestFailure(t *testing.T) {
	stream := func(name string, text Text) Output { return Output{Type: "stream", Stream: name, Text: text} }
	setup := map[string]any{"tags": []any{"setup"}}
	for name, c := range map[string]struct {
		cell  Cell
		fails bool
	}{
		"error output":     {Cell{Outputs: []Output{{Type: "error"}}}, true},
		"panic in pieces":  {Cell{Outputs: []Output{stream("stderr", "pan"), stream("stderr", "ic: no")}}, true},
		"set-up complains": {Cell{Metadata: setup, Outputs: []Output{stream("stderr", "go: not found")}}, true},
		"warning":          {Cell{Outputs: []Output{stream("stderr", "slow backend")}}, false},
		"quoted panic":     {Cell{Outputs: []Output{stream("stdout", "panic: a word")}}, false},
	} {
		n := Notebook{Cells: []Cell{{}, c.cell}}
		if err := n.Failure(); (err != nil) != c.fails || (c.fails && !strings.HasPrefix(err.Error(), "cell 2 ")) {
			t.Errorf("%s: got %v, want failure of cell 2: %v", name, err, c.fails)
		}
	}
}
