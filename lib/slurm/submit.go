package slurm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// submit queues the jobs that Slurm does not have, and replaces those that it will never start.
func (c *Cluster) submit(ctx context.Context, jobs []*job) error {
	program, err := c.copyProgram()
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(c.Dir, "lock"), flock.SetPermissions(0o666)) // so that two runs do not both submit a step
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	queue, err := c.queue(ctx, jobs)
	if err != nil {
		return err
	}
	if c.GRES == "" && !c.hasGPUs {
		logf(c.Store, "This cluster offers no GPU, so the jobs ask for none.")
	}

	var batch []*job // one job, or the tasks of an array
	submitted, attached := 0, 0
	for _, j := range jobs {
		j.status = queue[j]
		// If a need is submitted anew, the job waits for one that has failed.
		doomed := j.impossible || j.pending() && slices.ContainsFunc(j.after, func(need *job) bool { return need.submitted })
		switch {
		case j.checkDone(c.Store):
		case j.active() && !doomed:
			attached++
		case j.active():
			if _, err := c.ask(ctx, "scancel", j.ref()); err != nil {
				return err
			}
			fallthrough
		default:
			batch = append(batch, j)
		}
		if batch != nil && (j.part == 0 || j.part == j.step.Parts) {
			if err := c.sbatch(ctx, program, batch); err != nil {
				return fmt.Errorf("submitting %s: %w; see --sbatch, --sbatch-gpu and --gres in heirloom reproduce --help", j.step.Name, err)
			}
			submitted, batch = submitted+len(batch), nil
		}
	}
	logf(c.Store, "Submitted %d jobs, and attached to %d. Their logs are in %s.", submitted, attached, c.Dir)
	return nil
}

// copyProgram puts the program where every node sees it, and no rebuild changes it.
func (c *Cluster) copyProgram() (string, error) {
	program, err := os.ReadFile(c.Program)
	if err = cmp.Or(err, os.MkdirAll(c.Dir, 0o755)); err != nil {
		return "", err
	}
	copied := filepath.Join(c.Dir, fmt.Sprintf("heirloom-%.6x", sha256.Sum256(program)))
	if _, err = os.Stat(copied); err != nil {
		err = renameio.WriteFile(copied, program, 0o755)
	}
	return copied, err
}

// submittedID is sbatch's answer. A cluster's name may follow, and a site's own messages may surround it.
var submittedID = regexp.MustCompile(`(?m)^(\d+)(;.*)?$`)

// sbatch queues one job, or some parts of a step as an array.
func (c *Cluster) sbatch(ctx context.Context, program string, batch []*job) error {
	j := batch[0]
	defaults, options, unset := c.options(j)
	log := strings.ReplaceAll(filepath.Join(c.Dir, j.step.Key), "%", "%%")
	args := []string{"--parsable", "--job-name=" + c.jobName(j), "--open-mode=append", "--kill-on-invalid-dep=yes"}
	if j.part > 0 {
		var tasks []string
		for _, task := range batch {
			tasks = append(tasks, strconv.Itoa(task.part))
		}
		log, args = log+".%a", append(args, "--array="+strings.Join(tasks, ","))
	}
	if after := c.dependencies(j); after != nil {
		args = append(args, "--dependency=afterok:"+strings.Join(after, ":"))
	}
	// The user's come last, where one that lacks its value cannot take one of ours for it.
	out, err := run(ctx, unset, c.script(program, j, defaults), "sbatch", slices.Concat(args, []string{"--output=" + log + ".log"}, options)...)
	if err != nil {
		return err
	}
	match := submittedID.FindStringSubmatch(out)
	if match == nil {
		return fmt.Errorf("sbatch gave no job's id, but %q", strings.TrimSpace(out))
	}
	id, err := strconv.Atoi(match[1])
	for _, j := range batch {
		j.status, j.submitted = status{id: id, task: j.part, state: "PENDING"}, true
	}
	return err
}

// dependencies names the jobs that j has yet to wait for.
func (c *Cluster) dependencies(j *job) (refs []string) {
	for _, need := range j.after {
		ref := need.ref() // other tasks of an earlier array may have failed
		if need.submitted {
			ref = strconv.Itoa(need.id)
		}
		if !need.checkDone(c.Store) && !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs
}

// script has the defaults as directives, which the environment and the options override. Any other text in it is quoted.
func (c *Cluster) script(program string, j *job, defaults []string) string {
	script := "#!/bin/sh\n"
	for _, option := range defaults {
		script += "#SBATCH " + option + "\n"
	}
	if len(c.Env) > 0 {
		script += "export" + quote(c.Env...) + "\n"
	}
	script += "exec" + quote(program) + quote(c.Args...) + quote("--key", j.step.Key) // so that a signal for the script reaches the program
	if j.part > 0 {
		script += ` --part "$SLURM_ARRAY_TASK_ID"`
	}
	return script + "\n"
}

func quote(words ...string) (line string) {
	for _, word := range words {
		line += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return line
}
