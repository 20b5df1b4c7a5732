package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// Speeds are in real target tokens a second.
type Speeds struct {
	Backend string  `json:"backend"`
	Train   float64 `json:"train_tokens_per_s"`
	Decode  float64 `json:"decode_tokens_per_s"`
}

// Alone times Heirloom once, in this process.
func Alone(ctx context.Context, model string, display report.Display) (Speeds, error) {
	w, err := NewWorkload(ctx, model, display)
	if err != nil {
		return Speeds{}, err
	}
	b, err := experiment.OpenBackend(display)
	if err != nil {
		return Speeds{}, err
	}
	s := Speeds{Backend: b.String()}
	if s.Train, err = w.timeTraining(ctx, b); err == nil {
		s.Decode, err = w.timeSearch(ctx, b)
	}
	return s, err
}

// A Measurement is what a process of a Race prints.
type Measurement struct {
	Rate    float64 `json:"rate"` // tokens or operations a second
	Backend string  `json:"backend"`
	GPU     bool    `json:"gpu"`
}

// Task is one process of a Race. args are "prepare DIR MODEL", or "train", "decode" or "matmul" and DIR.
func Task(ctx context.Context, args []string, display report.Display) (Measurement, error) {
	task, dir := args[0], args[1]
	if task == "prepare" {
		w, err := NewWorkload(ctx, args[len(args)-1], display)
		if err != nil {
			return Measurement{}, err
		}
		return Measurement{}, w.save(dir)
	}
	w, err := loadWorkload(dir)
	if err != nil {
		return Measurement{}, err
	}
	b, err := backend.Open()
	if err != nil {
		return Measurement{}, err
	}
	m := Measurement{Backend: b.String(), GPU: b.IsGPU()}
	switch task {
	case "train":
		m.Rate, err = w.timeTraining(ctx, b)
	case "decode":
		m.Rate, err = w.timeSearch(ctx, b)
	case "matmul":
		err = backend.Try(func() { m.Rate = timeMatmul(b) })
	default:
		err = fmt.Errorf("no task is called %q", task)
	}
	return m, err
}

// timeTraining times the steps of the real loop, with their packing and uploads. Compiling is left out.
func (w *Workload) timeTraining(ctx context.Context, b *backend.Backend) (rate float64, err error) {
	err = backend.Try(func() {
		stepper := train.NewStepper(b, train.Untrained(w.Config, w.Recipe), w.Recipe)
		defer stepper.Close()
		compiled := map[int]bool{}
		for i, batch := range w.batches(w.Warmup + w.Steps) {
			if shape := batch.Source.Length; !compiled[shape] || i < w.Warmup {
				compiled[shape] = true
				backend.Free(stepper.Step(stepper.Upload(i+1, []train.Batch{batch})))
			}
		}
		var losses []*tensors.Tensor
		start, tokens := time.Now(), 0
		for input := range stepper.Inputs(train.InMemory(w.Pairs), 0) {
			losses, tokens = append(losses, stepper.Step(input)), tokens+input.Tokens
			if len(losses) == w.Steps || ctx.Err() != nil {
				break
			}
		}
		backend.Download[float32](b, losses[len(losses)-1])
		rate = float64(tokens) / time.Since(start).Seconds()
	})
	return rate, cmp.Or(err, ctx.Err())
}

// timeSearch times the second of two passes over the sources, as the first compiles.
func (w *Workload) timeSearch(ctx context.Context, b *backend.Backend) (float64, error) {
	searcher, err := search.New(b, transformer.Trained{Config: w.Config, Weights: w.Config.Init(1)}, w.Search)
	if err != nil {
		return 0, err
	}
	defer searcher.Close()
	if _, err := searcher.Search(ctx, w.Sources); err != nil {
		return 0, err
	}
	start, tokens := time.Now(), 0
	found, err := searcher.Search(ctx, w.Sources)
	for _, h := range found {
		tokens += len(h.IDs)
	}
	return float64(tokens) / time.Since(start).Seconds(), err
}

// timeMatmul returns the best rate of operations in a large matrix product, at the precision of training.
func timeMatmul(b *backend.Backend) float64 {
	n := 1024
	if b.IsGPU() {
		n = 8192
	}
	convert := b.Program("convert", func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{graph.ConvertDType(graph.Sin(graph.Add(in[0], graph.IotaLike(in[0], 1))), b.Precision)}
	})
	multiply := b.Program("multiply", func(in []*graph.Node) []*graph.Node { return []*graph.Node{graph.MatMul(in[0], in[0])} })
	x := convert.Run(nil, backend.Upload(b, make([]float32, n*n), n, n))
	seconds := make([]float64, 50)
	for i := range seconds {
		start := time.Now()
		backend.Free(multiply.Run(x)...)
		seconds[i] = time.Since(start).Seconds()
	}
	return 2 * float64(n) * float64(n) * float64(n) / slices.Min(seconds)
}
