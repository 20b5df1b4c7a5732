package report

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
)

// A Job is a run whose results have a folder to themselves.
type Job struct {
	ID     string   // the same for runs that may replace each other's results unasked
	Inputs []string // the files that it reads; a folder stands for the files directly in it
	Force  bool     // replace the results of another job
}

// A Claim is a job's hold on its folder. It is safe for concurrent use.
type Claim struct {
	// Display shows items as ever, but their files appear in the folder only at Commit.
	Display Display

	job    Job
	mu     sync.Mutex
	folder *folder // nil once it is given up
	staged []entry
}

var errClaimEnded = errors.New("the job has given up its folder for results")

// Claim locks the display's folder for a job, or refuses it. Call it before any long work, and Close the result.
func (d Display) Claim(job Job) (*Claim, error) {
	if d.Dir == "" || job.ID == "" {
		return nil, errors.New("a job needs an ID and a folder for its results")
	}
	f, err := lockFolder(d.Dir)
	if err != nil {
		return nil, err
	}
	c := &Claim{Display: d, job: job, folder: f}
	c.Display.claim = c
	if err := c.start(); err != nil {
		f.unlock()
		return nil, err
	}
	return c, nil
}

func (c *Claim) start() error {
	f := c.folder
	if exists(f.path(stagingDir)) { // tidying up after a killed job must spare the inputs too
		if _, _, err := c.replaceable(); err != nil {
			return err
		}
	}
	if err := f.tidy(); err != nil {
		return err
	}
	// From here on other runs see a job, and do not wait.
	if err := os.Mkdir(f.path(stagingDir), 0o755); err != nil {
		return fmt.Errorf("%w; choose another folder for the results", err)
	}
	ours, _, err := c.replaceable()
	if err == nil {
		err = c.checkOwner(ours)
	}
	if err != nil {
		_ = os.Remove(f.path(stagingDir))
	}
	return err
}

// replaceable surveys the folder, and refuses it if an input is among the files that would go.
func (c *Claim) replaceable() (ours []entry, changed []string, err error) {
	f := c.folder
	if ours, changed, err = f.survey(); err != nil {
		return nil, nil, err
	}
	doomed := names(ours)
	_ = fs.WalkDir(os.DirFS(f.dir), stagingDir, func(name string, _ fs.DirEntry, _ error) error {
		doomed = append(doomed, name)
		return nil
	})
	for _, input := range c.job.Inputs {
		paths := []string{input}
		inside, _ := os.ReadDir(input) // nothing, for a file
		for _, file := range inside {
			paths = append(paths, input+string(filepath.Separator)+file.Name()) // Join would resolve .. without following links
		}
		for _, name := range doomed {
			if slices.ContainsFunc(paths, func(path string) bool { return sameFile(path, f.path(name)) }) {
				return nil, nil, fmt.Errorf("%s is an input of this job, and its results would replace %s; copy the input elsewhere, or choose another folder for the results", input, f.path(name))
			}
		}
	}
	return ours, changed, nil
}

// sameFile follows links, and is false for folders.
func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, err := os.Stat(b)
	return firstErr == nil && err == nil && !first.IsDir() && os.SameFile(first, second)
}

// checkOwner passes a folder in which all of Heirloom's files are from a run of the same job.
func (c *Claim) checkOwner(ours []entry) error {
	last, err := c.folder.record(jobFile)
	if errors.Is(err, errNewer) {
		return err
	}
	// A record that is missing or damaged vouches for no file.
	other := slices.IndexFunc(ours, func(e entry) bool { return last.ID != c.job.ID || !slices.Contains(last.Files, e) })
	if other >= 0 && !c.job.Force {
		return fmt.Errorf("%s holds the results of another job, such as %s; choose another folder, or replace them with --force", c.folder.dir, ours[other].Name)
	}
	return nil
}

// held does some work, unless the claim has ended.
func (c *Claim) held(work func(*folder) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.folder == nil {
		return errClaimEnded
	}
	return work(c.folder)
}

func (c *Claim) canWrite(names []string) error {
	return c.held(func(f *folder) error {
		ledger, err := f.ledger()
		if err != nil {
			return err
		}
		return f.checkOurs(ledger, names...)
	})
}

func (c *Claim) stage(name string, r io.Reader) error {
	return c.held(func(f *folder) error {
		temp, sum, err := f.writeTemp(r)
		if err == nil {
			err = f.move(temp, path.Join(stagingDir, name))
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w", f.path(name), err)
		}
		c.staged = append(slices.DeleteFunc(c.staged, func(e entry) bool { return e.Name == name }), entry{name, sum})
		return nil
	})
}

// Commit replaces the folder's earlier results by the job's, and ends the claim. If it is killed, the folder
// either keeps the earlier results or gets the rest of the new ones from the next run into it.
func (c *Claim) Commit() error {
	return c.held(func(f *folder) error {
		ours, changed, err := c.replaceable()
		if err == nil {
			err = f.checkOurs(ours, names(c.staged)...)
		}
		if err == nil {
			err = f.commit(jobRecord{jobFormat, c.job.ID, c.staged})
		}
		if err != nil {
			return err
		}
		for _, name := range changed {
			c.Display.Logf("%s is from an earlier job, and stays because it has been changed since.", f.path(name))
		}
		c.end()
		return nil
	})
}

// Close ends the claim, and drops any files that were not committed. Later calls do nothing.
func (c *Claim) Close() {
	_ = c.held(func(*folder) error { c.end(); return nil })
}

func (c *Claim) end() {
	if !exists(c.folder.path(stagingDir, jobFile)) { // or a commit has failed midway, and has been reported
		_ = c.folder.tidy() // the next run tries again
	}
	c.folder.unlock()
	c.folder = nil
}
