package train

import (
	"math"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"gonum.org/v1/gonum/mat"
)

func TestLearningRatesAreThePapers(t *testing.T) {
	wmt18, wmt20 := Optimizer{"adam", 32000, 0.2, 0.998, 0}, Optimizer{Name: "adafactor", Warmup: 16000, Rate: 1}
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
		x, moments := o.update(transformer.Param{Dims: dims}, in[4], in[3], in[5:], coefficients{in[0], in[1], in[2], in[0].DType()})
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
			backend.Upload(b, []float32{float32(o.LearningRate(i+1, 100))}),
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
	checkClose(t, descend(Optimizer{"adam", 2, 0.2, 0.98, 0}, []int{2, 3}, []float32{1, -2, 3, 0.5, 0, -1}, gradients), want)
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

func TestWeightDecayShrinksOnlyMatrices(t *testing.T) {
	o, x, still := Optimizer{"adam", 1, 0.2, 0.98, 0.5}, []float32{1, -2, 3, 0.5, 0, -1}, [][]float64{make([]float64, 6)}
	checkClose(t, descend(o, []int{2, 3}, x, still), []float64{0.9, -1.8, 2.7, 0.45, 0, -0.9}) // at a learning rate of 0.2
	checkClose(t, descend(o, []int{6}, x, still), []float64{1, -2, 3, 0.5, 0, -1})
}

// The iteration is a polynomial in the singular values, so an SVD gives the same step by another way.
func TestMuonStepsAlongTheOrthogonalisedMomentum(t *testing.T) {
	for _, dims := range [][]int{{2, 3}, {3, 2}} {
		x := []float32{1, -2, 3, 0.5, 4, -1}
		want, momentum := mat.NewDense(dims[0], dims[1], []float64{1, -2, 3, 0.5, 4, -1}), mat.NewDense(dims[0], dims[1], nil)
		o := Optimizer{"muon", 2, 0.2, 0.98, 0}
		for i, values := range gradients {
			var step, u, v mat.Dense
			var svd mat.SVD
			momentum.Scale(0.95, momentum)
			momentum.Add(momentum, mat.NewDense(dims[0], dims[1], values))
			step.Scale(0.95, momentum)
			step.Add(&step, mat.NewDense(dims[0], dims[1], values))
			svd.Factorize(&step, mat.SVDThin)
			svd.UTo(&u)
			svd.VTo(&v)
			singular := svd.Values(nil)
			for j, s := range singular {
				s /= mat.Norm(&step, 2)
				for range 3 {
					s = 3.4445*s - 4.775*s*s*s + 2.0315*math.Pow(s, 5)
				}
				singular[j] = s * o.LearningRate(i+1, 100) * 0.2 * math.Sqrt(3)
			}
			step.Product(&u, mat.NewDiagDense(2, singular), v.T())
			want.Sub(want, &step)
		}
		checkClose(t, descend(o, dims, x, gradients), want.RawMatrix().Data)
	}
}
