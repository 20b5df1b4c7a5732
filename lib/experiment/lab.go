package experiment

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/adrg/xdg"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/report"
	"golang.org/x/sync/errgroup"
)

// A Lab resolves stages at one scale and seed, and shows results.
type Lab struct {
	Scale   Scale
	Seed    uint64
	Display report.Display
	Catalog catalog.Catalog

	ctx     context.Context // kept here, since a notebook's cells have none to pass
	store   store
	backend func() (*backend.Backend, error) // opened at first use: loading a result needs none
	fail    func(error)
}

// Home is the folder of the store and the corpora: $HEIRLOOM_HOME, or heirloom in the user's data folder.
func Home() string {
	return cmp.Or(os.Getenv("HEIRLOOM_HOME"), filepath.Join(xdg.DataHome, "heirloom"))
}

// NewLab returns a lab on the store in Home. Cancelling ctx stops its work, which resumes at the next run.
func NewLab(ctx context.Context, scale Scale, seed uint64, display report.Display) *Lab {
	return &Lab{
		Scale: scale, Seed: seed, Display: display, ctx: ctx,
		Catalog: catalog.Catalog{Cache: filepath.Join(Home(), "corpora"), Data: os.Getenv("HEIRLOOM_DATA"), Log: news(display)},
		store:   store(filepath.Join(Home(), "stages")),
		backend: sync.OnceValues(func() (*backend.Backend, error) { return OpenBackend(display) }),
		fail:    func(err error) { panic(cellError{err}) },
	}
}

// OpenBackend opens the default backend, and says which it is and what is wrong with it.
func OpenBackend(display report.Display) (*backend.Backend, error) {
	b, err := backend.Open()
	if err != nil {
		return nil, err
	}
	display.Logf("Backend: %s", b)
	for _, warning := range b.Warnings() {
		_, _ = fmt.Fprintln(display.Log, "Warning:", warning) // not news, which a notebook would wipe
	}
	return b, nil
}

// Resolve computes the stages behind values that are not yet stored. Independent ones run side by side if the
// machine has the cores for it.
func (lab *Lab) Resolve(values ...any) error {
	plan, err := lab.Plan(values...)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(lab.ctx)
	worker := *lab
	worker.ctx = ctx
	slots, finished := make(chan struct{}, lab.sideBySide(plan)), map[string]chan struct{}{}
	for _, step := range plan {
		done := make(chan struct{})
		finished[step.Key] = done
		var needs []chan struct{}
		for _, key := range step.Needs {
			needs = append(needs, finished[key])
		}
		group.Go(func() error {
			if !step.Stored {
				if err := worker.computeAfter(needs, slots, step.Stage); err != nil {
					return err
				}
			}
			close(done)
			return nil
		})
	}
	return group.Wait()
}

// sideBySide is how many stages may run at once. A GPU's memory is for one.
func (lab *Lab) sideBySide(plan []Step) int {
	if !slices.ContainsFunc(plan, func(s Step) bool { _, trains := s.Stage.(Model); return trains && !s.Stored }) {
		return 1
	}
	if b, err := lab.backend(); err != nil || b.IsGPU() {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), 4)
}

// computeAfter waits for the needed stages and for a free slot, then computes s.
func (lab *Lab) computeAfter(needs []chan struct{}, slots chan struct{}, s Stage) error {
	for _, need := range needs {
		select {
		case <-need:
		case <-lab.ctx.Done():
			return lab.ctx.Err()
		}
	}
	slots <- struct{}{}
	defer func() { <-slots }()
	key, id, err := lab.identify(s)
	if err = cmp.Or(err, lab.ctx.Err()); err != nil {
		return err
	}
	waiting := func() { lab.Display.Logf("Waiting for another process, which is working on: %s", s) }
	err = lab.store.fill(lab.ctx, key, waiting, func(dir string) (Record, error) {
		record, start := Record{Format: RecordFormat, Name: s.String(), identity: id, Seed: lab.Seed}, time.Now()
		err := s.compute(lab, dir, &record)
		record.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
		return record, err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", s, err)
	}
	return nil
}

// Path returns a file of a stage's result, and computes the stage first if need be.
func (lab *Lab) Path(s Stage, file string) (string, error) {
	key, err := lab.resolved(s)
	return filepath.Join(lab.store.dir(key), file), err
}

// Record returns how a stage's result was made, and computes the stage first if need be.
func (lab *Lab) Record(s Stage) (Record, error) {
	key, err := lab.resolved(s)
	if err != nil {
		return Record{}, err
	}
	return lab.store.read(key)
}

func (lab *Lab) resolved(s Stage) (key string, err error) {
	if key, err = lab.Key(s); err == nil && !lab.store.has(key) {
		err = lab.Resolve(s)
	}
	return key, err
}

// news passes lines of text on to a display.
type news report.Display

func (n news) Write(line []byte) (int, error) {
	report.Display(n).Logf("%s", bytes.TrimSpace(line))
	return len(line), nil
}
