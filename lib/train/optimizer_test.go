package train

import (
	"math"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

func TestLearningRatesAreThePapers(t *testing.T) {
	wmt18, wmt20 := Optimizer{"adam", 32000, 0.2, 0.998}, Optimizer{Name: "adafactor", Warmup: 16000, Rate: 1}
	for _, c := range []struct {
		Optimizer
		step int
		want float64
	}{
		{wmt18, 16_000, 3.49386e-4 / 2}, {wmt18, 32_000, 3.49386e-4}, {wmt18, 800_000, 6.9877e-5}, {wmt18, 1_000_000, 6.25e-5},
		{wmt20, 1, 0.00790569}, {wmt20, 16_001, 0.00790569}, {wmt20, 100_001, 0.0031623}, {wmt20, 1_000_001, 0.001},
	} {
		if got := c.LearningRate(c.step, 1024); math.Abs(got/c.want-1) > 1e-4 {
			t.Errorf("%s at step %d: got %g, want %g", c.Name, c.step, got, c.want)
		}
	}
}

// descend applies o to x once for each gradient, in a model 100 wide.
func descend(o Optimizer, dims []int, x []float32, gradients [][]float64) []float32 {
	b := must(backend.Open())
	p := b.Program("update", func(in []*graph.Node) []*graph.Node {
		x, moments := algorithms[o.Name].update(transformer.Param{}, in[3], in[2], in[4:], in[0], in[1])
		return append([]*graph.Node{x}, moments...)
	})
	defer p.Close()
	state := []*tensors.Tensor{backend.Upload(b, x, dims...)}
	for _, m := range algorithms[o.Name].moments(transformer.Param{Dims: dims}) {
		state = append(state, backend.Upload(b, make([]float32, m.Size()), m.Dims...))
	}
	for i, gradient := range gradients {
		rate, decay := algorithms[o.Name].coefficients(o, i+1, o.LearningRate(i+1, 100))
		g := make([]float32, len(x))
		for j := range g {
			g[j] = float32(gradient[j])
		}
		state = p.Run([]*tensors.Tensor{
			backend.Upload(b, []float32{float32(rate)}), backend.Upload(b, []float32{float32(decay)}), backend.Upload(b, g, dims...),
		}, state...)
	}
	return backend.Download[float32](b, state[0])
}

// The third is large enough for Adafactor to clip it. The last column is always zero.
var gradients = [][]float64{{0.5, -0.1, 0, 0.02, 0.3, 0}, {-0.2, -0.4, 0, 0.01, 0.1, 0}, {9, 2, 0, -7, 0.5, 0}, {0.1, 0, 0, 0, -0.3, 0}}

func checkClose(t *testing.T, got []float32, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g float32, w float64) bool { return math.Abs(float64(g)-w) <= 2e-5*math.Abs(w) }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAdamFollowsItsFormula(t *testing.T) {
	want := []float64{1, -2, 3, 0.5, 0, -1}
	for j := range want {
		var m, v float64
		for i, g := range gradients {
			step := float64(i + 1)
			m, v = 0.9*m+0.1*g[j], 0.98*v+0.02*g[j]*g[j]
			rate := 0.2 * min(step/math.Pow(2, 1.5), 1/math.Sqrt(step))
			want[j] -= rate * math.Sqrt(1-math.Pow(0.98, step)) / (1 - math.Pow(0.9, step)) * m / (math.Sqrt(v) + 1e-9)
		}
	}
	checkClose(t, descend(Optimizer{"adam", 2, 0.2, 0.98}, []int{2, 3}, []float32{1, -2, 3, 0.5, 0, -1}, gradients), want)
}

func TestAdafactorFollowsItsFormula(t *testing.T) {
	size := func(x []float64) (rms float64) {
		for _, v := range x {
			rms = math.Hypot(rms, v/math.Sqrt(float64(len(x))))
		}
		return rms
	}
	for _, c := range []struct {
		dims []int
		x    []float32
	}{{[]int{2, 3}, []float32{1, -2, 3, 0.5, 0, -1}}, {[]int{6}, make([]float32, 6)}} {
		want, u := make([]float64, 6), make([]float64, 6)
		for j, x := range c.x {
			want[j] = float64(x)
		}
		var rows [2]float64
		var columns [3]float64
		var v [6]float64
		for i, g := range gradients {
			b := 1 - math.Pow(float64(i+1), -0.8)
			rows, columns = [2]float64{b * rows[0], b * rows[1]}, [3]float64{b * columns[0], b * columns[1], b * columns[2]}
			for j := range g {
				s := (1 - b) * (g[j]*g[j] + 1e-30)
				rows[j/3], columns[j%3], v[j] = rows[j/3]+s/3, columns[j%3]+s/2, b*v[j]+s
			}
			for j := range g {
				if u[j] = g[j] / math.Sqrt(v[j]); len(c.dims) == 2 {
					u[j] = g[j] / math.Sqrt(rows[j/3]/((rows[0]+rows[1])/2)*columns[j%3])
				}
			}
			step := 0.1 / math.Sqrt(max(float64(i), 2)) * max(size(want), 1e-3) / max(1, size(u))
			for j := range want {
				want[j] -= step * u[j]
			}
		}
		checkClose(t, descend(Optimizer{Name: "adafactor", Warmup: 2, Rate: 0.1}, c.dims, c.x, gradients), want)
	}
}
