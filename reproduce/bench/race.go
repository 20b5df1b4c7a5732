package bench

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"

	"github.com/heirloom-mt/heirloom/lib/report"
)

//go:embed peers/*.py
var peers embed.FS

// A Race runs Heirloom and its peers in turn on one workload, each in a fresh process.
type Race struct {
	Model    string
	Runs     int
	Heirloom []string // the command that calls Task
	Python   string
}

// An Entry is one contestant's runs at one task.
type Entry struct {
	Task    string    `json:"task"`
	Name    string    `json:"name"`
	Backend string    `json:"backend"`
	Rates   []float64 `json:"tokens_per_s"`
	PeakMB  float64   `json:"peak_mb"`      // of the host's memory, the highest of the runs
	Share   float64   `json:"matmul_share"` // of the machine's rate, at the median speed

	command []string
}

func (e Entry) median() float64 {
	sorted := slices.Sorted(slices.Values(e.Rates))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Results are the outcome of a Race.
type Results struct {
	Model   string  `json:"model"`
	Threads int     `json:"threads"`
	GFLOPS  float64 `json:"matmul_gflops"` // the better of Heirloom's and PyTorch's
	Entries []Entry `json:"entries"`
}

// Run runs the race. Taking turns spreads any change in the machine's speed over all contestants.
func (r Race) Run(ctx context.Context, display report.Display) (*Results, error) {
	if r.Runs < 1 {
		return nil, errors.New("--runs must be at least 1")
	}
	dir, err := os.MkdirTemp("", "heirloom-bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, peers); err != nil {
		return nil, err
	}
	ours := func(task string) []string { return slices.Concat(r.Heirloom, []string{task, dir, r.Model}) }
	if _, _, err := measure(ctx, ours("prepare")); err != nil {
		return nil, err
	}
	w, err := loadWorkload(dir)
	if err != nil {
		return nil, err
	}
	ourRate, _, err := measure(ctx, ours("matmul"))
	if err != nil {
		return nil, err
	}

	results := &Results{Model: r.Model, Threads: runtime.GOMAXPROCS(0)}
	device := map[bool]string{false: "cpu", true: "cuda"}[ourRate.GPU]
	theirs := func(task string) []string {
		return []string{r.Python, filepath.Join(dir, "peers", "peer.py"), task, dir, device, strconv.Itoa(results.Threads)}
	}
	theirRate, _, err := measure(ctx, theirs("matmul"))
	if err != nil {
		return nil, err
	}
	results.GFLOPS = max(ourRate.Rate, theirRate.Rate) / 1e9
	results.Entries = []Entry{
		{Task: "training", Name: "Heirloom", command: ours("train")},
		{Task: "training", Name: "PyTorch, eager", command: theirs("train")},
		{Task: "training", Name: "PyTorch, compiled", command: theirs("train-compiled")},
		{Task: "decoding", Name: "Heirloom", command: ours("decode")},
		{Task: "decoding", Name: "Transformers", command: theirs("decode")},
	}
	training, searching := w.flops()
	flops := map[string]float64{"training": training, "decoding": searching}
	for run := range r.Runs {
		for i := range results.Entries {
			e := &results.Entries[i]
			m, peak, err := measure(ctx, e.command)
			if err != nil {
				return nil, err
			}
			e.Backend, e.Rates, e.PeakMB = m.Backend, append(e.Rates, m.Rate), max(e.PeakMB, peak)
			e.Share = e.median() * flops[e.Task] / (results.GFLOPS * 1e9)
			display.Logf("Run %d of %d, %s, %s: %.0f tokens/s, %.0f MB", run+1, r.Runs, e.Task, e.Name, m.Rate, peak)
		}
	}
	return results, nil
}

// measure runs a command that prints a Measurement, and also returns its peak resident memory in MB.
func measure(ctx context.Context, command []string) (m Measurement, peakMB float64, err error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	var log bytes.Buffer
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		return m, 0, cmp.Or(ctx.Err(), fmt.Errorf("running %s: %w\n%s", command[0], err, bytes.TrimSpace(log.Bytes())))
	}
	peakMB = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1e6
	if runtime.GOOS != "darwin" { // which alone counts bytes, not KiB
		peakMB *= 1024
	}
	return m, peakMB, json.Unmarshal(out, &m)
}

// Table gives the medians, and Heirloom's speed as a multiple of each peer's.
func (r *Results) Table() report.Table {
	table := report.Table{
		Title:  fmt.Sprintf("The %s model, %d threads", r.Model, r.Threads),
		Header: []string{"Task", "Program", "Tokens/s", "Range", "Heirloom is", "Peak MB", "Matmul share"},
		Caption: fmt.Sprintf("Medians of %d runs. Matrix products run at %.0f GFLOP/s here. Memory is the host's. Heirloom: %s. Peers: %s.",
			len(r.Entries[0].Rates), r.GFLOPS, r.Entries[0].Backend, r.Entries[len(r.Entries)-1].Backend),
	}
	var ours float64
	for _, e := range r.Entries {
		ratio := fmt.Sprintf("%.2f×", ours/e.median())
		if e.Name == "Heirloom" {
			ours, ratio = e.median(), ""
		}
		table.Rows = append(table.Rows, []string{e.Task, e.Name, fmt.Sprintf("%.0f", e.median()),
			fmt.Sprintf("%.0f–%.0f", slices.Min(e.Rates), slices.Max(e.Rates)), ratio,
			fmt.Sprintf("%.0f", e.PeakMB), fmt.Sprintf("%.0f%%", 100*e.Share)})
	}
	return table
}
