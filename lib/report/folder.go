package report

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// The hidden files of a folder of results, besides its ledger.
const (
	jobFile    = ".heirloom-job"  // says whose the results are, if they are one job's
	lockFile   = ".heirloom-lock" // only while it is held
	stagingDir = ".heirloom-new"  // a job's files, until they are committed
	tempPrefix = ".heirloom-tmp-" // a file that is being written
)

// A folder is a folder of results, locked against other runs.
type folder struct {
	dir  string
	lock *flock.Flock

	beforeChange func() // where tests kill the run
}

// lockFolder makes a folder and locks it. It waits for a run that is writing one file, but not for a job.
func lockFolder(dir string) (*folder, error) {
	f := &folder{dir: dir, beforeChange: func() {}}
	for err := os.MkdirAll(dir, 0o755); ; time.Sleep(10 * time.Millisecond) {
		locked := false
		if f.lock = flock.New(f.path(lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666)); err == nil {
			locked, err = f.lock.TryLock()
		}
		switch {
		case errors.Is(err, errors.ErrUnsupported), errors.Is(err, syscall.ENOLCK):
			return f, nil // not every file system has locks, and only two runs into one folder need them
		case err != nil:
			return nil, fmt.Errorf("%w; choose another folder for the results", err)
		case locked && f.holdsLockFile():
			return f, nil
		}
		_ = f.lock.Close()
		if !locked && exists(f.path(stagingDir)) {
			return nil, fmt.Errorf("another job is running into %s; wait for it, or choose another folder for the results", dir)
		}
	}
}

// holdsLockFile is false if the last holder removed the file after it was opened here.
func (f *folder) holdsLockFile() bool {
	held, heldErr := f.lock.Stat()
	named, err := os.Stat(f.path(lockFile))
	return heldErr == nil && err == nil && os.SameFile(held, named)
}

func (f *folder) unlock() {
	_, _ = os.Remove(f.path(lockFile)), f.lock.Close() // a lock file that stays is used again
}

func (f *folder) path(name ...string) string {
	return filepath.Join(f.dir, filepath.Join(name...))
}

// writeTemp streams r into a hidden file, and returns that file's name and sum.
func (f *folder) writeTemp(r io.Reader) (name, sum string, err error) {
	f.beforeChange()
	name = tempPrefix + rand.Text()
	file, err := os.OpenFile(f.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return "", "", err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(file, hash), r)
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(f.path(name))
	}
	return name, fmt.Sprintf("%x", hash.Sum(nil)), err
}

// save replaces a file atomically.
func (f *folder) save(name, text string) error {
	temp, _, err := f.writeTemp(strings.NewReader(text))
	if err != nil {
		return err
	}
	return f.move(temp, name)
}

func (f *folder) move(from, to string) error {
	f.beforeChange()
	if err := os.MkdirAll(filepath.Dir(f.path(to)), 0o755); err != nil {
		return err
	}
	return os.Rename(f.path(from), f.path(to))
}

// remove deletes a file, and the folders that it leaves empty.
func (f *folder) remove(name string) error {
	f.beforeChange()
	err := os.Remove(f.path(name))
	for dir := path.Dir(name); dir != "." && os.Remove(f.path(dir)) == nil; {
		dir = path.Dir(dir)
	}
	return err
}

// oldTemp matches the first release's temporary files: a dot, the name of the file and a random int64.
var oldTemp = regexp.MustCompile(`^\.(.*\D)\d{15,19}$`)

// tidy finishes the commit of a run that was killed, or else removes all that it was writing.
func (f *folder) tidy() error {
	if exists(f.path(stagingDir, jobFile)) {
		if err := f.install(); err != nil {
			return err
		}
	}
	ledger, err := f.ledger()
	known := append(names(ledger), ledgerFile)
	dirs := map[string]bool{}
	for _, name := range known {
		dirs[path.Dir(name)] = true
	}
	for dir := range dirs {
		files, _ := os.ReadDir(f.path(dir)) // the user may have removed it
		for _, file := range files {
			old := oldTemp.FindStringSubmatch(file.Name())
			if dir == "." && strings.HasPrefix(file.Name(), tempPrefix) || old != nil && slices.Contains(known, path.Join(dir, old[1])) {
				err = cmp.Or(err, os.Remove(f.path(dir, file.Name())))
			}
		}
	}
	return cmp.Or(err, os.RemoveAll(f.path(stagingDir)))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
