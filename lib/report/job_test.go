package report

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var (
	firstResults  = files{"model/model.npz": "model 1", "parent/model.npz": "parent 1", "transfer.md": "table 1", "source.txt": "same"}
	secondResults = files{"model/model.npz": "model 2", "baseline/model.npz": "baseline 2", "transfer.md": "table 2", "source.txt": "same"}
)

func claim(t *testing.T, dir string, job Job) *Claim {
	t.Helper()
	c, err := Display{Dir: dir}.Claim(job)
	check(t, err)
	t.Cleanup(c.Close)
	return c
}

func writeAll(t *testing.T, d Display, results files) {
	t.Helper()
	for name, text := range results {
		check(t, d.WriteFile(name, []byte(text)))
	}
}

func deliver(t *testing.T, dir string, job Job, results files) {
	t.Helper()
	c := claim(t, dir, job)
	writeAll(t, c.Display, results)
	check(t, c.Commit())
}

func claimFails(t *testing.T, dir string, job Job, want string) {
	t.Helper()
	_, err := Display{Dir: dir}.Claim(job)
	refused(t, err, want)
}

func TestAFolderHoldsOneJob(t *testing.T) {
	dir := t.TempDir()
	deliver(t, dir, Job{ID: "first"}, secondResults)
	deliver(t, dir, Job{ID: "first"}, firstResults)
	claimFails(t, dir, Job{ID: "second"}, "holds the results of another job")
	refused(t, Display{Dir: dir}.WriteFile("table1.md", nil), "not mixed with others")
	holds(t, dir, firstResults)
	deliver(t, dir, Job{ID: "second", Force: true}, secondResults)
	holds(t, dir, secondResults)

	for name := range secondResults {
		check(t, os.Remove(filepath.Join(dir, name)))
	}
	claim(t, dir, Job{ID: "third"}).Close()
	writeAll(t, Display{Dir: dir}, firstResults)
}

func TestFilesWithNoRecordAreAnotherJobs(t *testing.T) {
	for name, spoil := range map[string]func(dir string){
		"all from the first release": func(dir string) { check(t, os.Remove(filepath.Join(dir, jobFile))) },
		"a damaged record":           func(dir string) { check(t, os.Truncate(filepath.Join(dir, jobFile), 30)) },
		"one from the first release": func(dir string) {
			put(t, dir, files{"transfer.md": "later", ledgerFile: string(read(t, dir, ledgerFile)) + ledgerLine("transfer.md", "later")})
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			deliver(t, dir, Job{ID: "a"}, firstResults)
			spoil(dir)
			claimFails(t, dir, Job{ID: "a"}, "--force")
			deliver(t, dir, Job{ID: "a", Force: true}, secondResults)
			holds(t, dir, secondResults)
		})
	}
	dir := t.TempDir()
	put(t, dir, files{jobFile: `{"format": 2}`})
	claimFails(t, dir, Job{ID: "a", Force: true}, "newer Heirloom")
}

func TestARunningJobKeepsOthersOut(t *testing.T) {
	dir := t.TempDir()
	deliver(t, dir, Job{ID: "a"}, firstResults)
	running := claim(t, dir, Job{ID: "a"})
	writeAll(t, running.Display, secondResults)
	claimFails(t, dir, Job{ID: "a", Force: true}, "another job is running")
	refused(t, Display{Dir: dir}.CanWrite(), "another job is running")
	running.Close()
	refused(t, running.Display.WriteFile("late", nil), "given up")
	holds(t, dir, firstResults)
	claim(t, dir, Job{ID: "a"})
}

func TestAJobNeverReplacesItsInput(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	deliver(t, dir, Job{ID: "a"}, firstResults)
	check(t, os.Symlink(dir, filepath.Join(elsewhere, "out")))
	check(t, os.Symlink(filepath.Join(dir, "model/model.npz"), filepath.Join(elsewhere, "model.npz")))
	for _, input := range []string{dir + "/model", dir + "/source.txt", elsewhere + "/out/parent", elsewhere + "/model.npz", elsewhere} {
		for _, out := range []string{dir, elsewhere + "/out"} {
			claimFails(t, out, Job{ID: "a", Inputs: []string{"-", input}, Force: true}, input+" is an input")
		}
	}
	holds(t, dir, firstResults)

	put(t, dir, files{"corpus.tsv": "mine"})
	deliver(t, dir, Job{ID: "a", Inputs: []string{dir + "/corpus.tsv"}}, files{"a": "1"})
	holds(t, dir, files{"corpus.tsv": "mine", "a": "1"})
}

