// Package slurm has a Slurm cluster store the missing steps of a plan, one job for each. It submits and watches them
// through Slurm's own commands, and the scheduling is all Slurm's. It knows nothing of translation.
//
// A step with parts is a job array, and then a job with no GPU that joins them.
package slurm

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/heirloom-mt/heirloom/lib/stage"
)

// A Config says what the jobs run, and what they ask of Slurm.
type Config struct {
	Store *stage.Store // which every node sees; its Log is told of the jobs
	Dir   string       // likewise, for the logs and a copy of Program

	// A job runs Program with Args, --key KEY and in an array --part N, which it must hand to Work.
	Program string
	Args    []string
	Env     []string // as NAME=value, which a job gets whatever sbatch's --export says

	Options, GPUOptions []string // of sbatch, one word each: for every job, and for those that use a GPU
	GRES                string   // what the latter ask for, or none; by default one GPU, if the cluster has any
}

// A Cluster is a Slurm that answers.
type Cluster struct {
	Config
	name    string // if the user has chosen one of several
	hasGPUs bool

	pause    time.Duration // between the first looks at the queue
	lag      time.Duration // for which a shared file system may hide a node's files
	patience time.Duration // with a controller that does not answer
}

// Open checks the options, and that Slurm is there.
func Open(ctx context.Context, config Config) (_ *Cluster, err error) {
	c := &Cluster{Config: config, pause: time.Second, lag: 90 * time.Second, patience: 10 * time.Minute}
	if c.Dir, err = filepath.Abs(c.Dir); err != nil {
		return nil, err
	}
	if err = c.check(); err != nil {
		return nil, err
	}
	if c.name, err = c.clusterName(); err != nil {
		return nil, err
	}
	out, err := c.ask(ctx, "sinfo", "--noheader", "--all", "--format=%G")
	c.hasGPUs = slices.ContainsFunc(strings.FieldsFunc(out, func(r rune) bool { return r == ',' || r == '\n' }), isGPU)
	return c, err
}

func isGPU(gres string) bool { return strings.HasPrefix(gres+":", "gpu:") }

// Run submits the missing steps that have no job yet, and waits until no more can be stored. If some are not, the
// error is an *Unfinished. Cancelling ctx leaves the jobs running.
func (c *Cluster) Run(ctx context.Context, plan stage.Plan) error {
	jobs := jobsOf(plan)
	if len(jobs) == 0 {
		return nil
	}
	err := c.submit(ctx, jobs)
	if err == nil {
		err = c.watch(ctx, jobs)
	}
	if ctx.Err() != nil && slices.ContainsFunc(jobs, func(j *job) bool { return j.active() }) {
		logf(c.Store, "The jobs go on. Run this again to attach to them, or stop them with scancel.")
	}
	if err != nil {
		return err
	}
	return c.explain(jobs)
}

// jobName lets a later run find a job. It names the folder too, since one user may have several stores.
func (c *Cluster) jobName(j *job) string {
	name := fmt.Sprintf("heirloom-%.3x-%s", sha256.Sum256([]byte(c.Dir)), j.step.Key)
	if j.part > 0 {
		name += ".parts"
	}
	return name
}

func (c *Cluster) logFile(j *job) string {
	if j.part > 0 {
		return filepath.Join(c.Dir, fmt.Sprintf("%s.%d.log", j.step.Key, j.part))
	}
	return filepath.Join(c.Dir, j.step.Key+".log")
}

func logf(store *stage.Store, format string, args ...any) {
	if store.Log != nil {
		store.Log(format, args...)
	}
}

// ask runs a command about the cluster that has the jobs.
func (c *Cluster) ask(ctx context.Context, name string, args ...string) (string, error) {
	if c.name != "" {
		args = append([]string{"--clusters=" + c.name}, args...)
	}
	return run(ctx, nil, "", name, args...)
}

// run runs one of Slurm's commands, without the variables that are named in unset.
func run(ctx context.Context, unset []string, stdin, name string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	// A user's own defaults for these commands would hide jobs, or ask questions.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		v, _, _ = strings.Cut(v, "=")
		return slices.Contains(unset, v) || strings.HasPrefix(v, "SQUEUE_") || strings.HasPrefix(v, "SINFO_") || strings.HasPrefix(v, "SCANCEL_")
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
