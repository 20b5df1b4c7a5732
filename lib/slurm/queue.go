package slurm

import (
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/stage"
)

// A status is what Slurm says of a job.
type status struct {
	id, task   int    // of the array and within it, or of the job and 0
	state      string // such as PENDING, RUNNING or FAILED
	reason     string // for which it is pending, unless it only waits its turn
	impossible bool   // the cluster's limits will never let it start
}

var (
	endStates    = []string{"", "COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "DEADLINE", "PREEMPTED", lost}
	usualReasons = []string{"None", "Priority", "Resources", "Dependency", "BeginTime"}
	heldReason   = regexp.MustCompile(`(?i)held|JobHold|_HOLD`)
	// Limits on one job. Those on a user's or a group's jobs together pass as others end.
	neverReason = regexp.MustCompile(`^(Partition(Config|\w+Limit|M..Nodes)|BadConstraints|Invalid(Account|QOS)|\w+NotAllowed|DependencyNeverSatisfied|` +
		`MaxMemPerLimit|QOSMin\w+|\w+Max\w+Per(Job|Node)\w*)$`)
)

// lost is the state of a job that did not fail, as far as Slurm says, and yet stored nothing.
const lost = "ENDED WITH NO RESULT"

func (s status) active() bool  { return !slices.Contains(endStates, s.state) }
func (s status) pending() bool { return s.state == "PENDING" }

// held reports whether the job waits for somebody to release it.
func (s status) held() bool {
	return heldReason.MatchString(s.state+s.reason) || s.state == "SPECIAL_EXIT"
}

// ref names a job to Slurm. One task has the array's id for its own, so tasks always go by their index.
func (s status) ref() string {
	if s.task > 0 {
		return fmt.Sprintf("%d_%d", s.id, s.task)
	}
	return strconv.Itoa(s.id)
}

func (s status) words() string {
	if s.reason != "" {
		return strings.ToLower(s.state) + ": " + s.reason
	}
	return strings.ToLower(s.state)
}

func (s status) String() string { return fmt.Sprintf("job %s, %s", s.ref(), s.words()) }

// queue returns the latest that Slurm has of each job. It forgets one some minutes after it ends.
func (c *Cluster) queue(ctx context.Context, jobs []*job) (map[*job]status, error) {
	out, err := c.ask(ctx, "squeue", "--noheader", "--all", "--array", "--states=all", "--user="+strconv.Itoa(os.Getuid()), "--format=%F|%K|%T|%r|%P|%j")
	if err != nil {
		return nil, err
	}
	type name struct {
		job  string
		task int
	}
	byName, found := map[name]*job{}, map[*job]status{}
	for _, j := range jobs {
		byName[name{c.jobName(j), j.part}] = j
	}
	for line := range strings.Lines(out) {
		fields := strings.Split(strings.TrimSpace(line), "|")
		if len(fields) != 6 { // such as the cluster's name
			continue
		}
		s := status{state: fields[2]}
		s.id, _ = strconv.Atoi(fields[0])
		s.task, _ = strconv.Atoi(fields[1]) // N/A outside an array
		if s.pending() && !slices.Contains(usualReasons, fields[3]) {
			// With several partitions, the reason is that of only one.
			s.reason, s.impossible = fields[3], neverReason.MatchString(fields[3]) && !strings.Contains(fields[4], ",")
		}
		// Ids start again from 1 at some point, so a job that has not ended counts as the later.
		if j := byName[name{fields[5], s.task}]; j != nil {
			if old := found[j]; s.active() && !old.active() || s.active() == old.active() && s.id > old.id {
				found[j] = s
			}
		}
	}
	return found, nil
}

// States describes by key each missing step that has a job in the queue, or that would be an array.
func (c *Cluster) States(ctx context.Context, plan stage.Plan) (map[string]string, error) {
	jobs := jobsOf(plan)
	queue, err := c.queue(ctx, jobs)
	if err != nil {
		return nil, err
	}
	states, parts := map[string]string{}, map[string]int{}
	for _, j := range jobs {
		switch s, done := queue[j], j.checkDone(c.Store); {
		case j.part > 0 && done:
			parts["done"]++
		case j.part > 0 && s.active():
			parts[fmt.Sprintf("%s in array %d", s.words(), s.id)]++
		case j.part > 0:
			parts["to do"]++
		default:
			var words []string
			for _, state := range slices.Sorted(maps.Keys(parts)) {
				words = append(words, fmt.Sprintf("%d of %d parts %s", parts[state], j.step.Parts, state))
			}
			if clear(parts); s.active() {
				words = append(words, s.String())
			}
			if words != nil {
				states[j.step.Key] = strings.Join(words, "; ")
			}
		}
	}
	return states, nil
}
