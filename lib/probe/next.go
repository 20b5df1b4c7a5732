package probe

import (
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// A Next gives the log-probability of each token after the start of a translation: [V].
type Next func(prefix []int32) []float64

// NextOf returns a model's Next for one source, which hands any error to fail. It runs the whole model at each call,
// with no cache. Like package search, it rules out padding, and EOS as the first token.
func NextOf(model transformer.Trained, source transformer.Sentence, fail func(error)) Next {
	b, err := goBackend()
	if err != nil {
		fail(err)
	}
	weights := model.Weights.Upload(b, model.Config.Params())
	program := b.Program("next", func(in []*Node) []*Node {
		logits := transformer.New(model.Config, in).WithParts(model.Parts).Logits(in[len(in)-2], in[len(in)-1])
		return []*Node{ConvertDType(LogSoftmax(logits), dtypes.Float64)}
	})
	return func(prefix []int32) (logP []float64) {
		target := Alone(append(slices.Clip(prefix), wordpiece.EOS)) // the last token is never read
		target.Length = (target.Length + 7) / 8 * 8                 // so that few shapes are compiled
		if err := backend.Try(func() {
			all := backend.Download[float64](b, program.Run(weights, Alone(source).Upload(b), target.Upload(b))[0])
			logP = all[len(prefix)*model.Config.Vocab:][:model.Config.Vocab]
		}); err != nil {
			fail(err)
		}
		if logP[wordpiece.Pad] = math.Inf(-1); len(prefix) == 0 {
			logP[wordpiece.EOS] = math.Inf(-1)
		}
		return logP
	}
}
