package slurm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/heirloom-mt/heirloom/lib/stage"
)

// A job is a step, or a part of one, which to Slurm is a task of an array.
type job struct {
	step  stage.Step
	part  int    // from 1, or 0 for the job that stores the step
	after []*job // which must succeed first

	status
	submitted bool      // by this run
	done      bool      // as the store shows
	ended     time.Time // when it was first seen to have ended with no failure, and no result
	awaited   bool
}

// jobsOf lists the jobs of a plan's missing steps, each after those that it needs.
func jobsOf(plan stage.Plan) (jobs []*job) {
	stores := map[string]*job{}
	for _, step := range plan.Missing() {
		var needs, parts []*job
		for _, key := range step.After {
			if need := stores[key]; need != nil {
				needs = append(needs, need)
			}
		}
		for part := 1; step.Parts > 1 && part <= step.Parts; part++ {
			parts = append(parts, &job{step: step, part: part, after: needs})
		}
		stores[step.Key] = &job{step: step, after: append(parts, needs...)}
		jobs = append(append(jobs, parts...), stores[step.Key])
	}
	return jobs
}

func (j *job) title() string {
	if j.part > 0 {
		return fmt.Sprintf("%s, part %d of %d", j.step.Name, j.part, j.step.Parts)
	}
	return j.step.Name
}

func (j *job) usesGPU() bool { return j.step.GPU && (j.part > 0 || j.step.Parts <= 1) }

// checkDone reports whether the store has a job's work. It does not count while a need may yet come out otherwise.
func (j *job) checkDone(store *stage.Store) bool {
	if j.done || slices.ContainsFunc(j.after, func(need *job) bool { return !need.done && slices.Contains(j.step.Needs, need.step.Key) }) {
		return j.done
	}
	if j.done = store.Has(j.step.Key); !j.done && j.part > 0 {
		path, want := j.receipt(store)
		text, err := os.ReadFile(path)
		j.done = err == nil && string(text) == want
	}
	return j.done
}

// receipt is the file that a finished part leaves beside its work, since Slurm soon forgets it. Its text names the
// results that the work was made from.
func (j *job) receipt(store *stage.Store) (path, text string) {
	for _, key := range j.step.Needs {
		if record, err := store.Record(key); err == nil {
			text += key + " " + record.Digest() + "\n"
		}
	}
	return filepath.Join(store.Folder(j.step.Key), stage.Scratch, fmt.Sprintf("part-%d-of-%d.done", j.part, j.step.Parts)), text
}
