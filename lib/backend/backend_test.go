package backend

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

func TestProgramCompilesOncePerShape(t *testing.T) {
	b, err := Open()
	if err != nil {
		t.Fatal(err)
	}
	add := b.Program("add", func(in []*graph.Node) []*graph.Node { return []*graph.Node{graph.Add(in[0], in[1])} })
	defer add.Close()
	one, sum := Upload(b, []float32{1}), Upload(b, []float32{0, 10}, 2)
	for range 3 {
		sum = add.Run([]*tensors.Tensor{one}, sum)[0]
	}
	if got := Download[float32](b, sum); !slices.Equal(got, []float32{3, 13}) || b.Compilations() != 1 {
		t.Errorf("got %v after %d compilations, want [3 13] after 1", got, b.Compilations())
	}
	if err := Try(func() { add.Run(nil, Upload(b, make([]float32, 3), 3), sum) }); err == nil {
		t.Error("unlike shapes were added")
	}
}

func TestBadSettingsNameTheRemedy(t *testing.T) {
	for _, c := range []struct{ variable, value, want string }{
		{"GOMLX_BACKEND", "torch", "set it to go, xla:cpu or xla:cuda"},
		{"GOMLX_BACKEND", "go:fast", "GOMLX_BACKEND=go always works"},
		{"HEIRLOOM_PRECISION", "half", "float32 or bfloat16"},
	} {
		t.Run(c.value, func(t *testing.T) {
			t.Setenv(c.variable, c.value)
			if _, err := Open(); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error with %q", err, c.want)
			}
		})
	}
}

func TestPrecisionCanBeSet(t *testing.T) {
	t.Setenv("HEIRLOOM_PRECISION", "bfloat16")
	if b, err := Open(); err != nil || b.Precision != dtypes.BFloat16 || !strings.HasSuffix(b.String(), "bfloat16") {
		t.Errorf("got %v, %v", b, err)
	}
}

func TestOnlyAScalarBuildIsWarnedAbout(t *testing.T) {
	t.Setenv("PATH", "")
	b, err := New("go")
	if err != nil {
		t.Fatal(err)
	}
	if warned := strings.Contains(strings.Join(b.Warnings(), ""), "GOEXPERIMENT=simd"); warned == SIMD {
		t.Errorf("SIMD is %v, and the warnings are %q", SIMD, b.Warnings())
	}
}

// fake puts a program that prints output alone on the PATH.
func fake(t *testing.T, name, output string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\necho '"+output+"'\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
}

func TestCUDAIsChosenWhereThereIsAGPU(t *testing.T) {
	onGPU := map[bool]string{true: "xla:cuda", false: "go"}[XLA]
	for _, c := range []struct{ listing, visible, want string }{
		{"GPU 0: NVIDIA H100 (UUID: GPU-0)", "0", onGPU},
		{"GPU 0: NVIDIA H100 (UUID: GPU-0)", "", "go"},
		{"No devices were found", "0", "go"},
	} {
		fake(t, "nvidia-smi", c.listing)
		t.Setenv("CUDA_VISIBLE_DEVICES", c.visible)
		if got := defaultConfig(); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestJAXPluginIsFound(t *testing.T) {
	site := t.TempDir()
	fake(t, "python3", "/nowhere\n"+site)
	t.Setenv("XLA_FLAGS", "--other")
	t.Setenv("GOPJRT_CUDA_CHECKS", "")
	if got := useJAXPlugin(); got != "" {
		t.Errorf("found %s without JAX", got)
	}
	plugin, cuda := filepath.Join(site, "jax_plugins", "xla_cuda13", "xla_cuda_plugin.so"), filepath.Join(site, "nvidia", "cu13")
	for _, path := range []string{plugin, filepath.Join(cuda, "nvvm")} {
		if err := os.MkdirAll(path, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if got := useJAXPlugin(); got != plugin || os.Getenv("XLA_FLAGS") != "--other --xla_gpu_cuda_data_dir="+cuda {
		t.Errorf("got %s with XLA_FLAGS=%s", got, os.Getenv("XLA_FLAGS"))
	}
}