func TestAJobSparesTheUsersFiles(t *testing.T) {
	dir, log := t.TempDir(), new(strings.Builder)
	deliver(t, dir, Job{ID: "a"}, firstResults)
	c, err := Display{Dir: dir, Log: log}.Claim(Job{ID: "b", Force: true})
	check(t, err)
	defer c.Close()
	writeAll(t, c.Display, secondResults)

	want := maps.Clone(firstResults)
	want["transfer.md"], want["parent/model.npz"], want["model/notes"] = "edited", "tuned", "mine"
	put(t, dir, want) // while the job runs
	refused(t, c.Display.CanWrite("source.txt", "transfer.md"), "transfer.md was not written by Heirloom")
	refused(t, c.Commit(), "transfer.md was not written by Heirloom")
	for name, text := range want {
		if got := string(read(t, dir, name)); got != text {
			t.Errorf("a refused commit left %q in %s", got, name)
		}
	}

	check(t, os.Remove(filepath.Join(dir, "transfer.md")))
	check(t, c.Commit())
	maps.Copy(want, secondResults)
	holds(t, dir, want)
	if !strings.Contains(log.String(), "parent/model.npz is from an earlier job") {
		t.Errorf("the log is %q", log)
	}
}

func TestAModelThatWasMovedAndLinkedIsTheUsers(t *testing.T) {
	dir, kept := t.TempDir(), filepath.Join(t.TempDir(), "kept")
	deliver(t, dir, Job{ID: "a"}, firstResults)
	check(t, os.Rename(filepath.Join(dir, "model"), kept))
	check(t, os.Symlink(kept, filepath.Join(dir, "model")))
	c := claim(t, dir, Job{ID: "b", Force: true})
	refused(t, c.Display.CanWrite("model/model.npz"), "model was not written by Heirloom")
	check(t, c.Commit())
	holds(t, kept, files{"model.npz": "model 1"})
}

func TestAJobsItemsNameTheirFinalPaths(t *testing.T) {
	dir, out := t.TempDir(), new(strings.Builder)
	c, err := Display{Dir: dir, Out: out}.Claim(Job{ID: "a"})
	check(t, err)
	defer c.Close()
	check(t, c.Display.Show(curves()))
	path := filepath.Join(dir, "curves.svg")
	if !strings.Contains(out.String(), path) || exists(path) {
		t.Errorf("before the commit it printed %q, and the file exists: %t", out, exists(path))
	}
	if check(t, c.Commit()); !exists(path) {
		t.Errorf("%s is missing", path)
	}
}

// killedAt runs the second job up to its nth change to the folder, and reports whether it had so many.
func killedAt(t *testing.T, dir string, n int) (killed bool) {
	c, err := Display{Dir: dir}.Claim(Job{ID: "second", Force: true})
	check(t, err)
	f := c.folder
	f.beforeChange = func() {
		if n--; n < 0 {
			killed = true
			panic("killed")
		}
	}
	defer func() {
		if killed {
			_, _ = recover(), f.lock.Close() // all that the system does for a dead process
		}
	}()
	writeAll(t, c.Display, secondResults)
	check(t, c.Commit())
	return false
}

func TestAKillAtAnyPointLeavesOneJobWhole(t *testing.T) {
	outcomes := map[string]int{}
	for n, killed := 0, true; killed; n++ {
		dir := t.TempDir()
		deliver(t, dir, Job{ID: "first"}, firstResults)
		killed = killedAt(t, dir, n)
		jobs := map[byte]bool{}
		for name, text := range contents(t, dir) {
			if !strings.HasPrefix(name, ".") && text != "same" {
				jobs[text[len(text)-1]] = true
			}
		}
		if len(jobs) > 1 {
			t.Errorf("kill %d left both jobs' files: %v", n, contents(t, dir))
		}

		claimFails(t, dir, Job{ID: "third"}, "holds the results of another job")
		id, want := "first", firstResults
		if contents(t, dir)["transfer.md"] != want["transfer.md"] {
			id, want = "second", secondResults
		}
		holds(t, dir, want)
		deliver(t, dir, Job{ID: id}, files{"only": "this"})
		holds(t, dir, files{"only": "this"})
		outcomes[id]++
	}
	if outcomes["first"] < 5 || outcomes["second"] < 5 {
		t.Errorf("too few kills on one side of the commit: %v", outcomes)
	}
}
