package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Fill stores the result of a step whose needs are stored, unless the store has it or another process makes it first.
func (s *Store) Fill(ctx context.Context, step Step) error { return s.fill(ctx, step, false) }

// Repair is Fill for a step with a damaged file. It is computed again from the files that are sound, so a model that
// has its checkpoint is not trained again.
func (s *Store) Repair(ctx context.Context, step Step) error { return s.fill(ctx, step, true) }

func (s *Store) fill(ctx context.Context, step Step, verify bool) error {
	lock, err := s.acquire(ctx, step.Key, step.Name)
	if err != nil {
		return fmt.Errorf("%s: %w", step.Name, err)
	}
	defer lock.Close()
	if s.Has(step.Key) {
		if !verify {
			return nil
		}
		if _, err := s.Path(step.Key, ""); err == nil {
			return nil
		}
	}
	record, start := Record{Format: Format, Key: step.Key, Name: step.Name, Identity: step.Identity, Hashes: map[string]string{}, Counts: map[string]int{}}, time.Now()
	if record.Inputs, err = s.prepare(step); err == nil {
		removeTemporary(s.Folder(step.Key))
		err = step.Compute(ctx, s.Folder(step.Key), &record)
	}
	if now, lost := s.inputs(step.Needs); err == nil && lost == nil && !maps.Equal(now, record.Inputs) {
		err = errors.New("a result that it needs came out otherwise meanwhile; run this again")
	}
	if record.Seconds = time.Since(start).Round(time.Millisecond).Seconds(); err == nil {
		err = s.finish(record)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", step.Name, err)
	}
	return nil
}

// FillPart does one part of a step's work, beside other processes that do the others.
func (s *Store) FillPart(ctx context.Context, step Step, part int) error {
	lock, err := s.acquire(ctx, step.Key, step.Name)
	if err != nil {
		return err
	}
	stored := s.Has(step.Key)
	if !stored {
		_, err = s.prepare(step)
	}
	if err = cmp.Or(err, lock.Close()); err != nil || stored {
		return err
	}
	return step.ComputePart(ctx, s.Folder(step.Key), part)
}

func (s *Store) acquire(ctx context.Context, key, name string) (*flock.Flock, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.Folder(key), 0o755); err != nil {
		return nil, fmt.Errorf("%w; set HEIRLOOM_HOME to a folder that can be written", err)
	}
	lock := s.lock(key)
	locked, err := lock.TryLock()
	if err == nil && !locked {
		s.logf("Waiting for another process, which is working on: %s", name)
		_, err = lock.TryLockContext(ctx, 200*time.Millisecond)
	}
	return lock, err
}

// prepare leaves in a step's folder only what may be resumed from, and returns the digests of its needs.
func (s *Store) prepare(step Step) (map[string]string, error) {
	inputs, err := s.inputs(step.Needs)
	if err != nil {
		return nil, err
	}
	dir := s.Folder(step.Key)
	started, notStarted := os.ReadFile(filepath.Join(dir, inputsFile))
	old, err := s.Record(step.Key)
	_, damaged := errors.AsType[*Damage](err)
	switch {
	case err == nil && fmt.Sprint(old.Inputs) == fmt.Sprint(inputs):
		err = s.setAside(step.Key, func(name, sum string) bool { return sum == old.Files[name] })
		for name := range old.Files {
			if _, lost := os.Stat(filepath.Join(dir, name)); lost != nil {
				s.logf("%s is damaged, so it is computed again: %s", filepath.Join(dir, name), step.Name)
			}
		}
	case damaged: // a stage checks what it resumes from
		s.logf("%s is damaged, so it is computed again: %s", filepath.Join(dir, recordFile), step.Name)
		err = s.setAside(step.Key, func(string, string) bool { return notStarted == nil && string(started) == fmt.Sprint(inputs) })
	case err == nil, errors.Is(err, fs.ErrNotExist) && notStarted == nil && string(started) != fmt.Sprint(inputs):
		s.logf("%s was made from a result that has since come out otherwise. It is set aside, and computed again.", step.Name)
		err = s.setAside(step.Key, func(string, string) bool { return false })
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	}
	if err != nil {
		return nil, err
	}
	return inputs, s.begin(step.Key, step.Name, inputs)
}

// begin notes what a stage's files are made from, before any is written.
func (s *Store) begin(key, name string, inputs map[string]string) error {
	return cmp.Or(writeText(filepath.Join(s.Folder(key), nameFile), name+"\n"), writeText(filepath.Join(s.Folder(key), inputsFile), fmt.Sprint(inputs)))
}

// replacedMark joins a key and a digest into the name of a result that was set aside.
const replacedMark = ".was-"

// setAside moves a result into a folder of its own, so that computing it again loses nothing. It leaves copies of the
// files that are to be kept. The record goes last: until then it tells, after a kill too, which files must not be resumed from.
func (s *Store) setAside(key string, keep func(name, sum string) bool) error {
	dir := s.Folder(key)
	if err := os.RemoveAll(filepath.Join(dir, Scratch)); err != nil {
		return err
	}
	sums, err := s.results(key)
	if err != nil {
		return err
	}
	old, err := s.Record(key)
	if errors.Is(err, fs.ErrNotExist) && len(sums) == 0 {
		return nil
	} else if err != nil || old.Format == 1 {
		old.Files = sums
	}
	aside := s.Folder(key + replacedMark + Record{Files: old.Files}.Digest())
	if err := writeText(filepath.Join(aside, lockFile), ""); err != nil {
		return err
	}
	for _, name := range append(slices.Sorted(maps.Keys(sums)), nameFile, recordFile) {
		if isResult(name) && keep(name, sums[name]) {
			err = WriteFile(filepath.Join(aside, name), func(w io.Writer) error { return copyFile(w, os.DirFS(dir), name) })
		} else if err = os.MkdirAll(filepath.Dir(filepath.Join(aside, name)), 0o755); err == nil {
			err = os.Rename(filepath.Join(dir, name), filepath.Join(aside, name))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// finish writes a step's record. What was set aside for it goes, if the same has come out again.
func (s *Store) finish(r Record) (err error) {
	if r.Files, err = s.results(r.Key); err != nil {
		return err
	}
	text, err := r.marshal()
	if err == nil {
		err = writeText(filepath.Join(s.Folder(r.Key), recordFile), string(text))
	}
	if err != nil {
		return err
	}
	_ = os.RemoveAll(filepath.Join(s.Folder(r.Key), Scratch)) // at worst these take up room
	_ = os.RemoveAll(s.Folder(r.Key + replacedMark + Record{Files: r.Files}.Digest()))
	return nil
}

// removeTemporary deletes the files that a killed process was writing.
func removeTemporary(dir string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == Scratch {
			return fs.SkipDir // where parts may be at work
		}
		if err == nil && !entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			_ = os.Remove(filepath.Join(dir, name)) // at worst it takes up room
		}
		return nil
	})
}

// SavedSince reports whether an unfinished stage has saved any work since a time.
func (s *Store) SavedSince(key string, since time.Time) (saved bool) {
	_ = fs.WalkDir(os.DirFS(s.Folder(key)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (isResult(name) || strings.HasPrefix(name, Scratch+"/")) && !strings.HasPrefix(entry.Name(), ".") {
			info, err := entry.Info()
			saved = saved || err == nil && info.ModTime().After(since)
		}
		return nil
	})
	return saved
}
