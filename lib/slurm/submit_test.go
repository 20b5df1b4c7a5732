package slurm

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

func TestPartsAreAnArrayThatAJobWithNoGPUJoins(t *testing.T) {
	f := newFake(t)
	f.Options, f.GPUOptions = []string{"--account=mt"}, []string{"--partition=gpu"}
	f.submit(chain())
	f.expect(f.job(101), "--account=mt --partition=gpu", "#SBATCH --gres=gpu:1\n", "100%% slurm/a.log", "!--dependency", "!--array")
	f.expect(f.job(102), "--array=1,2,3 ", "--dependency=afterok:101 ", "--gres=gpu:1", "--partition=gpu", "100%% slurm/b.%a.log")
	f.expect(f.job(103), "--dependency=afterok:102:101 ", "--account=mt", "slurm/b.log", "!--gres", "!--partition", "!--array")
	f.expect(f.job(104), "--dependency=afterok:103 ", "--gres=gpu:1", "!--array")
	f.expect(f.log, "Submitted 6 jobs, and attached to 0.")
}

func TestAScriptSetsItsOwnVariables(t *testing.T) {
	f := newFake(t)
	f.Args, f.Env = []string{"job", "Mari's $HOME"}, []string{"WORD=one\n#SBATCH 'two'"}
	f.submit(chain())
	for script, want := range map[string]string{"102.sh": "[--part][2]", "103.sh": ""} {
		cmd := exec.CommandContext(t.Context(), "/bin/sh", filepath.Join(f.dir, script))
		cmd.Env = []string{"WORD=the node's", "SLURM_ARRAY_TASK_ID=2"}
		out, err := cmd.Output()
		if want = "[one\n#SBATCH 'two'][job][Mari's $HOME][--key][b]" + want; err != nil || string(out) != want {
			t.Errorf("%s: got %q and %v, want %q", script, out, err, want)
		}
	}
}

func TestAUsersResourcesReplaceOurs(t *testing.T) {
	const mem, cpus, gpu = "#SBATCH --mem=8000", "#SBATCH --cpus-per-task=4", "#SBATCH --gres=gpu:1"
	for given, want := range map[string]struct{ array, join []string }{
		"--mem=1G":                 {[]string{mem, cpus, gpu, "--mem=1G"}, []string{"--mem=1G"}},
		"--mem-bind=local":         {[]string{mem, cpus, gpu}, []string{mem}},
		"--mem-per-cpu=1G":         {[]string{"!" + mem, cpus, gpu}, []string{"!" + mem, "--mem-per-cpu=1G"}},
		"--mem-per-c=1G":           {[]string{"!" + mem}, []string{"!" + mem}},
		"SBATCH_MEM_PER_CPU=1G":    {[]string{"!" + mem}, []string{"!" + mem}},
		"--mem-per-gpu=1G":         {[]string{"!" + mem, gpu, "--mem-per-gpu=1G"}, []string{mem, "!--mem-per-gpu"}},
		"SBATCH_MEM_PER_GPU=1G":    {[]string{"!" + mem, "PER_GPU=1G"}, []string{mem, "!PER_GPU=1G"}},
		"--cpus-per-gpu=2":         {[]string{mem, "!" + cpus, "--cpus-per-gpu=2"}, []string{cpus, "!--cpus-per-gpu"}},
		"SBATCH_CPUS_PER_GPU=2":    {[]string{"!" + cpus}, []string{cpus, "!PER_GPU=2"}},
		"--tres-per-task=cpu=2":    {[]string{"!" + cpus, gpu}, []string{"!" + cpus}},
		"--gpus=a100:1":            {[]string{"!" + gpu, mem}, nil},
		"-G1":                      {[]string{"!" + gpu}, nil},
		"SBATCH_GPUS_PER_NODE=1":   {[]string{"!" + gpu}, nil},
		"--gpu-bind=closest":       {[]string{gpu}, nil},
		"--wait-all-nodes=1":       {[]string{"--wait-all-nodes=1"}, nil},
		"SBATCH_ARRAY_INX=1-9":     {nil, []string{"!INX=1-9"}},
		"SBATCH_ERROR=errors.text": {nil, []string{"!errors.text"}},
	} {
		t.Run(given, func(t *testing.T) {
			f := newFake(t)
			if name, value, _ := strings.Cut(given, "="); strings.HasPrefix(name, "SBATCH_") {
				t.Setenv(name, value)
			} else {
				f.Options = []string{given}
			}
			f.submit(stage.Plan{step("a", 2)})
			f.expect(f.job(101), want.array...)
			f.expect(f.job(102), want.join...)
		})
	}
}

func TestGRES(t *testing.T) {
	f, plan := newFake(t), stage.Plan{step("a", 0)}
	for _, f.GRES = range []string{"gpu:a100:2", "none"} {
		f.submit(plan)
	}
	f.expect(f.read("101.args"), " --gres=gpu:a100:2")
	f.expect(f.read("101.sh")+f.job(102), "!--gres")

	t.Setenv("FAKE_CLUSTER", "gpu")
	f.GRES, f.Options = "", []string{"-Mgpu"}
	f.write("sinfo.out", "(null)\nnogpu:1\n")
	f.submit(plan)
	f.expect(f.job(103), "--mem=", "!--gres")
	f.expect(f.log, "offers no GPU")
}

