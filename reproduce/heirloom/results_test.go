package main

import (
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestAFolderHoldsOneJobsResults(t *testing.T) {
	et := toy(t, "et")
	args, out := quickTransfer(t, et.Train[:120])
	other := append(slices.Clone(args), "--seed", "2", "--mono", file(t, lines(et.MonoEnglish[:20])))
	succeed(t, "", args...)
	want := contents(out)
	holds := func(t *testing.T, dir string, want map[string]string) {
		t.Helper()
		if got := contents(dir); !maps.Equal(got, want) {
			t.Errorf("the folder has changed, and holds %q", slices.Sorted(maps.Keys(got)))
		}
	}

	t.Run("another job is refused, and with --force leaves nothing behind", func(t *testing.T) {
		refused(t, other, "holds the results of another job", "--force")
		holds(t, out, want)
		if succeed(t, "", append(other, "--force")...); read(out, "model", "model.npz") == want["model/model.npz"] || read(out, "transfer-filters.md") == "" {
			t.Error("the results were not replaced")
		}
		succeed(t, "", append(args, "--force")...)
		holds(t, out, want)
	})
	t.Run("an input is never replaced", func(t *testing.T) {
		refused(t, []string{"transfer", "--scale", "smoke", "--force", "--parent-model", filepath.Join(out, "model"), "--child", pairFiles(t, et.Train), "--out", out}, "is an input of this job")
		refused(t, append(args, "--force", "--mono", filepath.Join(out, "translations", "reference.txt")), "is an input of this job")
		holds(t, out, want)
	})
	t.Run("two at once", func(t *testing.T) {
		dir, tried := t.TempDir(), false
		second := &trigger{text: "The dev set", action: func() {
			refused(t, append(with(other, "--out", dir), "--force"), "another job is running")
			tried = true
		}}
		if status := run(t.Context(), with(args, "--out", dir), nil, second, io.Discard); status != 0 || !tried {
			t.Errorf("status %d", status)
		}
		holds(t, dir, want)
	})
	t.Run("a kill while results are written", func(t *testing.T) {
		for _, moment := range []string{"The test set", "Try it"} {
			cmd := exec.CommandContext(t.Context(), os.Args[0], append(other, "--force")...)
			cmd.Env = append(os.Environ(), "HEIRLOOM_TEST_KILL_AT="+moment)
			if err := cmd.Run(); cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
				t.Fatalf("it was not killed: %v", err)
			}
			left := contents(out)
			maps.DeleteFunc(left, func(name, text string) bool { return want[name] == text })
			if len(left) < 2 || slices.ContainsFunc(slices.Collect(maps.Keys(left)), func(name string) bool { return !strings.HasPrefix(name, ".heirloom-") }) {
				t.Errorf("%s: only hidden files should be new, and these are: %q", moment, slices.Sorted(maps.Keys(left)))
			}
			succeed(t, "", args...)
			holds(t, out, want)
		}
	})
	t.Run("a stored file that is cut short is never delivered", func(t *testing.T) {
		for _, path := range []string{stageFile("parent", "checkpoint.npz"), stageFile("baseline", "model.npz"), stageFile("transfer", "record.json")} {
			write(t, path, read(path)[:100])
			if _, log, status := heirloom(t, "", args...); status != 0 || !strings.Contains(log, "damaged") {
				t.Errorf("%s: status %d:\n%s", path, status, log)
			}
			holds(t, out, want)
		}
	})
	t.Run("a folder's name cannot steer a terminal or a shell", func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "it's $(echo live) \x1b[2J")
		printed, log, _ := heirloom(t, "", with(args, "--out", dir)...)
		_, command, _ := strings.Cut(log, "Try it: heirloom translate --model ")
		if got := must(exec.CommandContext(t.Context(), "sh", "-c", "printf %s "+command).Output()); string(got) != filepath.Join(dir, "model") || strings.Contains(printed+log, "\x1b") {
			t.Errorf("a shell reads %q in %q", got, log)
		}
	})
}
