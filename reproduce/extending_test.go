package reproduce

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/heirloom-mt/heirloom/reproduce/internal/ipynb"
)

const extending = "testdata/90-extending.ipynb"

// buildWith returns the command as go generate and go build would make it from some notebooks, given by name and text.
func buildWith(t *testing.T, notebooks map[string]string) (heirloom string) {
	t.Helper()
	dir, cells := t.TempDir(), t.TempDir()
	for name, text := range notebooks {
		must(t, os.WriteFile(filepath.Join(dir, name+".ipynb"), []byte(text), 0o600))
	}
	must(t, command(t, ".", nil, "go", "run", "./cells/generate", dir, cells))
	packages, err := fs.Glob(os.DirFS(cells), "*/cells.go")
	must(t, err)
	replaced := map[string]string{}
	for _, name := range append(packages, "all.go") {
		replaced[filepath.Join("cells", name)] = filepath.Join(cells, name)
	}
	return build(t, replaced)
}

func storedKeys(t *testing.T, home string) []string {
	t.Helper()
	records, err := fs.Glob(os.DirFS(home), "stages/*/record.json")
	must(t, err)
	return records
}

func TestANotebookThatChangesEverything(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(extending)
	must(t, err)
	edits := []struct {
		name, old, new string
		trained        int
	}{
		{"91-comment", "return Neg(", "/* a remark */ return  Neg(", 0},
		{"92-function", "Square(OneMinus(Exp(logP)))", "OneMinus(Exp(logP))", 1},
		{"93-constant", "sharpness = 2", "sharpness = 3", 1},
	}
	notebooks := map[string]string{"90-extending": string(text)}
	for _, e := range edits {
		if notebooks[e.name] = strings.Replace(string(text), e.old, e.new, 1); notebooks[e.name] == string(text) {
			t.Fatalf("%s has no %q", extending, e.old)
		}
	}
	heirloom, home, out := buildWith(t, notebooks), t.TempDir(), t.TempDir()
	reproduce := func(t *testing.T, name, home, out string, flags ...string) string {
		return runIn(t, home, heirloom, append([]string{"reproduce", name, "--scale", "smoke", "--out", out}, flags...)...)
	}

	rates := filepath.Join(t.TempDir(), "rates.json")
	must(t, os.WriteFile(rates, []byte(`{"train_tokens_per_s": 1000, "decode_tokens_per_s": 1000}`), 0o600))
	plan := reproduce(t, "extending", home, out, "--dry-run", "--rates", rates)
	census := regexp.MustCompile(`(census-\w+)\W+to do\W+2 MB\W+5 s`).FindStringSubmatch(plan)
	if census == nil {
		t.Fatalf("the dry run lacks the notebook's stage, or its disk and time:\n%s", plan)
	}
	reproduce(t, "extending", home, out)
	keys, want := storedKeys(t, home), tables(t, out)
	_, err = os.Stat(filepath.Join(home, "stages", census[1], "words.txt"))
	must(t, err)
	for file, pattern := range map[string]string{
		"extending-recipe.csv": `width,16,set on the model`,
		"extending-scores.csv": `(?s)Small.*Mine`,
		"extending-inside.csv": `(?s)types,[1-9].*mask,\[1 1 0\].*subwords,kissa_.*probabilities,\[0\.\d.*attention,\[0\.\d`,
	} {
		if !regexp.MustCompile(pattern).MatchString(want[file]) {
			t.Errorf("%s does not match %s:\n%s", file, pattern, want[file])
		}
	}

	for _, e := range edits {
		t.Run(e.name, func(t *testing.T) {
			before, out := len(storedKeys(t, home)), t.TempDir()
			log := reproduce(t, e.name, home, out)
			if added := len(storedKeys(t, home)) - before; strings.Count(log, "greedy dev") != e.trained || added != 2*e.trained {
				t.Errorf("want %d new models, each with its translation, and got %d stages:\n%s", e.trained, added, log)
			}
			if same := cmp.Equal(tables(t, out), want); same != (e.trained == 0) {
				t.Errorf("the tables are the same: %t", same)
			}
		})
	}

	t.Run("under the kernel", func(t *testing.T) {
		needMake(t)
		home, kernel, headless := t.TempDir(), t.TempDir(), t.TempDir()
		must(t, execute(t, extending, home, kernel))
		if diff := cmp.Diff(keys, storedKeys(t, home)) + cmp.Diff(want, tables(t, kernel)); diff != "" {
			t.Errorf("the keys or the tables differ (-command +kernel):\n%s", diff)
		}
		if plan := reproduce(t, "extending", home, headless, "--dry-run", "--rates", rates); strings.Contains(plan, "to do") {
			t.Errorf("the command does not find all that the kernel stored:\n%s", plan)
		}
		if log := reproduce(t, "extending", home, headless); strings.Contains(log, "greedy dev") || !cmp.Equal(tables(t, headless), want) {
			t.Errorf("on the kernel's store the command trains, or gives other tables:\n%s", log)
		}
	})
}

func TestTheExamplesInTheDocsAreTheNotebooks(t *testing.T) {
	page, err := os.ReadFile("../docs/extending.md")
	n, notebookErr := ipynb.Read(extending)
	must(t, errors.Join(err, notebookErr))
	var cells strings.Builder
	for _, c := range n.Cells {
		cells.WriteString(string(c.Source) + "\n")
	}
	examples := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if examples == nil {
		t.Fatal("the page has no example")
	}
	for _, example := range examples {
		if !strings.Contains(cells.String(), example[1]) {
			t.Errorf("%s lacks this example:\n%s", extending, example[1])
		}
	}
}
