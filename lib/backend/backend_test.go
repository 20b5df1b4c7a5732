package backend

import (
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
