// Package slurm submits and watches jobs through Slurm's own commands. The scheduling is all Slurm's.
package slurm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// A Job is one command to run on the cluster.
type Job struct {
	Name, Log string
	Command   []string
	Env       []string // as NAME=value, besides the submitter's own
	After     []int    // jobs that must succeed first; if one fails, this one is cancelled

	// Options of sbatch. Slurm lets the environment and then Options override the Defaults.
	Defaults, Options []string
}

// Submit queues a job and returns its id.
func Submit(ctx context.Context, job Job) (int, error) {
	script := "#!/bin/sh\n"
	for _, option := range job.Defaults {
		script += "#SBATCH " + option + "\n"
	}
	if job.Env != nil {
		script += "export" + quote(job.Env) + "\n"
	}
	script += "exec" + quote(job.Command) + "\n" // so that a signal for the script reaches the command
	// These come after the user's options, since finding the job again depends on them.
	args := slices.Concat(job.Options, []string{"--parsable", "--job-name=" + job.Name, "--open-mode=append",
		"--output=" + strings.ReplaceAll(job.Log, "%", "%%"), "--kill-on-invalid-dep=yes"})
	if len(job.After) > 0 {
		after := "--dependency=afterok"
		for _, id := range job.After {
			after += ":" + strconv.Itoa(id)
		}
		args = append(args, after)
	}
	out, err := run(ctx, script, "sbatch", args...)
	if err != nil {
		return 0, err
	}
	id, _, _ := strings.Cut(strings.TrimSpace(out), ";") // a cluster's name may follow
	return strconv.Atoi(id)
}

func quote(words []string) (line string) {
	for _, word := range words {
		line += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return line
}

// A Status is what Slurm says of a job.
type Status struct {
	ID    int
	State string // such as PENDING, RUNNING or FAILED
}

// Active reports whether the job has not yet ended.
func (s Status) Active() bool {
	return !slices.Contains([]string{"", "COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "DEADLINE", "PREEMPTED"}, s.State)
}

func (s Status) String() string { return fmt.Sprintf("job %d, %s", s.ID, strings.ToLower(s.State)) }

// Queue returns the user's latest job of each name. Slurm forgets a job some minutes after it ends.
func Queue(ctx context.Context) (map[string]Status, error) {
	out, err := run(ctx, "", "squeue", "--noheader", "--all", "--states=all", "--user="+strconv.Itoa(os.Getuid()), "--format=%A %T %j")
	jobs := map[string]Status{}
	for line := range strings.Lines(out) {
		var s Status
		var name string
		if _, err := fmt.Sscan(line, &s.ID, &s.State, &name); err == nil && s.ID > jobs[name].ID {
			jobs[name] = s
		}
	}
	return jobs, err
}

// HasGPUs reports whether any node offers one.
func HasGPUs(ctx context.Context) (bool, error) {
	out, err := run(ctx, "", "sinfo", "--noheader", "--all", "--format=%G")
	return strings.Contains(out, "gpu"), err
}

// Cancel ends a job.
func Cancel(ctx context.Context, id int) error {
	_, err := run(ctx, "", "scancel", strconv.Itoa(id))
	return err
}

// Requeue ends the job that calls it and queues it again under its id, so that jobs which wait for it go on waiting.
func Requeue(ctx context.Context) error {
	_, err := run(ctx, "", "scontrol", "requeue", os.Getenv("SLURM_JOB_ID"))
	return err
}

func run(ctx context.Context, stdin, name string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	// A user's own defaults for these commands would hide jobs, or ask questions.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "SQUEUE_") || strings.HasPrefix(v, "SINFO_") || strings.HasPrefix(v, "SCANCEL_")
	})
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%s is not on PATH; run this on a machine from which Slurm jobs can be submitted", name)
	case err != nil:
		return "", cmp.Or(ctx.Err(), fmt.Errorf("%s failed: %s", name, cmp.Or(strings.TrimSpace(stderr.String()), err.Error())))
	}
	return string(out), nil
}
