package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/slurm"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/reproduce/cells"
)

// A cluster is the user's wishes for reproduce --slurm.
type cluster struct {
	options, gpuOptions []string // of sbatch: for every job, and for those that run a model
	gres                string
}

// A job is a missing stage, as Slurm last saw it.
type job struct {
	stage.Step
	slurm.Status
}

func absoluteHome() string {
	home, _ := filepath.Abs(experiment.Home()) // fails only without a working folder
	return home
}

// jobName lets a later run find a job. It names the store too, since one user may have several.
func jobName(key string) string {
	return fmt.Sprintf("heirloom-%.3x-%s", sha256.Sum256([]byte(absoluteHome())), key)
}

func jobFile(name string) string { return filepath.Join(absoluteHome(), "slurm", name) }

// reproduce has Slurm compute the missing stages, and then runs the cells of the notebooks that have all theirs.
func (c cluster) reproduce(ctx context.Context, lab *experiment.Lab, notebooks []cells.Notebook, plan *experiment.Plan) error {
	var failures error
	if len(plan.Steps.Missing()) > 0 {
		jobs, err := c.submit(ctx, lab, notebooks, plan)
		if err == nil {
			err = watch(ctx, lab, jobs)
		}
		if ctx.Err() != nil && len(jobs) > 0 {
			lab.Display.Logf("The jobs go on. Run this again to attach to them, or stop them with scancel.")
		}
		if err != nil {
			return err
		}
		failures = explainFailures(lab, jobs)
	}
	return errors.Join(failures, reproduce(lab, slices.DeleteFunc(notebooks, func(n cells.Notebook) bool {
		plan, _ := lab.Plan(n.Declared...) // made once already
		return len(plan.Steps.Missing()) > 0
	})))
}

// submit queues a job for each step that has none yet.
func (c cluster) submit(ctx context.Context, lab *experiment.Lab, notebooks []cells.Notebook, plan *experiment.Plan) ([]job, error) {
	hasGPUs, err := slurm.HasGPUs(ctx)
	if err != nil {
		return nil, err
	}
	if c.gres == "" && !hasGPUs {
		lab.Display.Logf("This cluster offers no GPU, so the jobs ask for none.")
		c.gres = "none"
	}
	if err := plan.GoOffline(); err != nil { // nodes often have no network
		return nil, err
	}
	command, err := jobCommandLine(lab, notebooks)
	if err != nil {
		return nil, err
	}
	lock := flock.New(jobFile("lock"), flock.SetPermissions(0o666)) // so that two runs do not both submit a stage
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()
	queue, err := slurm.Queue(ctx)
	if err != nil {
		return nil, err
	}

	var jobs []job
	ids, fresh := map[string]int{}, map[string]bool{} // by key
	for _, step := range plan.Steps.Missing() {
		if lab.Store.Has(step.Key) { // since the plan was made
			continue
		}
		status := queue[jobName(step.Key)]
		if status.Active() && slices.ContainsFunc(step.After, func(key string) bool { return fresh[key] }) {
			if err := slurm.Cancel(ctx, status.ID); err != nil { // it waits for a job that has failed
				return jobs, err
			}
			status = slurm.Status{}
		}
		if !status.Active() {
			request := c.request(lab, step, command)
			for _, key := range step.After {
				if id, queued := ids[key]; queued && !lab.Store.Has(key) {
					request.After = append(request.After, id)
				}
			}
			if status.ID, err = slurm.Submit(ctx, request); err != nil {
				return jobs, fmt.Errorf("submitting %s: %w; see --sbatch, --sbatch-gpu and --gres in heirloom reproduce --help", step.Name, err)
			}
			status.State, fresh[step.Key] = "PENDING", true
		}
		ids[step.Key], jobs = status.ID, append(jobs, job{step, status})
	}
	lab.Display.Logf("Submitted %d jobs, and attached to %d. Their logs are in %s.", len(fresh), len(jobs)-len(fresh), jobFile(""))
	return jobs, nil
}

