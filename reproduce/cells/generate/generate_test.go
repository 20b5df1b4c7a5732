package main

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/heirloom-mt/heirloom/reproduce/internal/ipynb"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// staleness returns how the files in cellsDir differ from those that the notebooks give.
func staleness(t *testing.T, notebooksDir, cellsDir string) string {
	t.Helper()
	want, err := generate(notebooksDir, cellsDir)
	if err != nil {
		t.Fatal(err)
	}
	have, err := generated(cellsDir)
	if err != nil {
		t.Fatal(err)
	}
	return cmp.Diff(have, want)
}

func TestCopyIsFresh(t *testing.T) {
	if diff := staleness(t, "../../../notebooks", ".."); diff != "" {
		t.Errorf("reproduce/cells is stale; run go generate ./reproduce/cells (-have +want):\n%s", diff)
	}
}

func TestGolden(t *testing.T) {
	if *update {
		if err := run([]string{"testdata/notebooks", "testdata/cells"}); err != nil {
			t.Fatal(err)
		}
	}
	if diff := staleness(t, "testdata/notebooks", "testdata/cells"); diff != "" {
		t.Errorf("if this is intended, run with -update (-golden +got):\n%s", diff)
	}
}

// write saves a notebook of code cells in dir.
func write(t *testing.T, dir, name string, sources ...string) {
	t.Helper()
	n := ipynb.Notebook{Format: 4}
	for _, source := range sources {
		n.Cells = append(n.Cells, ipynb.Cell{Type: "code", Source: ipynb.Text(source)})
	}
	if err := n.Write(filepath.Join(dir, name)); err != nil {
		t.Fatal(err)
	}
}

func TestRenamedNotebookLeavesNoPackageBehind(t *testing.T) {
	notebooks, cells := t.TempDir(), t.TempDir()
	write(t, notebooks, "01-old.ipynb", "var a = 1")
	if err := run([]string{notebooks, cells}); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(filepath.Join(notebooks, "01-old.ipynb"), filepath.Join(notebooks, "01-young.ipynb")); err != nil {
		t.Fatal(err)
	}
	if staleness(t, notebooks, cells) == "" {
		t.Error("the copy does not count as stale")
	}
	if err := run([]string{notebooks, cells}); err != nil {
		t.Fatal(err)
	}
	files, err := generated(cells)
	if got, want := slices.Sorted(maps.Keys(files)), []string{indexFile, filepath.Join("young", packageFile)}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestRejectedCells(t *testing.T) {
	const first = "import \"math/rand/v2\"\nvar a = rand.Int\ntype T int\nfunc (T) M() {}"
	for source, want := range map[string]string{
		"var b, a = 1, 2":                 "a is already declared by cell 1",
		"func T() {}":                     "T is already declared by cell 1",
		"func (*T) M() {}":                "T.M is already declared by cell 1",
		`import "crypto/rand"`:            "rand is already declared by the import of math/rand/v2",
		"var lab = 1":                     "lab is already declared by the set-up cell",
		"func main() {}":                  "main is already declared by %%",
		"func init() {}":                  "func init would run",
		"\nvar b = show.Table(lab.Scale)": "line 2: only the code after %% may use lab",
		"func f() { lab.Run(a) }":         "line 1: only the code after %% may use lab",
		"!ls":                             `line 1: "!ls" cannot run`,
		"%%\n//gonb:%env A 1":             `line 2: "%env A 1" cannot run`,
		"%% -flag":                        `line 1: "%% -flag" cannot run`,
		"%%\n%%":                          `line 2: "%%" cannot run`,
		"b := 1":                          "line 1: expected declaration",
		"var b int\n%%\nb = )":            "line 3: expected operand",
	} {
		dir := t.TempDir()
		write(t, dir, "01-bad.ipynb", first, source)
		want = "01-bad.ipynb, cell 2: " + want
		if _, err := generate(dir, t.TempDir()); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", source, err, want)
		}
	}
}

func TestRejectedNames(t *testing.T) {
	for name, want := range map[string]string{
		"Untitled.ipynb":    "two digits and lower-case words",
		"02-generate.ipynb": "cannot name its package",
		"02-a-b.ipynb":      "different numbers and different names",
		"01-c.ipynb":        "different numbers and different names",
	} {
		dir := t.TempDir()
		write(t, dir, "01-ab.ipynb")
		write(t, dir, name)
		if _, err := generate(dir, t.TempDir()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}
