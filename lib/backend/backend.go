// Package backend chooses where graphs run, and compiles and runs them there.
//
// Heirloom builds one graph for every backend: GoMLX's Go backend, and XLA on the CPU or on CUDA through go-xla.
package backend

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	_ "github.com/gomlx/compute/gobackend" // registers "go"
	"github.com/gomlx/gomlx/support/exceptions"
)

// A Backend is a GoMLX backend, with what Heirloom needs to know about it. It is safe for concurrent use.
type Backend struct {
	Compute compute.Backend
	// Name is "go", "xla:cpu" or "xla:cuda".
	Name string
	// Precision is the type of the matrix products. Weights and moments are always float32.
	Precision dtypes.DType
	// Megabytes is the memory of a GPU, from which search sizes its batches.
	Megabytes int
	// OnCompile, if set, is told the name of each graph that takes seconds to compile, before it does.
	OnCompile func(name string)

	device compute.DeviceNum
	*process
}

// process is what a backend's devices share.
type process struct {
	programs, clients                     sync.Map
	compilations, executions, compileTime atomic.Int64
}

// Open returns the backend that $GOMLX_BACKEND names: by default XLA on CUDA where there is an NVIDIA GPU, and
// otherwise the Go backend, which is the faster one on a CPU. $HEIRLOOM_PRECISION overrides the precision.
func Open() (*Backend, error) { return OpenAutotuned("") }

// OpenAutotuned is Open for long runs of large models. A GPU's kernels are autotuned, once, with a folder as the cache.
func OpenAutotuned(cache string) (*Backend, error) {
	config := os.Getenv(compute.ConfigEnvVar)
	if config == "" {
		config = defaultConfig()
	}
	b, err := open(config, cache)
	if err != nil {
		return nil, err
	}
	if b.Precision, err = Precision(os.Getenv("HEIRLOOM_PRECISION"), b.Precision); err != nil {
		return nil, fmt.Errorf("HEIRLOOM_PRECISION: %w", err)
	}
	return b, nil
}

// Precision returns the type that a precision names, or the usual one for "".
func Precision(name string, usual dtypes.DType) (dtypes.DType, error) {
	switch name {
	case "":
		return usual, nil
	case "float32":
		return dtypes.Float32, nil
	case "bfloat16":
		return dtypes.BFloat16, nil
	}
	return usual, fmt.Errorf("no precision is called %q: choose float32 or bfloat16, or leave it unset", name)
}

// New returns the backend for a GoMLX configuration, such as "go" or "xla:cuda,preallocate=true".
func New(config string) (*Backend, error) { return open(config, "") }

func open(config, cache string) (*Backend, error) {
	b := &Backend{Precision: dtypes.Float32, process: new(process)}
	var err error
	switch kind, options, _ := strings.Cut(config, ":"); kind {
	case "go":
		b.Name = "go"
		b.Compute, err = openGo(options)
	case "xla":
		b.Compute, b.Name, err = openXLA(options, autotuningFlags(cache))
	default:
		return nil, fmt.Errorf("%s is %q: set it to go, xla:cpu or xla:cuda, or unset it", compute.ConfigEnvVar, config)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the backend %s: %w; %s=go always works", config, err, compute.ConfigEnvVar)
	}
	if b.IsGPU() {
		b.Precision, b.Megabytes = fitAll(cards())
	}
	return b, nil
}

// fitAll returns the precision and the memory that every card has. Bfloat16 came with Ampere.
func fitAll(cards []card) (precision dtypes.DType, megabytes int) {
	precision = dtypes.BFloat16
	for _, c := range cards {
		if megabytes = min(cmp.Or(megabytes, c.megabytes), c.megabytes); c.capability < 8 {
			precision = dtypes.Float32
		}
	}
	return precision, megabytes
}

// Devices counts the GPUs, or is 1.
func (b *Backend) Devices() int { return b.Compute.NumDevices() }

// On returns b with its tensors and work on one of its devices, counted from 0.
func (b *Backend) On(device int) *Backend {
	on := *b
	on.device = compute.DeviceNum(device)
	return &on
}

func openGo(options string) (compute.Backend, error) {
	// Tensors live on Go's heap, which by default grows to twice what is in use. They hold no pointers,
	// so collecting more often costs almost nothing.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(10)
	}
	// GoMLX's probe takes 512 MiB to tune one-row products, which Heirloom hardly makes. Its arena is no faster
	// here than its pools, and never returns the memory that it drops, so a run would grow with every step.
	// Running operations in the order in which they were written finds their inputs still in the cache.
	return compute.NewWithConfig("go:no_probe,activation_arena=false,creation_order," + options)
}

// OnStream returns b with one of several CUDA streams, counted from 0, whose kernels run at the same time. A small model
// fills only a corner of a GPU. Each stream takes an XLA client of its own, and so compiles for itself.
func (b *Backend) OnStream(stream int) (on *Backend, err error) {
	first, isXLA := b.Compute.(interface{ Config() string })
	if stream == 0 || !isXLA || b.CompilesQuickly() {
		return b, nil
	}
	client, _ := b.clients.LoadOrStore(stream, sync.OnceValues(func() (compute.Backend, error) { return compute.NewWithConfig("xla:" + first.Config()) }))
	on = new(*b)
	on.Compute, err = client.(func() (compute.Backend, error))()
	return on, err
}

// IsGPU reports whether graphs run on a GPU.
func (b *Backend) IsGPU() bool { return b.Name == "xla:cuda" }

// CompilesQuickly reports whether a new shape costs milliseconds and an execution microseconds, as on the Go backend.
// On XLA they cost seconds and milliseconds, so there shapes are few, and loops run inside the graph.
func (b *Backend) CompilesQuickly() bool { return b.Name == "go" }

// Compilations counts the graphs compiled so far.
func (b *Backend) Compilations() int { return int(b.compilations.Load()) }

// CompileTime is how long XLA took over them, summed over those that it compiled side by side.
func (b *Backend) CompileTime() time.Duration { return time.Duration(b.compileTime.Load()) }

// Executions counts the times that a graph was run.
func (b *Backend) Executions() int { return int(b.executions.Load()) }

// String describes the backend for logs and records, such as "go (SIMD), float32".
func (b *Backend) String() string { return b.Describe("") }

// Describe is String for work in the given precision, unless that is "".
func (b *Backend) Describe(precision string) string {
	name := b.Name
	if name == "go" && SIMD {
		name += " (SIMD)"
	} else if name == "go" {
		name += " (scalar)"
	}
	return name + ", " + cmp.Or(precision, strings.ToLower(b.Precision.String()))
}

// Warnings lists what makes this backend much slower than the machine allows, each with its remedy.
func (b *Backend) Warnings() []string {
	var warnings []string
	if b.Name == "go" && !SIMD {
		warnings = append(warnings, "this program was built without SIMD and trains many times slower: "+
			"build it with make, or with GOEXPERIMENT=simd in the environment")
	}
	if !XLA && len(cards()) > 0 {
		warnings = append(warnings, "this program was built without a C compiler and cannot use the GPU: "+
			"install gcc or clang, and build it again")
	}
	return warnings
}

// Try turns the panics with which GoMLX reports errors into an error.
func Try(f func()) error { return exceptions.TryCatch[error](f) }
