package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/report"
)

// An Entry is one program's runs at one task.
type Entry struct {
	Task      string    `json:"task"`
	Name      string    `json:"name"`
	Backend   string    `json:"backend,omitzero"`
	Rates     []float64 `json:"rates"`
	Compiling float64   `json:"compile_s,omitzero"`    // the longest of the runs, as later ones may find a cache
	Batch     int       `json:"batch,omitzero"`        // a peer's best number of sentences
	PeakMB    float64   `json:"peak_mb"`               // of the host's memory, the highest of the runs
	Share     float64   `json:"matmul_share,omitzero"` // of the machine's rate, at the median speed
	BLEU      float64   `json:"bleu,omitzero"`
	Note      string    `json:"note,omitzero"`
	Error     string    `json:"error,omitzero"`

	command command                                                   // of a contestant
	whole   func(ctx context.Context, batch int) (Measurement, error) // or else a whole run
	setUp   func() error
	batches []int
	flops   float64 // for each token
	waiting *contestant
}

func (e *Entry) String() string { return e.Task + ": " + e.Name }

func (e *Entry) add(m Measurement) {
	e.Rates, e.Compiling, e.PeakMB = append(e.Rates, m.Rate), max(e.Compiling, m.Compiling), max(e.PeakMB, m.peakMB)
	e.Backend, e.Note, e.BLEU = m.Backend, m.Note, m.bleu
}

// fail takes an entry out of the race, which goes on.
func (e *Entry) fail(ctx context.Context, err error, display report.Display) {
	if ctx.Err() == nil {
		e.Error = err.Error()
		for line := range strings.Lines(fmt.Sprintf("%s failed: %s", e, err)) {
			display.Logf("%s", strings.TrimRight(line, "\n"))
		}
	}
}

// latest describes the last run.
func (e *Entry) latest() string {
	rate := e.Rates[len(e.Rates)-1]
	if e.Task == multiplication {
		return fmt.Sprintf("%.0f GFLOP/s", rate/1e9)
	}
	parts := []string{fmt.Sprintf("%.0f tokens/s", rate), unlessZero("BLEU %.1f", e.BLEU), unlessZero("batches of %d", e.Batch), e.Note}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "; ")
}

func (e *Entry) median() float64 {
	if len(e.Rates) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(e.Rates))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// byTask splits entries where the task changes.
func byTask(entries []*Entry) (tasks [][]*Entry) {
	for i, e := range entries {
		if i == 0 || e.Task != entries[i-1].Task {
			tasks = append(tasks, nil)
		}
		tasks[len(tasks)-1] = append(tasks[len(tasks)-1], e)
	}
	return tasks
}

// Results are the outcome of a Race.
type Results struct {
	Title   string   `json:"title"`
	Unit    string   `json:"unit"`
	GFLOPS  float64  `json:"matmul_gflops,omitzero"` // the better of Heirloom's and PyTorch's
	Entries []*Entry `json:"entries"`
}

// finish turns the matrix products' entries into the others' shares, and names the programs that failed.
func (r *Results) finish() error {
	var failed []string
	for _, e := range r.Entries {
		if e.Task == multiplication {
			r.GFLOPS = slices.Max(append([]float64{r.GFLOPS * 1e9}, e.Rates...)) / 1e9
		}
		if e.Error != "" {
			failed = append(failed, e.String())
		}
	}
	r.Entries = slices.DeleteFunc(r.Entries, func(e *Entry) bool { return e.Task == multiplication })
	for _, e := range r.Entries {
		if r.GFLOPS > 0 {
			e.Share = e.median() * e.flops / (r.GFLOPS * 1e9)
		}
	}
	if failed != nil {
		return fmt.Errorf("these failed, as the log above explains: %s", strings.Join(failed, "; "))
	}
	return nil
}

// Table gives the medians, and Heirloom's speed as a multiple of each peer's. It has no column that would be empty.
func (r *Results) Table() report.Table {
	rows := [][]string{{"Task", "Program", r.Unit, "Range", "Heirloom is", "BLEU", "Batch", "Compiling s", "Peak MB", "Matmul share"}}
	var backends []string
	for _, entries := range byTask(r.Entries) {
		var ours float64
		for _, e := range entries {
			rate, span, ratio := "failed", "", ""
			if len(e.Rates) > 0 {
				rate, span = fmt.Sprintf("%.0f", e.median()), fmt.Sprintf("%.0f–%.0f", slices.Min(e.Rates), slices.Max(e.Rates))
				ratio = unlessZero("%.2f×", ours/e.median())
			} else if e.Error == "" {
				rate = "not run"
			}
			if e.Name == heirloom {
				ours = e.median()
			}
			if e.Backend != "" && !slices.Contains(backends, e.Backend) {
				backends = append(backends, e.Backend)
			}
			rows = append(rows, []string{e.Task, e.Name, rate, span, ratio, unlessZero("%.1f", e.BLEU), unlessZero("%d", e.Batch),
				unlessZero("%.1f", e.Compiling), unlessZero("%.0f", e.PeakMB), unlessZero("%.0f%%", 100*e.Share)})
		}
	}
	for column := len(rows[0]) - 1; column > 2; column-- {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			for i := range rows {
				rows[i] = slices.Delete(rows[i], column, column+1)
			}
		}
	}
	caption := "Medians of the runs. Memory is the host's. " + unlessZero("Matrix products run at %.0f GFLOP/s here. ", r.GFLOPS) + strings.Join(backends, "; ")
	return report.Table{Title: r.Title, Header: rows[0], Rows: rows[1:], Caption: strings.TrimSpace(caption)}
}

func unlessZero[T int | float64](format string, value T) string {
	if value == 0 {
		return ""
	}
	return fmt.Sprintf(format, value)
}
