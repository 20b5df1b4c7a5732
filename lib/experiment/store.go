package experiment

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// RecordFormat is the version of a stage's folder, which docs/formats.md describes.
const RecordFormat = 1

// A Record tells how a stage's result was made. It is written last: a folder that has one is complete.
type Record struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	identity
	Seed    uint64  `json:"seed"`
	Backend string  `json:"backend,omitempty"`
	Seconds float64 `json:"seconds"` // since the stage was last started or resumed

	Hashes map[string]string `json:"hashes,omitempty"` // SHA-256 of the text and vocabulary
	Counts map[string]int    `json:"counts,omitempty"`
	// Training is how a model's training went.
	Training *train.Progress `json:"training,omitempty"`

	scraps []string // files that serve only to resume, and go once the record is written
}

// A store is a folder with one folder for each stage. It holds no absolute path, so it can be copied.
type store string

func homeStore() store { return store(filepath.Join(Home(), "stages")) }

// In a stage's folder. The name is for listing a stage that has no record yet.
const recordFile, lockFile, nameFile = "record.json", "lock", "name.txt"

// lock is dropped by the system when its process dies, so a kill leaves nothing to clean up.
func (s store) lock(key string) *flock.Flock {
	return flock.New(filepath.Join(s.dir(key), lockFile), flock.SetPermissions(0o666))
}

func (s store) dir(key string) string    { return filepath.Join(string(s), key) }
func (s store) record(key string) string { return filepath.Join(s.dir(key), recordFile) }

func (s store) has(key string) bool {
	_, err := os.Stat(s.record(key))
	return err == nil
}

func (s store) read(key string) (Record, error) {
	text, err := os.ReadFile(s.record(key))
	return parseRecord(text, err, s.record(key))
}

// parseRecord parses what was read from name, unless reading it failed.
func parseRecord(text []byte, err error, name string) (r Record, _ error) {
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if r.Format > RecordFormat { // whose other fields may not parse
		return r, fmt.Errorf("%s has format %d, and this Heirloom reads up to %d: update Heirloom", name, r.Format, RecordFormat)
	}
	if err != nil {
		return r, fmt.Errorf("reading %s: %w; delete its folder to compute it again", name, err)
	}
	return r, nil
}

// fill calls compute and stores its record, unless another process does so first. waiting is called if there is one.
func (s store) fill(ctx context.Context, key string, waiting func(), compute func(dir string) (Record, error)) error {
	dir := s.dir(key)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("%w; set HEIRLOOM_HOME to a folder that can be written", err)
	}
	lock := s.lock(key)
	defer lock.Close()
	locked, err := lock.TryLock()
	if err == nil && !locked {
		waiting()
		_, err = lock.TryLockContext(ctx, 200*time.Millisecond)
	}
	if err != nil || s.has(key) {
		return err
	}
	removeUnfinished(dir)

	record, err := compute(dir)
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return err
	}
	if err := writeFile(s.record(key), append(text, '\n')); err != nil {
		return err
	}
	for _, path := range record.scraps {
		_ = os.Remove(path) // at worst it takes up room
	}
	return nil
}

// removeUnfinished deletes the temporary files that a killed process was writing.
func removeUnfinished(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // at worst it takes up room
		}
	}
}

// writeFile is atomic: a reader sees the old file or the new one.
func writeFile(path string, data []byte) error {
	return renameio.WriteFile(path, data, 0o644, renameio.WithTempDir(filepath.Dir(path)))
}

func writeLines(path string, lines []string) error { return writeFile(path, joinLines(lines)) }

func joinLines(lines []string) []byte {
	var text []byte
	for _, line := range lines {
		text = append(append(text, line...), '\n')
	}
	return text
}
