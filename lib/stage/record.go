package stage

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// Format is the version of a stage's folder, which docs/formats.md describes.
const Format = 2

// A Record tells how a result was made, and what its files must be. It is written last: a folder that has one is complete.
type Record struct {
	Format   int    `json:"format"`
	Checksum string `json:"checksum,omitempty"` // SHA-256 of the record's own text, with zeros here
	Key      string `json:"key"`
	Name     string `json:"name"`
	Identity
	Inputs map[string]string `json:"inputs,omitempty"` // the Digest that each need had, by key
	Files  map[string]string `json:"files,omitempty"`  // SHA-256 by name

	Seed    uint64  `json:"seed"`
	Backend string  `json:"backend,omitempty"`
	Seconds float64 `json:"seconds"` // since the stage was last started or resumed

	Hashes map[string]string `json:"hashes,omitempty"` // SHA-256 of what the stage cares to name, such as its corpus
	Counts map[string]int    `json:"counts,omitempty"`
}

// Digest identifies the result itself. One key can have several, as another kind of processor rounds differently.
func (r Record) Digest() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, r.Files, r.Counts))) // maps are printed in order
}

// A Damage is a stored file that is missing, or is not what was written.
type Damage struct{ Key, File string }

func (d *Damage) Error() string { return fmt.Sprintf("%s of the stage %s is damaged", d.File, d.Key) }

// errNewer is the format of a record or a pack that a later Heirloom wrote.
type errNewer int

func (e errNewer) Error() string {
	return fmt.Sprintf("it has format %d, and this Heirloom reads up to %d: update Heirloom", int(e), Format)
}

var noChecksum = strings.Repeat("0", 2*sha256.Size)

func (r Record) marshal() ([]byte, error) {
	r.Checksum = noChecksum
	text, err := json.MarshalIndent(r, "", "  ")
	text = append(text, '\n')
	return bytes.Replace(text, []byte(noChecksum), fmt.Appendf(nil, "%x", sha256.Sum256(text)), 1), err
}

// parseRecord reads the record of a key. One of format 1 has no checksums.
func parseRecord(key string, text []byte) (r Record, _ error) {
	err := json.Unmarshal(text, &r)
	sound := r.Checksum == fmt.Sprintf("%x", sha256.Sum256(bytes.Replace(text, []byte(r.Checksum), []byte(noChecksum), 1)))
	switch {
	case r.Format > Format && (sound || r.Checksum == ""):
		return Record{}, errNewer(r.Format)
	case err == nil && (sound && r.Key == key || r.Format == 1 && r.Checksum == ""):
		return r, nil
	}
	return Record{}, &Damage{key, recordFile}
}

// checksum returns the SHA-256 of a file.
func checksum(files fs.FS, name string) (string, error) {
	hash := sha256.New()
	err := copyFile(hash, files, name)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

func copyFile(to io.Writer, from fs.FS, name string) error {
	file, err := from.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = io.Copy(to, file)
	return err
}
