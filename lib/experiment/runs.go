package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Run is one stage's folder in the store.
type Run struct {
	Key, Name string
	State     string // "finished", "unfinished", "running", "damaged", or "newer" than this Heirloom reads
	Bytes     int64
	Changed   time.Time
	Needs     []string // keys, once it has finished
}

// Runs lists the store in Home, the oldest first.
func Runs() ([]Run, error) {
	s := homeStore()
	folders, err := os.ReadDir(string(s))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var runs []Run
	for _, folder := range folders {
		if run := s.describe(folder.Name()); run.Bytes > 0 { // a pruned stage leaves only its empty lock
			runs = append(runs, run)
		}
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return a.Changed.Compare(b.Changed) })
	return runs, nil
}

func (s store) describe(key string) Run {
	run := Run{Key: key, State: "unfinished"}
	files, _ := os.ReadDir(s.dir(key)) // what cannot be read counts as empty
	if !slices.ContainsFunc(files, func(f fs.DirEntry) bool { return f.Name() == lockFile }) {
		return run // not ours
	}
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			if run.Bytes += info.Size(); info.ModTime().After(run.Changed) {
				run.Changed = info.ModTime()
			}
		}
	}
	name, _ := os.ReadFile(filepath.Join(s.dir(key), nameFile))
	record, err := s.read(key)
	run.Name, run.Needs = cmp.Or(record.Name, strings.TrimSpace(string(name))), record.Needs
	lock := s.lock(key)
	defer lock.Close()
	if err == nil {
		run.State = "finished"
	} else if record.Format > RecordFormat {
		run.State = "newer"
	} else if s.has(key) {
		run.State = "damaged"
	} else if free, err := lock.TryRLock(); err == nil && !free {
		run.State = "running"
	}
	return run
}

// WithDependents returns the runs that are picked, and those that were made from them. A stage that is computed
// again may come out otherwise on another machine, and must not be mixed with the old one's descendants.
func WithDependents(runs []Run, picked func(Run) bool) []Run {
	doomed := map[string]bool{}
	for grew := true; grew; {
		grew = false
		for _, run := range runs {
			if !doomed[run.Key] && (picked(run) || slices.ContainsFunc(run.Needs, func(key string) bool { return doomed[key] })) {
				doomed[run.Key], grew = true, true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(runs), func(run Run) bool { return !doomed[run.Key] })
}

// Remove deletes a stage from the store in Home, unless a process is working on it.
func (run Run) Remove() error {
	s := homeStore()
	lock := s.lock(run.Key)
	defer lock.Close()
	if free, err := lock.TryLock(); err != nil || !free {
		return cmp.Or(err, fmt.Errorf("%s is running; stop that process first", run.Key))
	}
	// The record goes first, so that a kill leaves an unfinished stage and not a broken one. The lock stays,
	// as another process may be waiting on it.
	if err := os.RemoveAll(s.record(run.Key)); err != nil {
		return err
	}
	files, err := os.ReadDir(s.dir(run.Key))
	for _, file := range files {
		if file.Name() != lockFile {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(s.dir(run.Key), file.Name())))
		}
	}
	return err
}

// Stored reports whether the stage with a key has finished.
func (lab *Lab) Stored(key string) bool { return lab.store.has(key) }

// SavedSince reports whether an unfinished stage has saved any work since a time.
func (lab *Lab) SavedSince(key string, since time.Time) bool {
	files, _ := os.ReadDir(lab.store.dir(key))
	return slices.ContainsFunc(files, func(f fs.DirEntry) bool {
		info, err := f.Info()
		return err == nil && info.ModTime().After(since) && f.Name() != lockFile && f.Name() != nameFile && !strings.HasPrefix(f.Name(), ".")
	})
}
