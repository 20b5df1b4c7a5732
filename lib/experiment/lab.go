package experiment

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/adrg/xdg"
	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/stage/code"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// A Lab resolves stages at one scale and seed, and shows results.
type Lab struct {
	Scale   recipe.Scale
	Seed    uint64
	Display report.Display
	Catalog catalog.Catalog
	Store   *stage.Store
	Stdin   io.Reader // what a file named - is

	ctx       context.Context // kept here, since a notebook's cells have none to pass
	code      *code.Index
	precision string
	hardware  *hardware
	fail      func(error)
	readings  *sync.Map // a user's files and the catalogue's entries, each read once
}

// Home is the folder of the store and the corpora: $HEIRLOOM_HOME, or heirloom in the user's data folder.
func Home() string {
	return cmp.Or(os.Getenv("HEIRLOOM_HOME"), filepath.Join(xdg.DataHome, "heirloom"))
}

// OpenStore returns the store in Home.
func OpenStore(display report.Display) *stage.Store {
	return &stage.Store{Dir: filepath.Join(Home(), "stages"), Log: display.Logf}
}

// OpenCatalog returns the catalogue that keeps its corpora in a folder.
func OpenCatalog(dir string, display report.Display) catalog.Catalog {
	return catalog.Catalog{Cache: dir, Data: os.Getenv("HEIRLOOM_DATA"), Code: extractorOf(Code()), Log: news(display), Progress: news(display).bar, Pause: 500 * time.Millisecond}
}

// NewLab returns a lab on the store in Home. Cancelling ctx stops its work, which resumes at the next run.
func NewLab(ctx context.Context, scale recipe.Scale, seed uint64, display report.Display) *Lab {
	return &Lab{
		Scale: scale, Seed: seed, Display: display, Store: OpenStore(display), Stdin: os.Stdin, ctx: ctx,
		Catalog:   OpenCatalog(filepath.Join(Home(), "corpora"), display),
		code:      Code(),
		precision: os.Getenv("HEIRLOOM_PRECISION"),
		readings:  new(sync.Map),
		hardware:  newHardware(display),
		fail:      endCell,
	}
}

// Context is cancelled when the lab's work should stop.
func (lab *Lab) Context() context.Context { return lab.ctx }

// Resolve computes the stages behind values that are not yet stored.
func (lab *Lab) Resolve(values ...any) error {
	plan, err := lab.Plan(values...)
	if err = cmp.Or(err, plan.Obtain()); err == nil {
		lab.Run([]*Plan{plan}, func(_ int, failure error) { err = failure })
	}
	return err
}

// Run carries out several plans, such as notebooks', and calls done for each in order as soon as it can.
// Independent stages run side by side if the machine has the cores for it: small ones on one GPU, and large ones on several.
func (lab *Lab) Run(plans []*Plan, done func(plan int, err error)) {
	steps := make([]stage.Plan, len(plans))
	for i, plan := range plans {
		steps[i] = plan.Steps
	}
	lab.Store.Run(lab.ctx, steps, lab.machineFor(slices.Concat(steps...)), done)
}

// worker runs a stage's code with the scheduler's context. There lab.Check fails the stage, and not the program.
func (lab *Lab) worker(ctx context.Context, work func(*Lab) error) error {
	worker := *lab
	worker.ctx, worker.fail = ctx, endCell
	return worker.RunCell(func(lab *Lab) { lab.Check(work(lab)) })
}

// resolved returns the step of a stage, once it is stored.
func (lab *Lab) resolved(s Stage) (stage.Step, error) {
	plan, err := lab.Plan(s)
	if err != nil {
		return stage.Step{}, err
	}
	step := plan.Steps[len(plan.Steps)-1]
	if !step.Stored {
		err = lab.Resolve(s)
	}
	return step, err
}

// Path returns a file of a stage's result, or for "" its folder. It computes the stage first if need be, or again if
// that file is damaged.
func (lab *Lab) Path(s Stage, file string) (string, error) {
	step, err := lab.resolved(s)
	if err != nil {
		return "", err
	}
	return lab.path(step, file)
}

func (lab *Lab) path(step stage.Step, file string) (string, error) {
	path, err := lab.Store.Path(step.Key, file)
	damage, damaged := errors.AsType[*stage.Damage](err)
	if !damaged {
		return path, err
	}
	before, _ := lab.Store.Record(step.Key)
	if err := lab.Store.Repair(lab.ctx, step); err != nil {
		return "", fmt.Errorf("%w, and computing it again failed: %w", damage, err)
	}
	if after, _ := lab.Store.Record(step.Key); after.Digest() != before.Digest() { // this process may have read the old one's descendants
		return "", fmt.Errorf("%w, and came out otherwise on this machine; the old result is set aside, so run this again to remake what needs the new one", damage)
	}
	return lab.Store.Path(step.Key, file)
}

// A Record tells how a stage's result was made.
type Record struct {
	stage.Record
	Training *train.Progress // nil unless the stage trained a model
}

// Record returns how a stage's result was made, and computes the stage first if need be.
func (lab *Lab) Record(s Stage) (r Record, _ error) {
	step, err := lab.resolved(s)
	if err == nil {
		r.Record, err = lab.Store.Record(step.Key)
	}
	if _, trains := s.(Model); err != nil || !trains || r.Files[trainingFile] == "" {
		return r, err
	}
	path, err := lab.path(step, trainingFile)
	text, readErr := os.ReadFile(path)
	return r, cmp.Or(err, readErr, json.Unmarshal(text, &r.Training))
}

// once computes a value the first time that a lab is asked for its key.
func once[T any](lab *Lab, key any, compute func() (T, error)) (T, error) {
	get, _ := lab.readings.LoadOrStore(key, sync.OnceValues(compute))
	return get.(func() (T, error))()
}

// news passes lines of text on to a display.
type news report.Display

func (n news) Write(line []byte) (int, error) {
	report.Display(n).Logf("%s", bytes.TrimSpace(line))
	return len(line), nil
}

func (n news) bar(label string, total int) (update func(int), stop func()) {
	bar := report.Display(n).Progress(label, total)
	return func(done int) { bar.Update(done, 0) }, func() { bar.Close("") }
}
