// Package origin reads and writes the record of what made a folder in figures/.
package origin

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

const file = "keys.json"

// A Record holds all that the keys of a folder's stages depend on, besides the code.
type Record struct {
	Scale     string `json:"scale"`
	Seed      uint64 `json:"seed"`
	Seeds     int    `json:"seeds"`
	Precision string `json:"precision,omitempty"` // $HEIRLOOM_PRECISION

	Backends []string          `json:"backends"` // that trained and decoded
	Stages   map[string]string `json:"stages"`   // names by key
}

// Read returns a folder's record.
func Read(files fs.FS, folder string) (r Record, _ error) {
	text, err := fs.ReadFile(files, path.Join(folder, file))
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err != nil {
		return r, fmt.Errorf("the record of %s: %w", folder, err)
	}
	return r, nil
}

// Write puts the record into a folder.
func (r Record) Write(folder string) error {
	text, _ := json.MarshalIndent(r, "", " ") // strings and integers cannot fail
	return os.WriteFile(filepath.Join(folder, file), append(text, '\n'), 0o644)
}
