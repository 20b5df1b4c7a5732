package slurm

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/heirloom-mt/heirloom/lib/stage"
)

// Each notes its call, and prints the file that has its name. Without --clusters, they know of no job or GPU on another.
const fakeCommand = `#!/bin/sh
name=${0##*/}
echo "$name $*" >>"$FAKE/calls"
if [ "$name" = sbatch ]; then
  id=$(($(grep -c ^sbatch "$FAKE/calls") + 100))
  { echo "$*"; env | grep ^SBATCH_; } >"$FAKE/$id.args"
  cat >"$FAKE/$id.sh"
  printf 'Charged to your account\n%s%s\n' "$id" "${FAKE_CLUSTER:+;$FAKE_CLUSTER}"
elif [ -n "$FAKE_CLUSTER" ]; then
  [ "$1" = "--clusters=$FAKE_CLUSTER" ] || exit 0
  echo "CLUSTER: $FAKE_CLUSTER"
fi
[ ! -e "$FAKE/$name.error" ] || { cat "$FAKE/$name.error" >&2; exit 1; }
[ ! -e "$FAKE/$name.out" ] || cat "$FAKE/$name.out"
`

// A fake is Slurm's commands on PATH, and a store. Its jobs have ids from 101, and run only if a test runs them.
type fake struct {
	*testing.T
	Config
	dir string
	log []string
	on  map[string]func() // what happens once a line with some text is logged
}

func newFake(t *testing.T) *fake {
	f := &fake{T: t, dir: t.TempDir(), on: map[string]func(){}}
	for _, v := range os.Environ() {
		if name, _, _ := strings.Cut(v, "="); strings.HasPrefix(name, "SBATCH_") || strings.HasPrefix(name, "SLURM_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("FAKE", f.dir)
	t.Setenv("PATH", f.dir+":"+os.Getenv("PATH"))
	for _, name := range []string{"sbatch", "squeue", "sinfo", "scancel", "scontrol"} {
		f.write(name, fakeCommand)
	}
	f.write("sinfo.out", "(null)\nshard:8,gpu:a100:4\n")
	f.write("program", "#!/bin/sh\nprintf '[%s]' \"$WORD\" \"$@\"\n")
	f.Config = Config{Dir: filepath.Join(f.dir, "100% slurm"), Program: filepath.Join(f.dir, "program"), Store: &stage.Store{Dir: filepath.Join(f.dir, "stages")}}
	f.Store.Log = func(format string, args ...any) {
		f.log = append(f.log, fmt.Sprintf(format, args...))
		for text, act := range f.on {
			if strings.Contains(f.log[len(f.log)-1], text) {
				delete(f.on, text)
				act()
			}
		}
	}
	return f
}

func (f *fake) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fake) write(name, text string) {
	f.must(os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o700))
}

func (f *fake) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(f.dir, name)) // "" if it was never written
	return string(text)
}

// calls returns the command lines of one command.
func (f *fake) calls(name string) []string {
	return slices.DeleteFunc(strings.Split(f.read("calls"), "\n"), func(line string) bool { return !strings.HasPrefix(line, name+" ") })
}

// job returns all that sbatch was given for an id, less the test's folder, which has the test's name.
func (f *fake) job(id int) string {
	return strings.ReplaceAll(f.read(fmt.Sprint(id, ".args"))+f.read(fmt.Sprint(id, ".sh")), f.dir, "")
}

// queue sets what squeue lists, from lines such as "101 a RUNNING" or "102_1 b PENDING Priority".
func (f *fake) queue(lines ...string) {
	c, text := Cluster{Config: f.Config}, "7|N/A|RUNNING|None|main|my other | job\n"
	for _, line := range lines {
		fields := append(strings.SplitN(line, " ", 4), "None")
		j := &job{step: stage.Step{Key: fields[1]}}
		id, task, inArray := strings.Cut(fields[0], "_")
		if j.part = 1; !inArray {
			j.part, task = 0, "N/A"
		}
		reason, partition, _ := strings.Cut(fields[3], " in partitions ")
		text += strings.Join([]string{id, task, fields[2], reason, partition, c.jobName(j)}, "|") + "\n"
	}
	f.write("squeue.out", text)
}

func (f *fake) open() *Cluster {
	f.Helper()
	c, err := Open(f.Context(), f.Config)
	f.must(err)
	c.pause, c.lag = time.Millisecond, 0
	return c
}

func (f *fake) submit(plan stage.Plan) {
	f.Helper()
	f.must(f.open().submit(f.Context(), jobsOf(plan)))
}

// run submits a plan and watches it. The deadline turns waiting for ever into a failure.
func (f *fake) run(c *Cluster, plan stage.Plan) error {
	ctx, cancel := context.WithTimeout(f.Context(), time.Minute)
	defer cancel()
	return c.Run(ctx, plan)
}

// work does a job as a node would.
func (f *fake) work(ctx context.Context, plan stage.Plan, key string, part int) error {
	return Work(ctx, key, part, func() (*stage.Store, stage.Plan, error) { return &stage.Store{Dir: f.Store.Dir}, plan, nil })
}

// expect checks that text has each of some texts, and none of those that start with !.
func (f *fake) expect(text any, wants ...string) {
	f.Helper()
	for _, want := range wants {
		if part, not := strings.CutPrefix(want, "!"); strings.Contains(fmt.Sprint(text), part) == not {
			f.Errorf("want %q in:\n%v", want, text)
		}
	}
}

// step is one that uses a GPU. Its result is what its parts wrote, if it has any.
func step(key string, parts int, needs ...string) stage.Step {
	partFile := func(dir string, part int) string { return filepath.Join(dir, stage.Scratch, fmt.Sprint(part)) }
	return stage.Step{Key: key, Name: "step " + key, Identity: stage.Identity{Needs: needs}, After: needs, Parts: parts,
		Resources: stage.Resources{GPU: true, Cores: 4, Megabytes: 8000},
		ComputePart: func(_ context.Context, dir string, part int) error {
			_ = os.MkdirAll(filepath.Join(dir, stage.Scratch), 0o700) // writing reports a failure
			return os.WriteFile(partFile(dir, part), fmt.Append(nil, part), 0o600)
		},
		Compute: func(_ context.Context, dir string, _ *stage.Record) error {
			var all []byte
			for part := range parts {
				text, _ := os.ReadFile(partFile(dir, part)) // the result shows what is missing
				all = append(all, text...)
			}
			return os.WriteFile(filepath.Join(dir, "result"), all, 0o600)
		}}
}

// chain is a model, a step of three parts that needs it, and one that needs that.
func chain() stage.Plan { return stage.Plan{step("a", 0), step("b", 3, "a"), step("c", 1, "b")} }
