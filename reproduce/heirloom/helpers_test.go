package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// TestMain lets a test start this binary as the command, to send it signals. With HEIRLOOM_TEST_KILL_AT it gets
// SIGKILL at the moment that it prints that text.
func TestMain(m *testing.M) {
	if text := os.Getenv("HEIRLOOM_TEST_KILL_AT"); text != "" {
		out := &trigger{text: text, action: func() { must(0, syscall.Kill(os.Getpid(), syscall.SIGKILL)); time.Sleep(time.Minute) }}
		os.Exit(run(context.Background(), os.Args[1:], os.Stdin, out, out))
	}
	if os.Getenv("HEIRLOOM_TEST_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

// A trigger is an output that does something when a text is first printed.
type trigger struct {
	text   string
	action func()
	once   sync.Once
}

func (w *trigger) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte(w.text)) {
		w.once.Do(w.action)
	}
	return len(p), nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func heirloom(t *testing.T, stdin string, args ...string) (stdout, stderr string, status int) {
	var out, log bytes.Buffer
	status = run(t.Context(), args, strings.NewReader(stdin), &out, &log)
	return out.String(), log.String(), status
}

func succeed(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	stdout, stderr, status := heirloom(t, stdin, args...)
	if status != 0 {
		t.Fatalf("%v: status %d\n%s%s", args, status, stdout, stderr)
	}
	return stdout
}

func file(t *testing.T, text string) string {
	t.Helper()
	return named(t, "tekst ö.txt", text)
}

func named(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	write(t, path, text)
	return path
}

func lines(list []string) string { return strings.Join(list, "\n") + "\n" }

func toy(t *testing.T, language string) catalog.Splits {
	return must(catalog.Catalog{}.Load(t.Context(), catalog.Toy, language))
}

func pairFiles(t *testing.T, c corpus.Corpus) string {
	return file(t, lines(c.Sources())) + "," + file(t, lines(c.Targets()))
}

func tsv(c corpus.Corpus) (text string) {
	for _, p := range c {
		text += p.Source + "\t" + p.Target + "\n"
	}
	return text
}

func read(path ...string) string { return string(must(os.ReadFile(filepath.Join(path...)))) }

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// scores returns a column of a score table, by system.
func scores(dir, name string, column int) map[string]float64 {
	found := map[string]float64{}
	for _, row := range must(csv.NewReader(strings.NewReader(read(dir, name+".csv"))).ReadAll())[1:] {
		found[row[1]], _ = strconv.ParseFloat(row[column], 64)
	}
	return found
}

// refused runs a command that must fail, with each of some texts in its log.
func refused(t *testing.T, args []string, wants ...string) {
	t.Helper()
	_, log, status := heirloom(t, "", args...)
	if status != 1 || slices.ContainsFunc(wants, func(want string) bool { return !strings.Contains(log, want) }) {
		t.Errorf("%q: status %d, want 1 and %q:\n%s", args, status, wants, log)
	}
}

// hasRows checks for table rows, each a regular expression with " | " between its cells.
func hasRows(t *testing.T, printed string, rows ...string) {
	t.Helper()
	for _, row := range rows {
		if !regexp.MustCompile(`│ +` + strings.ReplaceAll(row, " | ", " +│ +") + ` +│`).MatchString(printed) {
			t.Errorf("no row %q in\n%s", row, printed)
		}
	}
}

// with sets flags, given with their values, in a copy of a command line.
func with(args []string, flags ...string) []string {
	args = slices.Clone(args)
	for flag := range slices.Chunk(flags, 2) {
		if at := slices.Index(args, flag[0]); at >= 0 {
			args = slices.Delete(args, at, at+2)
		}
	}
	return append(args, flags...)
}

// quickTransfer starts an empty store, and returns a command line that trains for two steps, with its folder.
func quickTransfer(t *testing.T, child corpus.Corpus) (args []string, out string) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	out = t.TempDir()
	return []string{"transfer", "--scale", "smoke", "--steps", "2", "--parent", pairFiles(t, toy(t, "fi").Train[:200]), "--child", pairFiles(t, child), "--out", out}, out
}

func stored() []stage.Run {
	return must(experiment.OpenStore(report.Display{}).List(experiment.Code()))
}

// keyOf returns the key of the stored stage with a name.
func keyOf(name string) string {
	runs := stored()
	return runs[slices.IndexFunc(runs, func(r stage.Run) bool { return r.Name == name })].Key
}

func stageFile(name, file string) string {
	return filepath.Join(experiment.Home(), "stages", keyOf(name), file)
}

// contents returns all the files under a folder, hidden ones too, by name.
func contents(dir string) map[string]string {
	files := map[string]string{}
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = read(dir, name)
		}
		return err
	}))
	// The command line names the inputs and the folder, which differ where the results do not.
	if _, has := files[commandFile]; has {
		sum := fmt.Sprintf("%x", sha256.Sum256([]byte(files[commandFile])))
		files[commandFile], files[".heirloom-files"], files[".heirloom-job"] = "", strings.ReplaceAll(files[".heirloom-files"], sum, ""), strings.ReplaceAll(files[".heirloom-job"], sum, "")
	}
	return files
}
