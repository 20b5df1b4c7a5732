// Generate copies the notebooks' code cells into Go packages, one for each notebook:
//
//	generate NOTEBOOKS_DIR CELLS_DIR
//
// docs/notebooks.md says what a cell may hold.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: generate NOTEBOOKS_DIR CELLS_DIR")
	}
	dir := args[1]
	want, err := generate(args[0], dir)
	if err != nil {
		return err
	}
	have, err := generated(dir)
	if err != nil {
		return err
	}
	for name := range have {
		if _, ok := want[name]; !ok {
			if err := removePackage(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	for name, source := range want {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := maybe.WriteFile(path, []byte(source), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// removePackage removes the copy of a notebook that was renamed or deleted.
func removePackage(file string) error {
	return errors.Join(os.Remove(file), os.Remove(filepath.Dir(file)))
}

// generated returns the files in dir that an earlier run wrote, by their path within it.
func generated(dir string) (map[string]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	names := []string{indexFile}
	for _, e := range entries {
		if e.IsDir() {
			names = append(names, filepath.Join(e.Name(), packageFile))
		}
	}
	files := map[string]string{}
	for _, name := range names {
		source, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
		if bytes.HasPrefix(source, []byte(header)) {
			files[name] = string(source)
		}
	}
	return files, nil
}
