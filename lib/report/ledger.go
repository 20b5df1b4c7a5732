package report

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ledgerFile lists the files that Heirloom wrote in a folder of results, as sha256sum would. Only those are ever
// replaced or removed, and only while they are unchanged.
const ledgerFile = ".heirloom-files"

// An entry is one version of a file, whose name has slashes and is relative to the folder.
type entry struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

func byName(a, b entry) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.SHA256, b.SHA256))
}

func names(entries []entry) (list []string) {
	for _, e := range entries {
		list = append(list, e.Name)
	}
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

// isResult reports whether a name stays inside the folder, and clear of the hidden files that manage it.
func isResult(name string) bool {
	return filepath.IsLocal(name) && name == path.Clean(name) && name != "." && !strings.HasPrefix(name, ".heirloom-")
}

// ledger skips a line that it cannot read, whose file then counts as the user's.
func (f *folder) ledger() (entries []entry, err error) {
	text, err := os.ReadFile(f.path(ledgerFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.Lines(string(text)) {
		if sum, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "  "); isResult(name) {
			entries = append(entries, entry{name, sum})
		}
	}
	return entries, err
}

func (f *folder) saveLedger(entries []entry) error {
	var text strings.Builder
	for _, e := range slices.Compact(slices.SortedFunc(slices.Values(entries), byName)) {
		fmt.Fprintf(&text, "%s  %s\n", e.SHA256, e.Name)
	}
	return f.save(ledgerFile, text.String())
}

// notAFile stands for the sum of a link, a folder, or anything behind a link. Heirloom makes no links, so they are
// the user's, and may lead to a copy that is meant to be kept.
const notAFile = "not a file"

// current returns the version of a file that is in the folder. Its sum is "" if there is none.
func (f *folder) current(name string) (entry, error) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(f.path(dir)); err == nil && !info.IsDir() {
			return entry{dir, notAFile}, nil
		}
	}
	switch info, err := os.Lstat(f.path(name)); {
	case errors.Is(err, fs.ErrNotExist):
		return entry{Name: name}, nil
	case err == nil && !info.Mode().IsRegular():
		return entry{name, notAFile}, nil
	}
	hash := sha256.New()
	file, err := os.Open(f.path(name))
	if err == nil {
		defer file.Close()
		_, err = io.Copy(hash, file)
	}
	if err != nil {
		return entry{}, fmt.Errorf("%w; move it, or choose another folder for the results", err)
	}
	return entry{name, fmt.Sprintf("%x", hash.Sum(nil))}, nil
}

// survey sorts the ledger's files that still exist into those that are as they were written, and the rest.
func (f *folder) survey() (ours []entry, changed []string, err error) {
	ledger, err := f.ledger()
	for _, name := range names(ledger) {
		switch now, err := f.current(name); {
		case err != nil:
			return nil, nil, err
		case slices.Contains(ledger, now):
			ours = append(ours, now)
		case now.SHA256 != "":
			changed = append(changed, name)
		}
	}
	return ours, changed, err
}

// checkOurs passes files that are absent, or are among the versions given.
func (f *folder) checkOurs(versions []entry, names ...string) error {
	for _, name := range names {
		now, err := f.current(filepath.ToSlash(filepath.Clean(name)))
		if err != nil {
			return err
		}
		if now.SHA256 != "" && !slices.Contains(versions, now) {
			return fmt.Errorf("%s was not written by Heirloom, or has been changed since; move it, or choose another folder for the results", f.path(now.Name))
		}
	}
	return nil
}
