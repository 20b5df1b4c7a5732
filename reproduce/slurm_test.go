package reproduce

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/go-cmp/cmp"

	"github.com/heirloom-mt/heirloom/lib/stage"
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

// start runs heirloom reproduce at smoke scale. wait returns its output once it has ended.
func (s store) start(args ...string) (process *os.Process, wait func() (log string, status int)) {
	var log bytes.Buffer
	cmd := exec.CommandContext(s.Context(), s.heirloom, append([]string{"reproduce", "--scale", "smoke", "--out", s.out}, args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Environ(), "HEIRLOOM_HOME="+s.home), &log, &log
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

// array returns the key of the first stage that a dry run would submit as an array.
func (s store) array(args ...string) string {
	rates := filepath.Join(s.TempDir(), "rates.json")
	must(s.T, os.WriteFile(rates, []byte(`{"train_tokens_per_s": 1000, "decode_tokens_per_s": 100}`), 0o600))
	_, wait := s.start(append([]string{"--dry-run", "--rates", rates}, args...)...)
	log, _ := wait()
	match := regexp.MustCompile(`(backtranslation-\w+)\W+2 of 2`).FindStringSubmatch(log)
	if match == nil {
		s.Fatalf("no backtranslation has two parts:\n%s", log)
	}
	return match[1]
}

func count(file, text string) int {
	log, _ := os.ReadFile(file) // it may not be there yet
	return strings.Count(string(log), text)
}

func TestSlurmGivesTheLocalTables(t *testing.T) {
	if os.Getenv("HEIRLOOM_TEST_SLURM") == "" {
		t.Skip("HEIRLOOM_TEST_SLURM is not set: make test-slurm starts a Slurm and runs this test")
	}
	heirloom := filepath.Join(t.TempDir(), "heirloom")
	must(t, command(t, ".", nil, "go", "build", "-o", heirloom, "./heirloom"))
	local := store{t, heirloom, t.TempDir(), t.TempDir()}
	shared := store{t, heirloom, filepath.Join(t.TempDir(), "Mari's $HOME 100%j"), t.TempDir()}

	// Between them, these have every kind of stage that a notebook can. The local run fills the scheduler's pauses.
	notebooks := []string{"quickstart", "backtranslation", "chimera", "your-language"}
	_, waitLocal := local.start(notebooks...)

	// The partition allows two hours.
	_, wait := shared.start("--slurm", "--sbatch-gpu=--time=3:00:00", "quickstart")
	if log, status := wait(); status != 1 || !strings.Contains(log, "pending: PartitionTimeLimit)\n    It can never start") {
		t.Fatalf("status %d, and no job is said to be over the limit:\n%s", status, log)
	}

	// Those jobs are replaced, and one is cancelled in the middle of its work.
	args := []string{"--slurm", "--sbatch=--comment=mine", "--sbatch-gpu=--time=77", "--sbatch=--mem-per-cpu=1500",
		"--sbatch=--export=ALL,HEIRLOOM_PRECISION=bfloat16,HEIRLOOM_SEEDS=2"} // which would give other keys
	_, wait = shared.start(append(args, "quickstart")...)
	id, logFile := shared.training("FIEN parent")
	job := slurmCommand(t, "scontrol", "show", "job", id)
	slurmCommand(t, "scancel", id)
	for _, want := range []string{"Comment=mine", "TimeLimit=01:17:00", "MinMemoryCPU=1500M", "gpu:1"} {
		if !strings.Contains(job, want) {
			t.Errorf("no %q in\n%s", want, job)
		}
	}
	if log, status := wait(); status != 1 || !strings.Contains(log, "FIEN parent (job "+id+", cancelled)\n    "+logFile) {
		t.Fatalf("status %d, and the job is not named with its log:\n%s", status, log)
	}

	// The lock of a backtranslation holds its parts at their start, since each would take only a moment.
	args = append(args, notebooks...)
	key := shared.array(args...)
	folder := filepath.Join(shared.home, "stages", key)
	must(t, os.MkdirAll(filepath.Join(folder, stage.Scratch), 0o755))
	lock := flock.New(filepath.Join(folder, "lock"))
	must(t, lock.Lock())
	defer lock.Close()
	logOf := func(suffix string) string { return filepath.Join(shared.home, "slurm", key+suffix+".log") }

	// The next run is stopped, and its jobs go on. A model nears its time limit, and so does the last task of the array.
	process, wait := shared.start(args...)
	id, logFile = shared.training("ENFI baseline")
	slurmCommand(t, "scancel", "--batch", "--signal=USR1", id)
	await(t, "two parts at once", func() bool { return count(logOf(".1"), "Waiting") > 0 && count(logOf(".2"), "Waiting") > 0 })
	queue := slurmCommand(t, "squeue", "--noheader", "--format=%j %i %T %b")
	if !regexp.MustCompile(`(?m)` + key + ` \d+ PENDING N/A$`).MatchString(queue) {
		t.Errorf("no job waits to join the parts with no GPU:\n%s", queue)
	}
	task := regexp.MustCompile(key + `\.parts (\d+_2) RUNNING \S*gpu:1`).FindStringSubmatch(queue)
	if task == nil {
		t.Fatalf("the backtranslation does not run as an array on GPUs:\n%s", queue)
	}
	must(t, os.WriteFile(filepath.Join(folder, stage.Scratch, "saved"), nil, 0o600)) // only a job that gets somewhere is requeued
	slurmCommand(t, "scancel", "--batch", "--signal=USR1", task[1])
	await(t, "the part to be requeued", func() bool { return count(logOf(".2"), "back into the queue") > 0 })
	must(t, lock.Unlock())
	must(t, process.Signal(syscall.SIGINT))
	if log, status := wait(); status != 130 || !strings.Contains(log, "The jobs go on") {
		t.Fatalf("status %d:\n%s", status, log)
	}

	// The last submits only what the one before had not, and sees them all to their end.
	_, wait = shared.start(args...)
	log, status := wait()
	beforeCells, _, _ := strings.Cut(log, "Sentence pairs") // a missing stage would open the backend then; later, a cell translates a sentence
	if status != 0 || strings.Contains(log, "attached to 0.") || strings.Contains(beforeCells, "Backend:") {
		t.Fatalf("status %d, or it attached to no job, or ran a model itself:\n%s", status, log)
	}
	for file, want := range map[string]int{logFile: 2, logOf(".1"): 1, logOf(".2"): 2, logOf(""): 1} {
		if text, _ := os.ReadFile(file); count(file, "starting") != want {
			t.Errorf("%s did not start %d times:\n%s", file, want, text)
		}
	}
	if count(logOf(".1"), "Backend:") != 1 || count(logOf(""), "Backend:") != 0 {
		t.Error("the array left decoding to the job that joins its parts")
	}

	if log, status := waitLocal(); status != 0 {
		t.Fatal(log)
	}
	want := tables(t, local.out)
	if diff := cmp.Diff(want, tables(t, shared.out)); diff != "" || len(want) == 0 {
		t.Errorf("the tables differ (-local +Slurm):\n%s", diff)
	}
	translation := func(s store) string {
		text, err := os.ReadFile(filepath.Join(s.home, "stages", key, "translation.txt"))
		must(t, err)
		return string(text)
	}
	if diff := cmp.Diff(translation(local), translation(shared)); diff != "" {
		t.Errorf("the backtranslations differ (-local +array):\n%s", diff)
	}
}
