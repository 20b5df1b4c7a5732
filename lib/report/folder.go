package report

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// ledgerFile lists the files that Heirloom wrote in a folder of results, as sha256sum would. Only those are ever
// replaced, and only while they are unchanged.
const ledgerFile = ".heirloom-files"

func ledgerLine(name string, data []byte) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(data), filepath.ToSlash(name))
}

func (d Display) ledger() ([]string, error) {
	text, err := os.ReadFile(filepath.Join(d.Dir, ledgerFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return slices.Collect(strings.Lines(string(text))), err
}

// CanWrite makes the folder for results, and refuses it if any of the named files in it is someone else's.
func (d Display) CanWrite(names ...string) error {
	err := os.MkdirAll(d.Dir, 0o755)
	if err == nil {
		var probe *renameio.PendingFile
		if probe, err = renameio.TempFile(d.Dir, filepath.Join(d.Dir, ledgerFile)); err == nil {
			err = probe.Cleanup()
		}
	}
	if err != nil {
		return fmt.Errorf("%w; choose another folder for the results", err)
	}
	ledger, err := d.ledger()
	for _, name := range names {
		if err == nil {
			err = d.checkOurs(ledger, name, nil)
		}
	}
	return err
}

// checkOurs passes a file that is absent, is in the ledger, or already holds what is to be written.
func (d Display) checkOurs(ledger []string, name string, data []byte) error {
	path := filepath.Join(d.Dir, name)
	old, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("%w; move it, or choose another folder for the results", err)
	case data != nil && bytes.Equal(old, data) || slices.Contains(ledger, ledgerLine(name, old)):
		return nil
	}
	return fmt.Errorf("%s was not written by Heirloom, or has been changed since; move it, or choose another folder for the results", path)
}

// WriteFile puts a file into the folder for results, atomically. It never replaces one that is someone else's.
func (d Display) WriteFile(name string, data []byte) error {
	path := filepath.Join(d.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return fmt.Errorf("creating the folder for results: %w", err)
	}
	lock := flock.New(filepath.Clean(d.Dir), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	_ = lock.Lock() // not every file system can lock a folder, and only two runs into one folder need it

	ledger, err := d.ledger()
	if err == nil {
		err = d.checkOurs(ledger, name, data)
	}
	if err != nil {
		return err
	}
	write := func(path string, data []byte) {
		if err == nil {
			err = renameio.WriteFile(path, data, 0o644, renameio.WithTempDir(filepath.Dir(path)))
		}
	}
	saveLedger := func(lines []string) {
		slices.SortFunc(lines, func(a, b string) int { return strings.Compare(a[min(len(a), 64):], b[min(len(b), 64):]) })
		write(filepath.Join(d.Dir, ledgerFile), []byte(strings.Join(lines, "")))
	}
	// Both versions are listed while the file is replaced, so that a kill leaves it ours either way.
	line := ledgerLine(name, data)
	saveLedger(append(slices.Clone(ledger), line))
	write(path, data)
	saveLedger(append(slices.DeleteFunc(ledger, func(old string) bool { return strings.HasSuffix(old, line[64:]) }), line))
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
