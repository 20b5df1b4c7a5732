package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// An option is one of sbatch's, with the letter and the variable that stand for it.
type option struct{ name, letter, variable string }

var (
	clusters   = option{"clusters", "M", "SBATCH_CLUSTERS"}
	memPerCPU  = option{"mem-per-cpu", "", "SBATCH_MEM_PER_CPU"}
	memPerGPU  = option{"mem-per-gpu", "", "SBATCH_MEM_PER_GPU"}
	cpusPerGPU = option{"cpus-per-gpu", "", "SBATCH_CPUS_PER_GPU"}
	gres       = option{"gres", "", "SBATCH_GRES"}
	tres       = option{"tres-per-task", "", "SBATCH_TRES_PER_TASK"}
	gpuCounts  = []option{{"gpus", "G", "SBATCH_GPUS"}, {"gpus-per-node", "", "SBATCH_GPUS_PER_NODE"}, {"gpus-per-task", "", "SBATCH_GPUS_PER_TASK"}, {"gpus-per-socket", "", ""}}

	// Finding a job, its log and its needs depends on these.
	reserved = []option{
		{"array", "a", "SBATCH_ARRAY_INX"}, {"dependency", "d", ""}, {"kill-on-invalid-dep", "", ""}, {"job-name", "J", "SBATCH_JOB_NAME"},
		{"output", "o", "SBATCH_OUTPUT"}, {"error", "e", "SBATCH_ERROR"}, {"wait", "W", "SBATCH_WAIT"}, {"wrap", "", ""}, {"test-only", "", ""},
	}
)

// parse returns the value that a word gives the option. Like sbatch, it takes the start of a name for the whole.
func (o option) parse(word string) (value string, ok bool) {
	if long, isLong := strings.CutPrefix(word, "--"); isLong {
		name, value, _ := strings.Cut(long, "=")
		return value, name != "mem" && strings.HasPrefix(o.name, name) // --mem is an option of its own
	}
	value, ok = strings.CutPrefix(word, "-"+o.letter)
	return value, ok && o.letter != ""
}

func (o option) is(word string) bool { _, ok := o.parse(word); return ok }

// value returns what the last of some words, or else the environment, sets the option to.
func (o option) value(words []string) string {
	for _, word := range slices.Backward(words) {
		if value, ok := o.parse(word); ok {
			return value
		}
	}
	return os.Getenv(o.variable)
}

func (c *Cluster) check() error {
	for _, word := range slices.Concat(c.Options, c.GPUOptions) {
		name, _, _ := strings.Cut(word, "=")
		if !strings.HasPrefix(name, "-") || strings.Trim(name, "-") == "" || strings.Contains(name, " ") || strings.ContainsFunc(word, unicode.IsControl) {
			return fmt.Errorf("%q is not an option of sbatch; give each as one word on one line, as in --time=24:00:00", word)
		}
		if at := slices.IndexFunc(reserved, func(o option) bool { return o.is(word) }); at >= 0 {
			return fmt.Errorf("sbatch's --%s would keep Heirloom from following its jobs; leave out %s", reserved[at].name, word)
		}
	}
	if strings.ContainsFunc(c.GRES, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return fmt.Errorf("--gres is %q; give one word, such as gpu:1, gpu:a100:1 or none", c.GRES)
	}
	if strings.Contains(c.Dir, `\`) { // it turns off the patterns in the name of a log
		return fmt.Errorf("sbatch cannot write logs in %s; choose a folder with no backslash in its path", c.Dir)
	}
	return nil
}

// clusterName returns the cluster that the user has chosen, if any. A job can wait only for others on its own.
func (c *Cluster) clusterName() (string, error) {
	name := cmp.Or(clusters.value(c.Options), os.Getenv("SLURM_CLUSTERS"))
	if name == "all" || strings.Contains(name, ",") {
		return "", fmt.Errorf("the jobs wait for each other, so they need one cluster and not %q; choose it with --sbatch=--clusters=NAME", name)
	}
	if slices.ContainsFunc(c.GPUOptions, clusters.is) {
		return "", errors.New("the jobs wait for each other, so all need the same cluster; give --clusters with --sbatch")
	}
	return name, nil
}

// options returns the defaults for a job's script, the options that override them, and the variables that sbatch must
// not see. A default is left out if the user asks for the same thing in another way, since sbatch refuses both together.
func (c *Cluster) options(j *job) (defaults, options, unset []string) {
	options = slices.Clone(c.Options)
	if j.usesGPU() {
		if c.GRES != "" && c.GRES != "none" {
			options = append(options, "--gres="+c.GRES)
		}
		options = append(options, c.GPUOptions...)
	}
	given := func(o option) bool { return o.value(options) != "" && !slices.Contains(unset, o.variable) }

	defaults = []string{"--requeue", "--signal=B:USR1@300"} // five minutes are enough to save the largest model
	switch {
	case slices.ContainsFunc(gpuCounts, given), strings.Contains(gres.value(options)+tres.value(options), "gpu"):
	case j.usesGPU() && c.GRES == "" && c.hasGPUs:
		defaults = append(defaults, "--gres=gpu:1")
	default: // with no GPU, these would give it nothing
		options = slices.DeleteFunc(options, func(word string) bool { return memPerGPU.is(word) || cpusPerGPU.is(word) })
		unset = []string{memPerGPU.variable, cpusPerGPU.variable}
	}
	if j.step.Cores > 0 && !given(cpusPerGPU) && !strings.Contains(tres.value(options), "cpu") {
		defaults = append(defaults, "--cpus-per-task="+strconv.Itoa(j.step.Cores))
	}
	if j.step.Megabytes > 0 && !given(memPerCPU) && !given(memPerGPU) { // --mem=0 is all of a node's
		defaults = append(defaults, "--mem="+strconv.Itoa(j.step.Megabytes))
	}
	for _, o := range reserved {
		unset = append(unset, o.variable)
	}
	return defaults, options, unset
}

// MayHaveGPUs reports whether the cluster offers any, or was asked for some.
func (c *Cluster) MayHaveGPUs() bool { return c.hasGPUs || strings.Contains(c.GRES, "gpu") }
