package bench

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/heirloom-mt/heirloom/lib/report"
)

//go:embed peers/*.py
var peers embed.FS

// A Race times Heirloom and its peers in turn on one workload, which spreads any change in the machine's speed over them all.
type Race struct {
	Model string
	// Translate, if set, is a trained model's file. The race is then between whole processes that translate with it.
	Translate string
	Runs      int
	Only      string // a regular expression, which "TASK: PROGRAM" must match
	// Together has all programs compile side by side and then wait for their turns, which needs the memory for all.
	// Otherwise each run is a fresh process.
	Together bool
	Limit    time.Duration // for warming up and for each run, unless 0

	Heirloom []string // the command, whose "bench task" calls Task
	Python   string
}

// Run runs the race. If a program fails or ctx ends, it returns what it has measured along with the error.
func (r Race) Run(ctx context.Context, display report.Display) (*Results, error) {
	if r.Runs < 1 {
		return nil, errors.New("--runs must be at least 1")
	}
	if r.Together && r.Translate != "" {
		return nil, errors.New("--translate times whole processes, which cannot warm up --together")
	}
	only, err := regexp.Compile(r.Only)
	if err != nil {
		return nil, fmt.Errorf("--only: %w", err)
	}
	if _, err := exec.LookPath(r.Python); err != nil {
		return nil, fmt.Errorf("--peers must name a Python, such as .tools/peers/bin/python after make peers: %w", err)
	}
	dir, err := os.MkdirTemp("", "heirloom-bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, peers); err != nil {
		return nil, err
	}

	f := field{r, dir, display}
	enter := f.equalWork
	if r.Translate != "" {
		enter = f.translation
	}
	results, err := enter(ctx)
	if err != nil {
		return nil, err
	}
	results.Entries = slices.DeleteFunc(results.Entries, func(e *Entry) bool { return !only.MatchString(e.String()) })
	if len(results.Entries) == 0 {
		return nil, fmt.Errorf("--only %q matches nothing: try Heirloom, training or \"beam 8\"", r.Only)
	}
	r.warmUp(ctx, results.Entries, display)
	for _, entries := range byTask(results.Entries) {
		r.takeTurns(ctx, entries, display)
	}
	return results, cmp.Or(ctx.Err(), results.finish())
}

func (r Race) patience() time.Duration { return cmp.Or(r.Limit, math.MaxInt64) }

// warmUp does what comes once before all runs. Nothing is timed until every program is ready or has failed.
func (r Race) warmUp(ctx context.Context, entries []*Entry, display report.Display) {
	var group sync.WaitGroup
	var logging sync.Mutex
	began := time.Now()
	for _, e := range entries {
		group.Go(func() {
			var err error
			if e.setUp != nil {
				err = e.setUp()
			}
			if err == nil && r.Together {
				e.waiting, err = start(ctx, e.command, r.patience())
			}
			logging.Lock()
			defer logging.Unlock()
			if err != nil {
				e.fail(ctx, err, display)
			} else if r.Together {
				display.Logf("%s is ready after %.0f s", e, time.Since(began).Seconds())
			}
		})
	}
	group.Wait()
}

// takeTurns does all the runs of one task, and frees its programs' memory for the next.
func (r Race) takeTurns(ctx context.Context, entries []*Entry, display report.Display) {
	for run := range r.Runs {
		for _, e := range entries {
			if e.Error != "" || ctx.Err() != nil {
				continue
			}
			m, err := r.bestBatch(ctx, e)
			if err != nil {
				e.fail(ctx, err, display)
				continue
			}
			e.add(m)
			display.Logf("Run %d of %d, %s: %s", run+1, r.Runs, e, e.latest())
		}
	}
	for _, e := range entries {
		if e.waiting != nil {
			e.PeakMB = e.waiting.stop()
		}
	}
}

// bestBatch does a run. In a peer's first, it tries each batch size, up to any that is too large.
func (r Race) bestBatch(ctx context.Context, e *Entry) (best Measurement, _ error) {
	sizes := e.batches
	if len(e.Rates) > 0 || sizes == nil {
		sizes = []int{e.Batch}
	}
	for _, size := range sizes {
		m, err := r.once(ctx, e, size)
		if err == nil && m.Rate <= 0 {
			err = fmt.Errorf("it measured nothing: %s", m.Note)
		}
		if err != nil && best.Rate > 0 {
			break
		} else if err != nil {
			return best, err
		}
		if m.Rate > best.Rate {
			best, e.Batch = m, size
		}
	}
	return best, nil
}

func (r Race) once(ctx context.Context, e *Entry, batch int) (Measurement, error) {
	if e.whole != nil {
		ctx, cancel := context.WithTimeout(ctx, r.patience())
		defer cancel()
		return e.whole(ctx, batch)
	}
	if e.waiting != nil {
		return e.waiting.turn(batch)
	}
	p, err := start(ctx, e.command, r.patience())
	if err != nil {
		return Measurement{}, err
	}
	m, err := p.turn(batch)
	m.peakMB = p.stop()
	return m, err
}
