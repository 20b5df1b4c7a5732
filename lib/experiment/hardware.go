package experiment

import (
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// hardware is a lab's backend, with what its plans have shown about the work to come.
type hardware struct {
	open     func() (*backend.Backend, error) // at first use: loading a result needs none
	autotune atomic.Bool                      // a large model is to be trained
	streams  atomic.Bool                      // so many small ones are that each stage gets a CUDA stream
}

func newHardware(display report.Display) *hardware {
	h := new(hardware)
	h.open = sync.OnceValues(func() (*backend.Backend, error) { return openBackend(display, h.autotune.Load()) })
	return h
}

// OpenBackend opens the default backend, and says which it is and what is wrong with it.
func OpenBackend(display report.Display) (*backend.Backend, error) {
	return openBackend(display, false)
}

// AutotuningCache is where XLA keeps which kernels are the fastest on a kind of GPU.
func AutotuningCache() string { return filepath.Join(Home(), "autotuning") }

func openBackend(display report.Display, autotune bool) (*backend.Backend, error) {
	b, err := backend.OpenAutotuned(map[bool]string{true: AutotuningCache()}[autotune])
	if err != nil {
		return nil, err
	}
	b.OnCompile = func(name string) { display.Logf("Compiling the graph for %s", name) }
	display.Logf("Backend: %s", b)
	for _, warning := range b.Warnings() {
		_, _ = fmt.Fprintln(display.Log, "Warning:", warning) // not news, which a notebook would wipe
	}
	return b, nil
}

// Backend returns where the lab's graphs run. The first call opens it.
func (lab *Lab) Backend() (*backend.Backend, error) { return lab.backend() }

func (lab *Lab) backend() (*backend.Backend, error) {
	b, err := lab.hardware.open()
	if err != nil {
		return nil, err
	}
	place := stage.PlaceOf(lab.ctx)
	if lab.hardware.streams.Load() {
		return b.On(place.GPU).OnStream(place.Share)
	}
	return b.On(place.GPU), nil
}

// machineFor says how many of some steps run at a time. A large model has a GPU to itself, or else all the CPU.
func (lab *Lab) machineFor(steps stage.Plan) stage.Machine {
	const onCPU, manyModels = 4, 12
	models, large, idle := map[string]bool{}, false, true
	for _, step := range steps.Missing() {
		if large, idle = large || step.WholeGPU, idle && !step.GPU; step.GPU && step.Kind == kindOf(Model{}) {
			models[step.Key] = true
		}
	}
	if idle {
		return stage.Machine{Slots: 1}
	}
	b, err := lab.hardware.open()
	if err != nil { // which the first stage that needs it reports
		return stage.Machine{Slots: 1}
	}
	slots := onCPU
	if b.IsGPU() {
		slots = stage.SharesOfGPU
		lab.hardware.streams.CompareAndSwap(false, len(models) >= manyModels && !large) // then they repay compiling on each stream
	}
	return stage.Machine{Slots: max(b.Devices(), min(runtime.GOMAXPROCS(0), slots*b.Devices())), GPUs: b.Devices()}
}
