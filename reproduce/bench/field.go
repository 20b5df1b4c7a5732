package bench

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
)

// A field says who is in a race, and how each is started.
type field struct {
	Race
	dir     string
	display report.Display
}

const heirloom, multiplication = "Heirloom", "matrix products"

// Decoding on a CPU is compared on one thread, and at these beams.
var (
	oneThread = []string{"GOMAXPROCS=1", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"}
	cpuBeams  = []int{1, 4, 8}
)

// The sentences in a batch among which a peer's best is found.
var cpuBatches, gpuBatches = []int{16, 32, 64, 128, 256}, []int{256, 512, 1024}

func (f field) ours(env []string, task, arg string) command {
	env = append([]string{"TMPDIR=" + f.dir}, env...) // so that one that is killed leaves no checkpoint behind
	return command{slices.Concat(f.Heirloom, []string{"bench", "task", task, f.dir, arg}), env}
}

func (f field) python(env []string, script, task string, args ...string) command {
	return command{slices.Concat([]string{f.Python, filepath.Join(f.dir, "peers", script), task, f.dir}, args), env}
}

// equalWork enters the programs that train and decode a Workload.
func (f field) equalWork(ctx context.Context) (*Results, error) {
	var w Workload
	if _, _, err := f.ours(nil, "prepare", f.Model).output(ctx); err != nil {
		return nil, err
	}
	if err := readJSON(f.dir, workloadFile, &w); err != nil {
		return nil, err
	}
	threads := strconv.Itoa(runtime.GOMAXPROCS(0))
	results := &Results{Title: fmt.Sprintf("The %s model on a GPU", f.Model), Unit: "Tokens/s"}
	beams, batches, env, types := []int{search.Paper().Beam}, gpuBatches, []string(nil), []string{"float16"}
	if !w.GPU {
		results.Title = fmt.Sprintf("The %s model, training on %s threads and decoding on one", f.Model, threads)
		beams, batches, env, types = cpuBeams, cpuBatches, oneThread, []string{"float32", "int8"}
	}
	// Batches beyond the first that holds every source would repeat it.
	if i := slices.IndexFunc(batches, func(n int) bool { return n >= len(w.Sources) }); i >= 0 {
		batches = batches[:i+1]
	}
	enter := func(e Entry) { results.Entries = append(results.Entries, &e) }
	torch := func(task string) command { return f.python([]string{"OMP_NUM_THREADS=" + threads}, "peer.py", task) }

	flops, _ := w.flops(0)
	enter(Entry{Task: "training", Name: heirloom, command: f.ours(nil, "train", "0"), flops: flops})
	enter(Entry{Task: "training", Name: "PyTorch, eager", command: torch("eager"), flops: flops})
	if w.GPU {
		enter(Entry{Task: "training", Name: "PyTorch, compiled, CUDA graph", command: torch("packed"), flops: flops})
	} else {
		enter(Entry{Task: "training", Name: "PyTorch, compiled", command: torch("compiled"), flops: flops})
		enter(Entry{Task: "training", Name: "PyTorch, compiled, packed", command: torch("packed"), flops: flops})
	}

	convert, types := f.converter(ctx, types)
	for _, beam := range beams {
		task, arg := fmt.Sprint("decoding, beam ", beam), strconv.Itoa(beam)
		_, flops := w.flops(beam)
		enter(Entry{Task: task, Name: heirloom, command: f.ours(env, "decode", arg), flops: flops})
		if beam == search.Paper().Beam {
			enter(Entry{Task: task, Name: "Transformers", command: f.python(env, "peer.py", "decode", arg), batches: batches, flops: flops})
		}
		for _, t := range types {
			enter(Entry{Task: task, Name: "CTranslate2, " + t, command: f.python(env, "ct2.py", "decode", t, arg), batches: batches, flops: flops, setUp: convert})
		}
	}

	enter(Entry{Task: multiplication, Name: heirloom, command: f.ours(nil, "matmul", "0")})
	enter(Entry{Task: multiplication, Name: "PyTorch", command: torch("matmul")})
	return results, nil
}

// converter returns a function that writes CTranslate2's models once, and their types: none if it is not installed.
func (f field) converter(ctx context.Context, types []string) (func() error, []string) {
	if _, _, err := (command{args: []string{f.Python, "-c", "import ctranslate2"}}).output(ctx); err != nil {
		f.display.Logf("CTranslate2 is left out, as %s cannot import it.", f.Python)
		return nil, nil
	}
	return sync.OnceValue(func() error {
		_, _, err := f.python(nil, "ct2.py", "convert", types...).output(ctx)
		return err
	}), types
}
