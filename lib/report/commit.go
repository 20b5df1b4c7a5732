package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
)

const jobFormat = 1

// A jobRecord is the content of jobFile. It lists the files, so that any which another version of Heirloom has
// since written into the folder are not taken for the job's.
type jobRecord struct {
	Format int     `json:"format"`
	ID     string  `json:"id"`
	Files  []entry `json:"files"`
}

var errNewer = errors.New("is from a newer Heirloom; upgrade, or choose another folder for the results")

func (f *folder) record(name string) (jobRecord, error) {
	var record jobRecord
	text, err := os.ReadFile(f.path(name))
	if err != nil {
		return record, err
	}
	err = json.Unmarshal(text, &record)
	if record.Format > jobFormat {
		return jobRecord{}, fmt.Errorf("%s %w", f.path(name), errNewer)
	}
	if err != nil || record.Format < 1 || slices.ContainsFunc(record.Files, func(e entry) bool { return !isResult(e.Name) }) {
		return jobRecord{}, fmt.Errorf("%s is damaged; delete it, and run the job again", f.path(name))
	}
	return record, nil
}

// commit decides for the staged files by saving their record beside them, and then installs them.
func (f *folder) commit(record jobRecord) error {
	slices.SortFunc(record.Files, byName)
	text, err := json.MarshalIndent(record, "", "  ")
	if err == nil {
		err = f.save(path.Join(stagingDir, jobFile), string(text)+"\n")
	}
	if err != nil {
		return fmt.Errorf("writing the results into %s: %w", f.dir, err)
	}
	return f.install()
}

// install carries out a commit, from wherever an earlier try stopped. All the old files go before any new one
// comes, so that not even a kill leaves two jobs' files side by side.
func (f *folder) install() error {
	record, err := f.record(path.Join(stagingDir, jobFile))
	if err != nil {
		return err
	}
	ours, _, err := f.survey()
	if err != nil {
		return err
	}
	if err := f.saveLedger(slices.Concat(ours, record.Files)); err != nil {
		return err
	}
	for _, old := range ours {
		if !slices.Contains(record.Files, old) {
			if err := f.remove(old.Name); err != nil {
				return err
			}
		}
	}
	for _, e := range record.Files {
		if staged := path.Join(stagingDir, e.Name); exists(f.path(staged)) {
			if err := f.checkOurs(record.Files, e.Name); err != nil {
				return err
			}
			if err := f.move(staged, e.Name); err != nil {
				return err
			}
		}
	}
	if err := f.saveLedger(record.Files); err != nil {
		return err
	}
	return f.move(path.Join(stagingDir, jobFile), jobFile)
}
