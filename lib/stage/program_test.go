package stage

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// program prints a line for each of a user's settings: its description, or why it is refused.
var program = map[string]string{
	"main.go": `package main

import (
	"fmt"
	"testing/fstest"

	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/stage/code"
	"mine/sub"
)

type rule struct{}

func (rule) keep() int { return 11 }

func keeper(r interface{ keep() int }) *stage.Func {
	return stage.NewFunc("filter", func() int { return r.keep() }, r)
}

func main() {
	d := stage.Describer{Code: code.NewIndex(fstest.MapFS{"go.mod": {Data: []byte("module github.com/heirloom-mt/heirloom")}})}
	for _, setting := range []any{
		func() int { return 10 },
		func() int { return sub.Helper() },
		sub.Helper,
		keeper(rule{}),
		struct{ scorer any }{sub.Scorer{}},
		func() int { return sub.Limit },
	} {
		fmt.Println(d.Describe(setting))
	}
}
`,
	"sub/sub.go": "package sub\n\nvar Limit = 1\n\nfunc Helper() int { return 12 }\n\ntype Scorer struct{}\n\nfunc (Scorer) Score() int { return 13 }\n",
}

// build compiles the program with some edits, and returns its path. In flags, DIR stands for its folder.
func build(t *testing.T, edits *strings.Replacer, flags ...string) string {
	t.Helper()
	dir := t.TempDir()
	root, err := filepath.Abs("../..")
	must(t, err)
	version := "go " + strings.TrimPrefix(strings.FieldsFunc(runtime.Version(), func(r rune) bool { return r == ' ' || r == '-' })[0], "go") + "\n"
	must(t, writeText(filepath.Join(dir, "go.mod"), "module mine\n"+version))
	must(t, writeText(filepath.Join(dir, "go.work"), version+"use .\nuse \""+root+"\"\n"))
	for name, text := range program {
		must(t, writeText(filepath.Join(dir, name), edits.Replace(text)))
	}
	for i, flag := range flags {
		flags[i] = strings.ReplaceAll(flag, "DIR", dir)
	}
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"build", "-buildvcs=false", "-o", "program"}, flags...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOFLAGS=", "GOPROXY=off", "GOWORK="+filepath.Join(dir, "go.work"))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(dir, "program")
}

func output(t *testing.T, program string) []string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program)
	cmd.Dir = filepath.Dir(program)
	out, err := cmd.Output()
	must(t, err)
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestUsersProgram(t *testing.T) {
	path := build(t, strings.NewReplacer())
	before := output(t, path)
	// Another folder, no inlining and a comment change nothing, and each number changes what reaches it.
	after := output(t, build(t, strings.NewReplacer("func main", "// main prints.\nfunc main", "11", "0", "12", "0", "13", "0"), "-gcflags=-l"))
	for i, line := range before[:5] {
		if !strings.HasSuffix(line, " <nil>") || (line == after[i]) != (i == 0) {
			t.Errorf("setting %d was %s, and after the edits is %s", i, line, after[i])
		}
	}
	if !strings.Contains(before[5], "depends on Limit") {
		t.Errorf("a variable that any package can set: %s", before[5])
	}

	later := time.Now().Add(time.Hour)
	must(t, os.Chtimes(filepath.Join(filepath.Dir(path), "sub/sub.go"), later, later))
	if got := output(t, path)[1]; !strings.Contains(got, "sub.go has changed since this program was built") {
		t.Errorf("source edited after the build: %s", got)
	}
	// Only the user's package is trimmed, as -trimpath itself would compile the standard library again.
	trimmed := build(t, strings.NewReplacer(), "-gcflags=-trimpath=DIR=>.")
	if got := output(t, trimmed)[0]; !strings.Contains(got, "without -trimpath") {
		t.Errorf("source under a relative path: %s", got)
	}
}
