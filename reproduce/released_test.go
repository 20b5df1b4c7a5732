package reproduce

import (
	"archive/zip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

func TestTheReleasedCellsCompile(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/released/cells.txtar")
	must(t, err)
	replaced, args := map[string]string{}, []string{}
	for _, file := range archive.Files {
		name, path := filepath.Join("released", file.Name), filepath.Join(t.TempDir(), "cells.go")
		must(t, os.WriteFile(path, file.Data, 0o600))
		replaced[name], args = path, append(args, "./"+filepath.Dir(name))
	}
	if len(args) != 20 {
		t.Fatalf("ten notebooks with their exercises are %d files", len(args))
	}
	must(t, command(t, ".", nil, "go", append([]string{"build", "-overlay", overlay(t, replaced)}, args...)...))
}

// Commit 7f5d218 wrote the store, the pack and the translation. Its smoke scale was cut to a width of 4 and 100 subwords,
// and its quick start to one baseline, so that the files are small.
func TestAReleasedStorePackAndModelOpen(t *testing.T) {
	t.Parallel()
	heirloom, stored, unpacked := build(t, nil), t.TempDir(), t.TempDir()
	archive, err := zip.OpenReader("testdata/released/store.zip")
	must(t, err)
	must(t, errors.Join(os.CopyFS(stored, archive), archive.Close()))
	want, err := os.ReadFile("testdata/released/translation.txt")
	must(t, err)

	runIn(t, unpacked, heirloom, "runs", "unpack", "testdata/released/pack.zip")
	for home, stages := range map[string]int{stored: 5, unpacked: 4} { // a pack has no ids
		if list := runIn(t, home, heirloom, "runs"); strings.Count(list, "│ from other code │") != stages {
			t.Errorf("want %d stages from other code:\n%s", stages, list)
		}
		models, err := fs.Glob(os.DirFS(home), "stages/model-*")
		if err != nil || len(models) != 1 {
			t.Fatalf("the models are %v: %v", models, err)
		}
		if got := runIn(t, home, heirloom, "translate", "--model", filepath.Join(home, models[0]), "testdata/released/source.txt"); !strings.Contains(got, string(want)) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