// request describes a step's job.
func (c cluster) request(lab *experiment.Lab, step stage.Step, command []string) slurm.Job {
	cpus, megabytes := step.Cores, step.Megabytes
	request := slurm.Job{Name: jobName(step.Key), Log: jobFile(step.Key + ".log"), Command: append(slices.Clip(command), "--key", step.Key), Options: c.options,
		Env:      []string{"HEIRLOOM_HOME=" + absoluteHome(), "HEIRLOOM_DATA=" + lab.Catalog.Data},
		Defaults: []string{"--requeue", "--signal=B:USR1@300", "--cpus-per-task=" + strconv.Itoa(cpus), "--mem=" + strconv.Itoa(megabytes)}}
	if step.GPU {
		if request.Options = slices.Concat(c.options, c.gpuOptions); c.gres != "none" {
			request.Defaults = append(request.Defaults, "--gres="+cmp.Or(c.gres, "gpu:1"))
		}
	}
	return request
}

// jobCommandLine copies this program into the store, where every node sees it and no rebuild changes it.
func jobCommandLine(lab *experiment.Lab, notebooks []cells.Notebook) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	program, err := os.ReadFile(self)
	if err = cmp.Or(err, os.MkdirAll(jobFile(""), 0o755)); err != nil {
		return nil, err
	}
	copied := jobFile(fmt.Sprintf("heirloom-%.6x", sha256.Sum256(program)))
	if _, err = os.Stat(copied); err != nil {
		err = renameio.WriteFile(copied, program, 0o755)
	}
	command := []string{copied, "job", "--scale", lab.Scale.Name, "--seed", strconv.FormatUint(lab.Seed, 10), "--seeds", strconv.Itoa(lab.Scale.Seeds)}
	for _, notebook := range notebooks {
		command = append(command, notebook.Name)
	}
	return command, err
}

// watch reports each change in the jobs' states until all have ended.
func watch(ctx context.Context, lab *experiment.Lab, jobs []job) error {
	start, lastAnswer := time.Now(), time.Now()
	for {
		queue, err := slurm.Queue(ctx)
		if err == nil {
			lastAnswer = time.Now()
			if update(lab, jobs, queue) == 0 {
				return nil
			}
		} else if time.Since(lastAnswer) > 10*time.Minute { // a busy controller often misses one
			return fmt.Errorf("%w; the jobs go on, so run this again to attach to them", err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Second+time.Since(start)/100, time.Minute)): // a long run need not trouble the controller
		}
	}
}

// update brings jobs up to date, and returns how many have yet to end.
func update(lab *experiment.Lab, jobs []job, queue map[string]slurm.Status) (left int) {
	var changed []job
	for i := range jobs {
		j, now := &jobs[i], queue[jobName(jobs[i].Key)]
		switch {
		case lab.Store.Has(j.Key):
			now = slurm.Status{ID: j.ID, State: "COMPLETED"}
		case now.Active(), now.State == "COMPLETED": // a shared file system can be slow to show its record
			left++
		case now.State == "": // Slurm has forgotten it
			if now = j.Status; now.Active() || now.State == "COMPLETED" {
				now.State = "FAILED"
			}
		}
		if now != j.Status {
			j.Status = now
			changed = append(changed, *j)
		}
	}
	for _, j := range changed {
		lab.Display.Logf("[%d of %d left] %s: %s", left, len(jobs), j.Name, j.Status)
	}
	return left
}

// explainFailures names the jobs that failed though they had all they needed, each with its log.
func explainFailures(lab *experiment.Lab, jobs []job) error {
	var lines []string
	blocked := 0
	for _, j := range jobs {
		switch {
		case lab.Store.Has(j.Key):
		case slices.ContainsFunc(j.After, func(key string) bool { return !lab.Store.Has(key) }):
			blocked++
		default:
			path := jobFile(j.Key + ".log")
			log, _ := os.ReadFile(path) // a job that never started has none
			text := strings.TrimSpace(string(log))
			lines = append(lines, fmt.Sprintf("  %s (%s)\n    %s: %s", j.Name, j.Status, path, cmp.Or(text[strings.LastIndex(text, "\n")+1:], "empty")))
		}
	}
	if lines == nil && blocked == 0 {
		return nil
	}
	return fmt.Errorf("these jobs did not finish, and %d that need them were not run. Run this again to resume them:\n%s", blocked, strings.Join(lines, "\n"))
}
