package experiment

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/adrg/xdg"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/report"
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

	readings *sync.Map // a user's files and the catalogue's entries, each read once
}

// Home is the folder of the store and the corpora: $HEIRLOOM_HOME, or heirloom in the user's data folder.
func Home() string {
	return cmp.Or(os.Getenv("HEIRLOOM_HOME"), filepath.Join(xdg.DataHome, "heirloom"))
}

// NewLab returns a lab on the store in Home. Cancelling ctx stops its work, which resumes at the next run.
func NewLab(ctx context.Context, scale Scale, seed uint64, display report.Display) *Lab {
	return &Lab{
		Scale: scale, Seed: seed, Display: display, ctx: ctx,
		Catalog: catalog.Catalog{Cache: filepath.Join(Home(), "corpora"), Data: os.Getenv("HEIRLOOM_DATA"),
			Log: news(display), Progress: news(display).bar, Pause: 500 * time.Millisecond},
		store:    homeStore(),
		readings: new(sync.Map),
		backend:  sync.OnceValues(func() (*backend.Backend, error) { return OpenBackend(display) }),
		fail:     func(err error) { panic(cellError{err}) },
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

// Backend returns where the lab's graphs run. The first call opens it.
func (lab *Lab) Backend() (*backend.Backend, error) { return lab.backend() }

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

func (n news) bar(label string, total int) (update func(int), stop func()) {
	bar := report.Display(n).Progress(label, total)
	return func(done int) { bar.Update(done, 0) }, func() { bar.Close("") }
}
