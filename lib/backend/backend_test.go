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

// CI gives XLA's CPU backend two devices.
func TestDevicesShareAGraphAndStreamsDoNot(t *testing.T) {
	b, err := Open()
	if err != nil || b.CompilesQuickly() {
		t.Skip("set GOMLX_BACKEND=xla:cpu", err)
	}
	var announced []string
	b.OnCompile = func(name string) { announced = append(announced, name) }
	stream, err := b.OnStream(1)
	if err != nil {
		t.Fatal(err)
	}
	for _, on := range []*Backend{b, b, b.On(b.Devices() - 1), stream} {
		negate := on.Shared("negate", "key", func(in []*graph.Node) []*graph.Node { return []*graph.Node{graph.Neg(in[0])} })
		out := negate.Run(nil, Upload(on, []float32{2}))[0]
		if negate.Close(); Download[float32](on, out)[0] != -2 || !out.IsOnDevice(on.device) {
			t.Errorf("device %d gave %v", on.device, out)
		}
	}
	if !slices.Equal(announced, []string{"negate", "negate"}) || b.Compilations() != 2 || b.Executions() != 4 {
		t.Errorf("announced %v, of %d compilations and %d executions", announced, b.Compilations(), b.Executions())
	}
}

func TestOnlyFlagsThatThePluginKnowsAreAdded(t *testing.T) {
	plugin := filepath.Join(t.TempDir(), "plugin.so")
	if err := os.WriteFile(plugin, []byte("\x00known\x00mine\x00\x07retired\x12\x00longer_name\x00"), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("XLA_FLAGS", "--mine=1")
	addFlags(plugin, "known=0", "mine=2", "retired=1", "longer=1")
	addFlags(plugin+".missing", "longer_name=1")
	if got := os.Getenv("XLA_FLAGS"); got != "--mine=1 --known=0" {
		t.Errorf("got %q", got)
	}
}

func TestOneOldOrSmallCardSetsThePrecisionAndMemory(t *testing.T) {
	h100, v100 := card{capability: 9, megabytes: 80_000}, card{capability: 7, megabytes: 16_000}
	if precision, megabytes := fitAll([]card{h100}); precision != dtypes.BFloat16 || megabytes != 80_000 {
		t.Errorf("an H100 gets %s and %d MB", precision, megabytes)
	}
	if precision, megabytes := fitAll([]card{v100, h100}); precision != dtypes.Float32 || megabytes != 16_000 {
		t.Errorf("with a V100 it gets %s and %d MB", precision, megabytes)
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
