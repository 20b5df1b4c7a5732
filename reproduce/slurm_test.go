package reproduce

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// slurmCommand runs one of Slurm's commands and returns its output.
func slurmCommand(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > 5*time.Minute {
			t.Fatalf("gave up waiting for %s:\n%s", what, slurmCommand(t, "squeue"))
		}
	}
}

// A store is a $HEIRLOOM_HOME with the command that uses it.
type store struct {
	*testing.T
	heirloom, home, out string
}

// start runs heirloom reproduce at smoke scale. wait returns its log once it has ended.
func (s store) start(args ...string) (process *os.Process, wait func() (log string, status int)) {
	var log bytes.Buffer
	cmd := exec.CommandContext(s.Context(), s.heirloom, append([]string{"reproduce", "--scale", "smoke", "--out", s.out}, args...)...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "HEIRLOOM_HOME="+s.home), &log
	must(s.T, cmd.Start())
	return cmd.Process, func() (string, int) {
		_ = cmd.Wait() // the status tells
		return log.String(), cmd.ProcessState.ExitCode()
	}
}

// training waits for a job to be some steps into the named model, and returns its id and its log.
func (s store) training(model string) (id, log string) {
	var key string
	await(s.T, model, func() bool {
		for line := range strings.Lines(slurmCommand(s.T, "squeue", "--noheader", "--states=running", "--format=%A %j")) {
			job, name, _ := strings.Cut(strings.TrimSpace(line), " ")
			id, key = job, strings.SplitN(name, "-", 3)[2]
			log = filepath.Join(s.home, "slurm", key+".log")
			if text, _ := os.ReadFile(log); strings.Contains(string(text), "starting "+model+"\n") {
				return true
			}
		}
		return false
	})
	await(s.T, "half a second of work", func() bool { return ticks(key) >= 50 })
	return id, log
}

// ticks is the processor time of a stage's job, in hundredths of a second. Unlike the clock's, it does not depend on the load.
func ticks(key string) (n int) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		args, _ := os.ReadFile(process + "/cmdline")
		stat, _ := os.ReadFile(process + "/stat")
		if fields := strings.Fields(string(stat)); bytes.Contains(args, []byte("--key\x00"+key)) && len(fields) > 13 {
			n, _ = strconv.Atoi(fields[13])
		}
	}
	return n
}

func TestSlurmGivesTheLocalTables(t *testing.T) {
	if os.Getenv("HEIRLOOM_TEST_SLURM") == "" {
		t.Skip("HEIRLOOM_TEST_SLURM is not set: make test-slurm starts a Slurm and runs this test")
	}
	heirloom := filepath.Join(t.TempDir(), "heirloom")
	must(t, command(t, ".", nil, "go", "build", "-o", heirloom, "./heirloom"))
	local := store{t, heirloom, t.TempDir(), t.TempDir()}
	shared := store{t, heirloom, filepath.Join(t.TempDir(), "Mari's $HOME 100%j"), t.TempDir()}
	args := []string{"--slurm", "--sbatch=--comment=mine", "--sbatch-gpu=--time=77"}

	// A job is cancelled in the middle of its work.
	_, wait := shared.start(append(args, "quickstart")...)
	id, logFile := shared.training("FIEN parent")
	job := slurmCommand(t, "scontrol", "show", "job", id)
	slurmCommand(t, "scancel", id)
	for _, want := range []string{"Comment=mine", "TimeLimit=01:17:00", "gpu:1"} {
		if !strings.Contains(job, want) {
			t.Errorf("no %q in\n%s", want, job)
		}
	}
	if log, status := wait(); status != 1 || !strings.Contains(log, "FIEN parent (job "+id+", cancelled)\n    "+logFile) {
		t.Fatalf("status %d, and the job is not named with its log:\n%s", status, log)
	}

	// Between them, these have every kind of stage that a notebook can.
	notebooks := []string{"quickstart", "backtranslation", "chimera", "your-language"}
	args = append(args, notebooks...)

	// The next run is stopped, and its jobs go on. One of them nears its time limit.
	process, wait := shared.start(args...)
	id, logFile = shared.training("ENFI baseline")
	slurmCommand(t, "scancel", "--batch", "--signal=USR1", id)
	must(t, process.Signal(syscall.SIGINT))
	if log, status := wait(); status != 130 || !strings.Contains(log, "The jobs go on") {
		t.Fatalf("status %d:\n%s", status, log)
	}

	// The last submits only what the second had not, and sees them all to their end.
	_, wait = shared.start(args...)
	log, status := wait()
	if status != 0 || strings.Contains(log, "attached to 0.") || strings.Contains(log, "greedy dev") {
		t.Fatalf("status %d, or it attached to no job, or trained a model itself:\n%s", status, log)
	}
	if text, _ := os.ReadFile(logFile); !strings.Contains(string(text), "back into the queue") || strings.Count(string(text), "starting") != 2 {
		t.Errorf("the job was not requeued once:\n%s", text)
	}

	_, wait = local.start(notebooks...)
	if log, status := wait(); status != 0 {
		t.Fatal(log)
	}
	want := tables(t, local.out)
	if diff := cmp.Diff(want, tables(t, shared.out)); diff != "" || len(want) == 0 {
		t.Errorf("the tables differ (-local +Slurm):\n%s", diff)
	}
}
