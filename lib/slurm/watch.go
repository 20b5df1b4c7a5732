package slurm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// watch reports each change in the jobs' states, until waiting would bring no more results.
func (c *Cluster) watch(ctx context.Context, jobs []*job) error {
	start, lastAnswer := time.Now(), time.Now()
	for {
		queue, err := c.queue(ctx, jobs)
		if err == nil {
			lastAnswer = time.Now()
			if c.update(jobs, queue) == 0 {
				return nil
			}
		} else if time.Since(lastAnswer) > c.patience { // a busy controller often misses one
			return fmt.Errorf("%w; the jobs go on, so run this again to attach to them", err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(c.pause+time.Since(start)/100, time.Minute)): // a long run need not trouble the controller
		}
	}
}

// update brings jobs up to date, and returns how many are worth waiting for.
func (c *Cluster) update(jobs []*job, queue map[*job]status) (left int) {
	var changed []*job
	for _, j := range jobs {
		if j.done {
			continue
		}
		before := j.status
		if c.observe(j, queue[j]); j.status != before {
			changed = append(changed, j)
		}
		if j.awaited {
			left++
		}
	}
	for _, j := range changed {
		logf(c.Store, "[%d of %d left] %s: %s", left, len(jobs), j.title(), j.status)
	}
	return left
}

// observe takes in what Slurm and the store now say of a job, whose needs are up to date.
func (c *Cluster) observe(j *job, now status) {
	if j.checkDone(c.Store) {
		j.status, j.awaited = status{id: j.id, task: j.task, state: "COMPLETED"}, false
		return
	}
	blocked := slices.ContainsFunc(j.after, func(need *job) bool { return !need.done && !need.awaited })
	if !now.active() && now.id != j.id { // an earlier attempt's
		now = status{}
	}
	switch {
	case now.active():
		j.status, j.ended = now, time.Time{}
		j.awaited = !j.held() && !j.impossible && (!blocked || !j.pending())
	case now.state != "" && now.state != "COMPLETED":
		j.status, j.awaited = now, false
	case !j.active(): // its failure is known
	default: // it has completed or is forgotten, and a shared file system can be slow to show its result
		j.ended = cmp.Or(j.ended, time.Now())
		if j.awaited = !blocked && time.Since(j.ended) < c.lag; !j.awaited {
			j.status = status{id: j.id, task: j.task, state: lost}
		}
	}
}

// Unfinished is the error of a run in which some jobs stored nothing.
type Unfinished struct{ text string }

func (u *Unfinished) Error() string { return u.text }

// explain names the jobs that did not finish though they had all they needed, each with its log or a remedy.
func (c *Cluster) explain(jobs []*job) error {
	const most = 3 // parts of one step, which tend to fail alike
	var lines []string
	blocked, failed := 0, map[string]int{}
	for _, j := range jobs {
		switch {
		case j.done:
		case slices.ContainsFunc(j.after, func(need *job) bool { return !need.done }):
			blocked++
		default:
			if failed[j.step.Key]++; failed[j.step.Key] <= most {
				lines = append(lines, fmt.Sprintf("  %s (%s)\n    %s", j.title(), j.status, c.cause(j)))
			}
		}
		if more := failed[j.step.Key] - most; j.part == 0 && more > 0 {
			lines = append(lines, fmt.Sprintf("  and %d more of its parts", more))
		}
	}
	if lines == nil {
		return nil
	}
	return &Unfinished{fmt.Sprintf("these jobs did not finish, and %d that need them were not run. Run this again to resume them:\n%s", blocked, strings.Join(lines, "\n"))}
}

func (c *Cluster) cause(j *job) string {
	switch {
	case j.held() && c.name != "":
		return fmt.Sprintf("It is held until scontrol --clusters=%s release %s.", c.name, j.ref())
	case j.held():
		return fmt.Sprintf("It is held until scontrol release %s.", j.ref())
	case j.impossible:
		return "It can never start as it is. Change --sbatch, --sbatch-gpu or --gres, and the next run replaces it."
	}
	log, _ := os.ReadFile(c.logFile(j)) // a job that never started has none
	text := strings.TrimSpace(string(log))
	return c.logFile(j) + ": " + cmp.Or(text[strings.LastIndex(text, "\n")+1:], "empty")
}