func TestBadOptionsAreRefusedBeforeSlurmIsAsked(t *testing.T) {
	f := newFake(t)
	for _, test := range []struct {
		Config
		want string
	}{
		{Config{GRES: "gpu:1\necho hello"}, "--gres is"},
		{Config{GRES: "gpu:1 --hold"}, "--gres is"},
		{Config{Options: []string{"--comment=a\nb"}}, "one word on one line"},
		{Config{GPUOptions: []string{"--time 10"}}, "one word on one line"},
		{Config{Options: []string{"script.sh"}}, "not an option"},
		{Config{Options: []string{"--"}}, "not an option"},
		{Config{Options: []string{"--array=1-3"}}, "leave out --array=1-3"},
		{Config{GPUOptions: []string{"-Jmine"}}, "--job-name would"},
		{Config{Options: []string{"--wait"}}, "leave out --wait"},
		{Config{Options: []string{"--clusters=one,two"}}, "need one cluster"},
		{Config{Options: []string{"-Mall"}}, "need one cluster"},
		{Config{GPUOptions: []string{"--clusters=one"}}, "the same cluster"},
		{Config{Dir: `a\b`}, "backslash"},
	} {
		_, err := Open(t.Context(), test.Config)
		f.expect(err, test.want)
	}
	if calls := f.read("calls"); calls != "" {
		t.Errorf("Slurm was asked:\n%s", calls)
	}
}

func TestAChosenClusterIsAskedAboutItsJobs(t *testing.T) {
	for _, given := range []string{"--clusters=far", "--cluster=far", "-Mfar", "SBATCH_CLUSTERS", "SLURM_CLUSTERS"} {
		t.Run(given, func(t *testing.T) {
			f := newFake(t)
			if t.Setenv("FAKE_CLUSTER", "far"); given[0] == '-' {
				f.Options = []string{given}
			} else {
				t.Setenv(given, "far")
			}
			f.queue("50 a RUNNING", "51 b PENDING PartitionTimeLimit")
			f.submit(stage.Plan{step("a", 0), step("b", 0), step("c", 0, "a", "b")})
			f.expect(f.log, "Submitted 2 jobs, and attached to 1.")
			f.expect(f.calls("scancel"), "[scancel --clusters=far 51]")
			f.expect(f.job(102), "afterok:50:101 ", "--gres=gpu:1")
		})
	}
}

func TestARerunSubmitsOnlyThePartsThatFailed(t *testing.T) {
	f, plan := newFake(t), chain()
	f.must(f.work(t.Context(), plan, "b", 1)) // which Slurm has forgotten
	f.queue("50_2 b FAILED", "50_3 b RUNNING", "51 b PENDING Dependency", "52 c PENDING Dependency")
	states, err := f.open().States(t.Context(), plan)
	f.must(err)
	f.expect(states, "map[b:1 of 3 parts done; 1 of 3 parts running in array 50; 1 of 3 parts to do; job 51, pending c:job 52, pending]")

	f.submit(plan)
	f.expect(f.job(101), "--array=2 ", "!--dependency")
	f.expect(f.job(102), "--dependency=afterok:101:50_3 ")
	f.expect(f.job(103), "--dependency=afterok:102 ")
	f.expect(f.calls("scancel"), "[scancel 51 scancel 52]")
}

func TestARerunAttachesToAnArray(t *testing.T) {
	f := newFake(t)
	f.queue("9000 a FAILED", "49 a RUNNING", "50_1 b PENDING", "50_2 b PENDING", "50_3 b PENDING", "51 b PENDING", "52 c PENDING")
	f.submit(chain())
	f.expect(f.log, "Submitted 0 jobs, and attached to 6.")
	f.expect(f.read("calls"), "!sbatch", "!scancel")
}

func TestARefusalNamesTheStep(t *testing.T) {
	f := newFake(t)
	f.write("sbatch.error", "sbatch: error: invalid partition\n")
	f.expect(f.run(f.open(), chain()), "submitting step a: sbatch failed: sbatch: error: invalid partition; see --sbatch")
	t.Setenv("PATH", t.TempDir())
	_, err := Open(t.Context(), f.Config)
	f.expect(err, "sinfo is not on PATH")
}

// An alignment is a stage such as a notebook defines.
type alignment struct{}

func (alignment) String() string                                       { return "alignment" }
func (alignment) Needs(*experiment.Lab) []experiment.Stage             { return nil }
func (alignment) Compute(*experiment.Lab, string, *stage.Record) error { return nil }
func (alignment) Demands(*experiment.Lab) experiment.Demands {
	return experiment.Demands{Resources: stage.Resources{GPU: true, Cores: 12, Megabytes: 48000}}
}

func TestANotebooksOwnStageGetsItsDemands(t *testing.T) {
	f := newFake(t)
	t.Setenv("HEIRLOOM_HOME", f.dir)
	scale, err := recipe.LoadScale("smoke")
	f.must(err)
	plan, err := experiment.NewLab(t.Context(), scale, 1, report.Display{}).Plan(alignment{})
	f.must(err)
	f.submit(plan.Steps)
	f.expect(f.job(101), "#SBATCH --gres=gpu:1\n", "#SBATCH --cpus-per-task=12\n", "#SBATCH --mem=48000\n", "'--key' 'alignment-")
}
