package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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
	return inputs, cmp.Or(writeText(filepath.Join(dir, nameFile), step.Name+"\n"), writeText(filepath.Join(dir, inputsFile), fmt.Sprint(inputs)))
}

// replacedMark joins a key and a digest into the name of a result that was set aside.
const replacedMark = ".was-"

// setAside moves a result into a folder of its own, so that computing it again loses nothing. It leaves copies of the
// files that are to be kept. The record goes first, so that a kill leaves an unfinished stage and not a broken one.
func (s *Store) setAside(key string, keep func(name, sum string) bool) error {
	sums, err := s.results(key)
	if err != nil {
		return err
	}
	old, err := s.Record(key)
	if err != nil {
		old.Files = sums
	}
	dir, aside := s.Folder(key), s.Folder(key+replacedMark+Record{Files: old.Files}.Digest())
	move := func(name string) error {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(aside, name)), 0o755) // the rename reports a failure
		if err := os.Rename(filepath.Join(dir, name), filepath.Join(aside, name)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	err = cmp.Or(writeText(filepath.Join(aside, lockFile), ""), move(recordFile), move(nameFile), os.RemoveAll(filepath.Join(dir, Scratch)))
	for name, sum := range sums {
		if err == nil && keep(name, sum) {
			err = WriteFile(filepath.Join(aside, name), func(w io.Writer) error { return copyFile(w, os.DirFS(dir), name) })
		} else if err == nil {
			err = move(name)
		}
	}
	return err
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
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // at worst it takes up room
		}
	}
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
