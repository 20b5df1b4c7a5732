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
	learnt, err := learn(ctx, b, config, pairs, train.Recipe{BatchTokens: 256, MaxSteps: 200, ValidateEvery: 200})
	// Backends pack other batches, so these hold every pair many times over. After ten steps, rounding errors grow apart.
	stepwise := train.Recipe{BatchTokens: 4096, MaxSteps: 10, ValidateEvery: 1}
	got, stepErr := learn(ctx, b, config, pairs, stepwise)
	want, cpuErr := learn(ctx, cpu, config, pairs, stepwise)
	if err = cmp.Or(err, stepErr, cpuErr); err != nil {
		return "", err
	}
	tolerance := 0.01
	if b.Precision == dtypes.BFloat16 {
		tolerance = 0.05
	}
	for i, point := range want.Progress.Curve {
		if loss := got.Progress.Curve[i].Loss; !(math.Abs(loss-point.Loss) <= tolerance) {
			return "", fmt.Errorf("the loss at step %d is %.4f, but %.4f on the CPU", point.Step, loss, point.Loss)
		}
	}
	for _, on := range []*backend.Backend{b, cpu} {
		searcher, err := search.New(on, learnt.Trained, search.Paper())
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

// learn completes a recipe and trains without dropout, whose masks differ between backends. The curve has the loss of each interval.
func learn(ctx context.Context, b *backend.Backend, c transformer.Config, pairs []train.Pair, recipe train.Recipe) (*train.State, error) {
	recipe.Optimizer = train.Optimizer{Name: "adam", Warmup: 40, Rate: 0.03, Beta2: 0.98}
	recipe.Smoothing, recipe.Accumulate, recipe.MaxLength, recipe.Seed = 0.1, 1, 8, 1
	return train.Run(ctx, b, train.Untrained(c, recipe), train.Job{Recipe: recipe, Dataset: train.InMemory(pairs),
		Dev: func(context.Context, transformer.DeviceWeights) (float64, error) { return 0, nil }})
}
