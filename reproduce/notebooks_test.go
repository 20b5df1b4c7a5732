package reproduce

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/heirloom-mt/heirloom/reproduce/internal/ipynb"
)

// needMake skips the test unless make test has set up the kernel.
func needMake(t *testing.T) {
	t.Helper()
	if os.Getenv("HEIRLOOM_JUPYTER") == "" {
		t.Skip("HEIRLOOM_JUPYTER is not set: make test sets up the GoNB kernel and runs this test")
	}
}

// command runs a program in dir, with env added to the environment.
func command(t *testing.T, dir string, env []string, name string, args ...string) error {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// build returns the command, with the files of an overlay in place of the checkout's.
func build(t *testing.T, replaced map[string]string) (heirloom string) {
	t.Helper()
	heirloom = filepath.Join(t.TempDir(), "heirloom")
	must(t, command(t, ".", nil, "go", "build", "-ldflags=-s", "-overlay", overlay(t, replaced), "-o", heirloom, "./heirloom"))
	return heirloom
}

// overlay returns a file for go build that puts some files in the place of others.
func overlay(t *testing.T, replaced map[string]string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "overlay.json")
	text, err := json.Marshal(map[string]any{"Replace": replaced})
	must(t, errors.Join(err, os.WriteFile(path, text, 0o600)))
	return path
}

// runIn runs the command on the store in home, and returns all that it prints.
func runIn(t *testing.T, home, heirloom string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), heirloom, args...)
	cmd.Env = append(cmd.Environ(), "HEIRLOOM_HOME="+home)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// execute runs a notebook with its exercises under the kernel at smoke scale, on the store in home, and leaves its
// results in out. The notebook's own file is not changed.
func execute(t *testing.T, path, home, out string) error {
	t.Helper()
	n, err := ipynb.Read(path)
	if err != nil {
		return err
	}
	withExercises(n)
	executed := filepath.Join("..", ".tools", "test-"+filepath.Base(path)) // the set-up cell takes the folder above for the checkout
	defer func() { _ = os.Remove(executed) }()
	must(t, n.Write(executed))
	env := []string{"HEIRLOOM_SCALE=smoke", "HEIRLOOM_HOME=" + home, "HEIRLOOM_OUT=" + out,
		"GOFLAGS=-ldflags=-s"} // each cell is linked, which is faster without symbols
	if err := command(t, ".", env, os.Getenv("HEIRLOOM_JUPYTER"), "execute", "--kernel_name=gonb", "--inplace", executed); err != nil {
		return err
	}
	if n, err = ipynb.Read(executed); err != nil {
		return err
	}
	return errors.Join(n.Failure(), checkExercises(n))
}

// tables returns the contents of the table files in dir, by name.
func tables(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := map[string]string{}
	for _, e := range entries {
		if ext := filepath.Ext(e.Name()); ext == ".md" || ext == ".tex" || ext == ".csv" {
			data, err := os.ReadFile(filepath.Join(dir, e.Name()))
			must(t, err)
			files[e.Name()] = string(data)
		}
	}
	return files
}

func TestKernelAndCommandGiveTheSameTables(t *testing.T) {
	needMake(t)
	paths, err := filepath.Glob("../notebooks/*.ipynb")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no notebooks: %v", err)
	}
	heirloom := build(t, nil)

	// The command trains the quick start again on a store of its own. For the others it loads what the kernel stored.
	kernelHome := t.TempDir()
	for i, path := range paths {
		commandHome := kernelHome
		if i == 0 {
			commandHome = t.TempDir()
		}
		name := strings.TrimSuffix(filepath.Base(path), ".ipynb")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kernel, headless := t.TempDir(), t.TempDir()
			must(t, execute(t, path, kernelHome, kernel))
			must(t, command(t, t.TempDir(), []string{"HEIRLOOM_HOME=" + commandHome},
				heirloom, "reproduce", name, "--scale", "smoke", "--out", headless))
			want := tables(t, kernel)
			if len(want) == 0 {
				t.Error("the notebook wrote no table")
			}
			if diff := cmp.Diff(want, tables(t, headless)); diff != "" {
				t.Errorf("the tables differ (-kernel +command):\n%s", diff)
			}
		})
	}
}

func TestBrokenCellsFailTheRun(t *testing.T) {
	needMake(t)
	for path, want := range map[string]string{
		"testdata/panic.ipynb":        "exit status 2", // a panic's; its text may arrive in pieces
		"testdata/broken-setup.ipynb": "cell 1 failed: ls: ",
	} {
		if err := execute(t, path, t.TempDir(), t.TempDir()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", path, err, want)
		}
	}
}
