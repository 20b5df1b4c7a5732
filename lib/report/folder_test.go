package report

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q in it", err, want)
	}
}

func ledgerLine(name, text string) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(text)), name)
}

// files is the text of each file by its name.
type files = map[string]string

func put(t *testing.T, dir string, all files) {
	t.Helper()
	for name, text := range all {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
}

// contents returns a folder's files and empty folders, less its ledger and its job's record.
func contents(t *testing.T, dir string) files {
	t.Helper()
	all := files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, file fs.DirEntry, err error) error {
		if inside, _ := os.ReadDir(filepath.Join(dir, name)); name != "." && name != ledgerFile && name != jobFile && len(inside) == 0 {
			if all[name] = ""; !file.IsDir() {
				all[name] = string(read(t, dir, name))
			}
		}
		return err
	}))
	return all
}

func holds(t *testing.T, dir string, want files) {
	t.Helper()
	if diff := cmp.Diff(want, contents(t, dir)); diff != "" {
		t.Errorf("the folder differs (-want +got):\n%s", diff)
	}
}

func TestOnlyOurOwnUnchangedFilesAreReplaced(t *testing.T) {
	d := Display{Dir: t.TempDir()}
	for _, text := range []string{"first", "second", "second"} {
		if err := d.WriteFile("sub/a.txt", []byte(text)); err != nil || string(read(t, d.Dir, "sub/a.txt")) != text {
			t.Fatalf("writing %q: %v", text, err)
		}
	}
	if ledger := string(read(t, d.Dir, ledgerFile)); ledger != ledgerLine("sub/a.txt", "second") {
		t.Errorf("the ledger is %q", ledger)
	}
	for _, name := range []string{"sub/a.txt", "theirs.txt"} {
		if err := os.WriteFile(filepath.Join(d.Dir, name), []byte("my notes"), 0o644); err != nil {
			t.Fatal(err)
		}
		for _, err := range []error{d.CanWrite("new.txt", name), d.WriteFile(name, []byte("third"))} {
			if err == nil || !strings.Contains(err.Error(), name+" was not written by Heirloom") || string(read(t, d.Dir, name)) != "my notes" {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestSeveralRunsShareAFolder(t *testing.T) {
	dir, want := t.TempDir(), files{}
	var runs sync.WaitGroup
	for i := range 12 {
		name := fmt.Sprint("table", i)
		want[name] = name
		runs.Go(func() {
			if err := (Display{Dir: dir}).WriteFile(name, []byte(name)); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	holds(t, dir, want)
	if lines := strings.Count(string(read(t, dir, ledgerFile)), "\n"); lines != len(want) {
		t.Errorf("the ledger has %d lines", lines)
	}
}

func TestTheNextRunRemovesTemporaryFiles(t *testing.T) {
	for _, next := range []func(Display){
		func(d Display) { check(t, d.CanWrite()) },
		func(d Display) { claim(t, d.Dir, Job{ID: "a"}).Close() },
	} {
		dir, theirs := t.TempDir(), files{".notes5577006791947779410": "mine", "model/.model.npz20240101": "mine"}
		put(t, dir, theirs)
		put(t, dir, files{ledgerFile: ledgerLine("model/model.npz", "whole"), "model/.model.npz5577006791947779410": "wh",
			"." + ledgerFile + "8674665223082153551": "", tempPrefix + "X": "wh", stagingDir + "/model/model.npz": "whole", lockFile: ""})
		next(Display{Dir: dir})
		holds(t, dir, theirs)
	}
}

func TestCopyFileStreams(t *testing.T) {
	const size = 16 << 20
	source := filepath.Join(t.TempDir(), "model.npz")
	check(t, os.WriteFile(source, make([]byte, size), 0o644))
	d := Display{Dir: t.TempDir()}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	check(t, d.CopyFile("model/model.npz", source))
	job := claim(t, d.Dir, Job{ID: "a", Force: true})
	check(t, job.Display.CopyFile("model/model.npz", source))
	check(t, job.Commit())
	runtime.ReadMemStats(&after)
	if taken, got := after.TotalAlloc-before.TotalAlloc, len(read(t, d.Dir, "model/model.npz")); taken > size/4 || got != size {
		t.Errorf("copied %d bytes with %d of memory", got, taken)
	}
}

func TestNamesStayInsideTheFolder(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "out")
	put(t, root, files{"outside": "mine", "out/" + ledgerFile: ledgerLine("../outside", "mine") + "short\n"})
	for _, name := range []string{"../outside", filepath.Join(root, "outside"), ledgerFile, ""} {
		refused(t, Display{Dir: dir}.WriteFile(name, nil), "cannot name a result file")
	}
	deliver(t, dir, Job{ID: "a", Force: true}, files{"a": "1"})
	if got := string(read(t, root, "outside")); got != "mine" {
		t.Errorf("the file outside holds %q", got)
	}
}
