package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Measurement is the outcome of one timed run.
type Measurement struct {
	Rate      float64 `json:"rate"`      // real target tokens, or operations, a second
	Compiling float64 `json:"compile_s"` // which Rate leaves out
	Backend   string  `json:"backend"`
	Note      string  `json:"note"`

	peakMB, bleu float64
}

// A timer does some work that has been warmed up.
type timer func() (Measurement, error)

// Alone times Heirloom's training, and its search with the papers' beam, once and in this process.
func Alone(ctx context.Context, model string, display report.Display) (training, decoding Measurement, err error) {
	lab, err := newLab(ctx, model, display)
	if err != nil {
		return training, decoding, err
	}
	b, err := openBackend(model, "train")
	if err != nil {
		return training, decoding, err
	}
	for _, warning := range b.Warnings() {
		display.Logf("Warning: %s", warning)
	}
	w, err := newWorkload(lab, model, b.IsGPU())
	once := func(task string, m *Measurement) error {
		return w.warmUp(ctx, b, task, search.Paper().Beam, func(t timer) (err error) { *m, err = t(); return err })
	}
	if err == nil {
		err = once("train", &training)
	}
	if err == nil {
		err = once("decode", &decoding)
	}
	return training, decoding, err
}

// openBackend autotunes to train the big model, as a run at the papers' scale does.
func openBackend(model, task string) (*backend.Backend, error) {
	if model == "big" && task == "train" {
		return backend.OpenAutotuned(experiment.AutotuningCache())
	}
	return backend.Open()
}

// warmUp prepares the task "train", "decode" or "matmul", and gives use a timer of it.
func (w *Workload) warmUp(ctx context.Context, b *backend.Backend, task string, beam int, use func(timer) error) error {
	before := b.CompileTime()
	described := func(t timer) error {
		compiling := b.CompileTime() - before
		return use(func() (Measurement, error) {
			m, err := t()
			m.Backend, m.Compiling = b.String(), compiling.Seconds()
			return m, err
		})
	}
	switch task {
	case "train":
		return w.training(ctx, b, described)
	case "decode":
		return w.decoding(ctx, b, beam, described)
	case "matmul":
		return multiplying(b, described)
	}
	return fmt.Errorf("no task is called %q", task)
}

// decoding warms up with one pass over the sources, and gives use a timer of another.
func (w *Workload) decoding(ctx context.Context, b *backend.Backend, beam int, use func(timer) error) error {
	searcher, err := search.New(b, transformer.Trained{Config: w.Config, Weights: w.Config.Init(1)}, toSourceLength(beam))
	if err != nil {
		return err
	}
	defer searcher.Close()
	pass := func() (Measurement, error) {
		start, tokens := time.Now(), 0
		found, err := searcher.Search(ctx, w.Sources)
		for _, h := range found {
			tokens += len(h.IDs)
		}
		return Measurement{Rate: float64(tokens) / time.Since(start).Seconds(), Note: fmt.Sprintf("%d sentences, %d tokens", len(found), tokens)}, err
	}
	if _, err := pass(); err != nil {
		return err
	}
	return use(pass)
}

// multiplying gives use a timer of a large matrix product at the precision of training: the best of many.
func multiplying(b *backend.Backend, use func(timer) error) (err error) {
	n := 1024
	if b.IsGPU() {
		n = 8192
	}
	convert := b.Program("convert", func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{graph.ConvertDType(graph.Sin(graph.Add(in[0], graph.IotaLike(in[0], 1))), b.Precision)}
	})
	multiply := b.Program("multiply", func(in []*graph.Node) []*graph.Node { return []*graph.Node{graph.MatMul(in[0], in[0])} })
	failure := backend.Try(func() {
		x := convert.Run(nil, backend.Upload(b, make([]float32, n*n), n, n))
		backend.Free(multiply.Run(x)...)
		err = use(func() (Measurement, error) {
			seconds := make([]float64, 50)
			for i := range seconds {
				start := time.Now()
				backend.Free(multiply.Run(x)...)
				seconds[i] = time.Since(start).Seconds()
			}
			return Measurement{Rate: 2 * float64(n) * float64(n) * float64(n) / slices.Min(seconds)}, nil
		})
	})
	return cmp.Or(failure, err)
}
