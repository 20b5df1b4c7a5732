package report

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// CanWrite makes the folder for results, and refuses it if any of the named files in it is someone else's.
func (d Display) CanWrite(names ...string) error {
	if d.claim != nil {
		return d.claim.canWrite(names)
	}
	return d.inSharedFolder(func(f *folder, ledger []entry) error { return f.checkOurs(ledger, names...) })
}

// WriteFile puts a file into the folder for results, atomically. It never replaces one that is someone else's.
func (d Display) WriteFile(name string, data []byte) error {
	return d.write(name, bytes.NewReader(data))
}

// CopyFile is WriteFile for the file at source, which may be too large for memory.
func (d Display) CopyFile(name, source string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	return d.write(name, file)
}

func (d Display) write(name string, r io.Reader) error {
	if name = filepath.ToSlash(filepath.Clean(name)); !isResult(name) {
		return fmt.Errorf("%q cannot name a result file: give a path inside the folder for results", name)
	}
	if d.claim != nil {
		return d.claim.stage(name, r)
	}
	return d.inSharedFolder(func(f *folder, ledger []entry) error { return f.replace(ledger, name, r) })
}

// inSharedFolder works in a folder to which any run may add files, as the notebooks do. A job's folder is not one.
func (d Display) inSharedFolder(work func(f *folder, ledger []entry) error) error {
	f, err := lockFolder(filepath.Clean(d.Dir))
	if err != nil {
		return err
	}
	defer f.unlock()
	if err := f.tidy(); err != nil {
		return err
	}
	ledger, err := f.ledger()
	if err != nil {
		return err
	}
	if exists(f.path(jobFile)) {
		if slices.ContainsFunc(ledger, func(e entry) bool { return exists(f.path(e.Name)) }) {
			return fmt.Errorf("%s holds the results of heirloom transfer, which are not mixed with others; choose another folder", d.Dir)
		}
		if err := f.remove(jobFile); err != nil {
			return err
		}
	}
	return work(f, ledger)
}

// replace also accepts a file of the user's that already holds what is to be written.
func (f *folder) replace(ledger []entry, name string, r io.Reader) error {
	temp, sum, err := f.writeTemp(r)
	if err != nil {
		return fmt.Errorf("writing %s: %w", f.path(name), err)
	}
	defer os.Remove(f.path(temp))
	// Both versions are listed while the file is replaced, so that a kill leaves it ours either way.
	written := entry{name, sum}
	ledger = append(ledger, written)
	if err := f.checkOurs(ledger, name); err != nil {
		return err
	}
	if err = f.saveLedger(ledger); err == nil {
		err = f.move(temp, name)
	}
	if err == nil {
		err = f.saveLedger(slices.DeleteFunc(ledger, func(e entry) bool { return e.Name == name && e != written }))
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", f.path(name), err)
	}
	return nil
}
