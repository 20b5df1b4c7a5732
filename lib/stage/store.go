package stage

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// A Store is a folder with one folder for each stage. It holds no absolute path, so it can be copied.
// Several goroutines and processes may share it.
type Store struct {
	Dir string
	Log func(format string, args ...any) // told of waiting and of damage; may be nil

	checksums sync.Map // of the files that were read, by fileState
}

// In a stage's folder. The name is for listing a stage that has no record yet, and the inputs for resuming it.
const recordFile, lockFile, nameFile, inputsFile = "record.json", "lock", "name.txt", "inputs.txt"

// Scratch is the folder, within a stage's, for files that serve only to resume. It goes once the record is written.
const Scratch = "scratch"

// isResult tells a stage's own files from the store's, and from those that are being written.
func isResult(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return !slices.Contains([]string{recordFile, lockFile, nameFile, inputsFile, Scratch}, top) && !strings.Contains("/"+name, "/.")
}

// Folder returns a stage's folder, whatever is in it.
func (s *Store) Folder(key string) string { return filepath.Join(s.Dir, key) }

// lock is dropped by the system when its process dies, so a kill leaves nothing to clean up.
func (s *Store) lock(key string) *flock.Flock {
	return flock.New(filepath.Join(s.Folder(key), lockFile), flock.SetPermissions(0o666))
}

func (s *Store) logf(format string, args ...any) {
	if s.Log != nil {
		s.Log(format, args...)
	}
}

// Record returns the record of a finished stage. The error may be fs.ErrNotExist or a *Damage.
func (s *Store) Record(key string) (Record, error) {
	text, err := os.ReadFile(filepath.Join(s.Folder(key), recordFile))
	if err != nil {
		return Record{}, err
	}
	original, _, _ := strings.Cut(key, replacedMark)
	return parseRecord(original, text)
}

// Has reports whether a stage has finished, from the results that the store now has of its needs.
func (s *Store) Has(key string) bool {
	record, err := s.Record(key)
	if err != nil {
		return false
	}
	inputs, err := s.inputs(record.Needs)
	return err == nil && fmt.Sprint(inputs) == fmt.Sprint(record.Inputs)
}

// inputs returns the digest of each need.
func (s *Store) inputs(needs []string) (map[string]string, error) {
	digests := map[string]string{}
	for _, key := range needs {
		record, err := s.Record(key)
		if err != nil {
			return nil, err
		}
		digests[key] = record.Digest()
	}
	return digests, nil
}

// Path returns a file of a finished stage once it has passed its checksum, or for "" the folder once all have.
// Otherwise the error is a *Damage.
func (s *Store) Path(key, file string) (string, error) {
	record, err := s.Record(key)
	if err != nil {
		return "", err
	}
	if _, listed := record.Files[file]; !listed && file != "" {
		return "", fmt.Errorf("%s has no file %q", record.Name, file)
	}
	for name, want := range record.Files {
		if file == "" || name == file {
			if got, err := s.checksum(key, name); errors.Is(err, fs.ErrPermission) {
				return "", err
			} else if got != want {
				return "", &Damage{key, name}
			}
		}
	}
	return filepath.Join(s.Folder(key), file), nil
}

type fileState struct {
	path    string
	size    int64
	changed time.Time
}

// checksum reads a file once in a process, unless it changes.
func (s *Store) checksum(key, name string) (string, error) {
	path := filepath.Join(s.Folder(key), name)
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	state := fileState{path, info.Size(), info.ModTime()}
	if sum, known := s.checksums.Load(state); known {
		return sum.(string), nil
	}
	settled := time.Since(state.changed) > 2*time.Second // else another write could get the same time from a coarse clock
	sum, err := checksum(os.DirFS(s.Folder(key)), name)
	if err != nil {
		return "", err
	}
	if settled {
		s.checksums.Store(state, sum)
	}
	return sum, nil
}

// results returns the checksums of the files that a stage's folder now holds.
func (s *Store) results(key string) (map[string]string, error) {
	sums := map[string]string{}
	return sums, fs.WalkDir(os.DirFS(s.Folder(key)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isResult(name) {
			sums[name], err = s.checksum(key, name)
		}
		return err
	})
}

// WriteFile gives write a buffered file, which replaces path once it is whole: a reader sees the old file or the new one.
func WriteFile(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // removes the temporary file after an error that is reported
	w := bufio.NewWriterSize(file, 1<<18)
	if err = cmp.Or(write(w), w.Flush()); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func writeText(path, text string) error {
	return WriteFile(path, func(w io.Writer) error { _, err := io.WriteString(w, text); return err })
}
