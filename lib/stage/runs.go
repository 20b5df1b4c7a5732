package stage

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/heirloom-mt/heirloom/lib/stage/code"
)

// A State is what has become of a stage's folder.
type State string

// Only a Finished stage, and the sound files of a Damaged one, are ever served.
const (
	Finished   State = "finished"
	Unfinished State = "unfinished"
	Running    State = "running"
	Damaged    State = "damaged"
	OtherCode  State = "from other code" // or made from a stage that is
	Replaced   State = "replaced"        // by another result under its key, or made from a stage that was
	Newer      State = "newer"           // than this Heirloom reads
)

// A Run is one stage's folder in the store.
type Run struct {
	Key, Name string
	State     State
	Damage    []string // the files, if it is damaged
	Bytes     int64
	Changed   time.Time
	Needs     []string // keys, once it has finished
}

// List describes every stage, the oldest first. It reads all their files, to check them.
func (s *Store) List(current *code.Index) ([]Run, error) {
	folders, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var runs []Run
	for _, folder := range folders {
		if run := s.describe(folder.Name(), current); run.Bytes > 0 { // a pruned stage leaves only its empty lock
			runs = append(runs, run)
		}
	}
	for _, state := range []State{OtherCode, Replaced} {
		descendants := withDependents(runs, func(run Run) bool { return run.State == state })
		for i, run := range runs {
			if descendants[run.Key] && run.State == Finished {
				runs[i].State = state
			}
		}
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return a.Changed.Compare(b.Changed) })
	return runs, nil
}

func (s *Store) describe(key string, current *code.Index) Run {
	run := Run{Key: key}
	if _, err := os.Stat(filepath.Join(s.Folder(key), lockFile)); err != nil {
		return run // not ours
	}
	_ = fs.WalkDir(os.DirFS(s.Folder(key)), ".", func(_ string, entry fs.DirEntry, err error) error { // what cannot be read counts as empty
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				if run.Bytes += info.Size(); info.ModTime().After(run.Changed) {
					run.Changed = info.ModTime()
				}
			}
		}
		return nil
	})
	name, _ := os.ReadFile(filepath.Join(s.Folder(key), nameFile))
	record, err := s.Record(key)
	run.Name, run.Needs = cmp.Or(record.Name, strings.TrimSpace(string(name))), record.Needs
	for _, file := range slices.Sorted(maps.Keys(record.Files)) {
		if sum, _ := s.checksum(key, file); sum != record.Files[file] {
			run.Damage = append(run.Damage, file)
		}
	}
	if damage, ok := errors.AsType[*Damage](err); ok {
		run.Damage = []string{damage.File}
	}
	_, newer := errors.AsType[errNewer](err)
	lock := s.lock(key)
	defer lock.Close()
	switch free, lockErr := lock.TryRLock(); {
	case lockErr == nil && !free:
		run.State = Running
	case strings.Contains(key, replacedMark):
		run.State, run.Needs = Replaced, nil
	case newer:
		run.State = Newer
	case run.Damage != nil:
		run.State = Damaged
	case err != nil:
		run.State = Unfinished
	default:
		run.State = s.standing(record, current)
	}
	return run
}

// standing tells whether a sound result is one that this program would serve.
func (s *Store) standing(r Record, current *code.Index) State {
	for name, hash := range r.Code {
		if cmp.Or(current.Current(name), hash) != hash {
			return OtherCode
		}
	}
	if r.Format < Format {
		return OtherCode
	}
	for key, digest := range r.Inputs {
		if need, err := s.Record(key); err == nil && need.Digest() != digest {
			return Replaced
		}
	}
	return Finished
}

func withDependents(runs []Run, picked func(Run) bool) map[string]bool {
	keys := map[string]bool{}
	for grew := true; grew; {
		grew = false
		for _, run := range runs {
			if !keys[run.Key] && (picked(run) || slices.ContainsFunc(run.Needs, func(key string) bool { return keys[key] })) {
				keys[run.Key], grew = true, true
			}
		}
	}
	return keys
}

// A Pruning says which stages to delete.
type Pruning struct {
	Keys      []string
	States    []State
	OlderThan time.Duration // unless 0
	All       bool
}

// Pick returns those of runs, with all that was made from them. What was made from an unfinished stage, which is being
// computed again, is sound and stays.
func (p Pruning) Pick(runs []Run) ([]Run, error) {
	for _, key := range p.Keys {
		if !slices.ContainsFunc(runs, func(run Run) bool { return run.Key == key }) {
			return nil, fmt.Errorf("the store has no stage %q; heirloom runs lists the keys", key)
		}
	}
	picked := func(run Run) bool {
		return slices.Contains(p.Keys, run.Key) ||
			run.State != Running && (p.All || slices.Contains(p.States, run.State) || p.OlderThan > 0 && time.Since(run.Changed) > p.OlderThan)
	}
	doomed := withDependents(runs, func(run Run) bool { return picked(run) && run.State != Unfinished })
	return slices.DeleteFunc(slices.Clone(runs), func(run Run) bool { return !doomed[run.Key] && !picked(run) }), nil
}

// Prune deletes those of runs that are picked. While any is running it deletes only unfinished ones.
func (s *Store) Prune(runs, picked []Run) error {
	if at := slices.IndexFunc(runs, func(run Run) bool { return run.State == Running }); at >= 0 &&
		slices.ContainsFunc(picked, func(run Run) bool { return run.State != Unfinished }) {
		return fmt.Errorf("%s is running, and may need what would be deleted; prune when it has ended", runs[at].Key)
	}
	for _, run := range slices.Backward(picked) {
		if err := s.remove(run); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) remove(run Run) error {
	key := run.Key
	lock := s.lock(key)
	defer lock.Close()
	if free, err := lock.TryLock(); err != nil || !free {
		return cmp.Or(err, fmt.Errorf("%s is running; stop that process first", key))
	}
	if _, err := s.Record(key); err == nil && run.State == Unfinished {
		return fmt.Errorf("%s has finished since it was listed, and stays; prune again", key)
	}
	return s.empty(key)
}

// empty deletes the files of a stage whose lock is held. The record goes first, so that a kill leaves an unfinished
// stage and not a broken one. The lock stays, as another process may be waiting on it.
func (s *Store) empty(key string) error {
	if err := os.RemoveAll(filepath.Join(s.Folder(key), recordFile)); err != nil {
		return err
	}
	files, err := os.ReadDir(s.Folder(key))
	for _, file := range files {
		if file.Name() != lockFile {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(s.Folder(key), file.Name())))
		}
	}
	return err
}
