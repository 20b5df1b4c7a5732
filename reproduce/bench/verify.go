package bench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// Verify checks that b computes the right thing, and says what it found. A tiny model must learn to reverse
// sentences on it, with losses and translations that agree with the Go backend's on the CPU.
func Verify(ctx context.Context, b *backend.Backend) (string, error) {
	config := transformer.Config{Vocab: 24, Layers: 1, Width: 32, FeedForward: 64, Heads: 2}
	r := rand.New(rand.NewPCG(1, 1))
	pairs, sources := make([]train.Pair, 32), make([]transformer.Sentence, 32)
	for i := range pairs {
		ids := make([]int32, 3+r.IntN(4))
		for j := range ids {
			ids[j] = 2 + r.Int32N(22)
		}
		sources[i] = append(slices.Clone(ids), wordpiece.EOS)
		slices.Reverse(ids)
		pairs[i] = train.Pair{Source: sources[i], Target: append(ids, wordpiece.EOS)}
	}
	cpu, err := backend.New("go")
	if err != nil {
		return "", err
	}
	losses, weights, err := learn(b, config, pairs, 200)
	want, _, cpuErr := learn(cpu, config, pairs, 10) // later, rounding errors have grown apart
	if err = cmp.Or(err, cpuErr); err != nil {
		return "", err
	}
	tolerance := 0.01 // of TF32, which a GPU uses for float32
	if b.Precision == dtypes.BFloat16 {
		tolerance = 0.05
	}
	for step := range want {
		if !(math.Abs(losses[step]-want[step]) <= tolerance) {
			return "", fmt.Errorf("the loss at step %d is %.4f, but %.4f on the CPU", step+1, losses[step], want[step])
		}
	}
	for _, on := range []*backend.Backend{b, cpu} {
		searcher, err := search.New(on, transformer.Trained{Config: config, Weights: weights}, search.Paper())
		if err != nil {
			return "", err
		}
		found, err := searcher.Search(ctx, sources)
		searcher.Close()
		if err != nil {
			return "", err
		}
		for i, h := range found {
			if !slices.Equal(h.IDs, pairs[i].Target) {
				return "", fmt.Errorf("a model trained on it, decoded on %s, gives %v for %v", on.Name, h.IDs, sources[i])
			}
		}
	}
	return "a test model learns on it, and its losses and translations agree with the Go backend's", nil
}

// learn trains without dropout, whose random bits differ between backends.
func learn(b *backend.Backend, c transformer.Config, pairs []train.Pair, steps int) (losses []float64, w transformer.Weights, err error) {
	recipe := train.Recipe{Optimizer: train.Optimizer{Name: "adam", Warmup: 40, Rate: 0.03, Beta2: 0.98},
		Smoothing: 0.1, BatchTokens: 256, Accumulate: 1, Seed: 1}
	err = backend.Try(func() {
		stepper := train.NewStepper(b, train.Untrained(c, recipe), recipe)
		defer stepper.Close()
		for input := range stepper.Inputs(train.InMemory(pairs), 0) {
			if losses = append(losses, float64(backend.Download[float32](b, stepper.Step(input))[0])); len(losses) == steps {
				break
			}
		}
		w = stepper.Weights()
	})
	return losses, w, err
}
