// Package chimera is the WMT18 paper's other system (§3): a phrase-based decoder, like Moses, that combines a table
// from authentic pairs with tables made from other systems' translations of the very text to be translated.
//
// In the order of the work:
//
//	selection.go                       which pairs to learn from
//	align.go, links.go                 which words translate which
//	phrases.go                         the tables
//	lm.go, kneserney.go                what reads well in the target language
//	options.go, decoder.go, nbest.go   the search
//	mert.go, linesearch.go             whom to trust, and how much
package chimera

import (
	"context"
	"runtime"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"golang.org/x/sync/errgroup"
)

const (
	lmOrder = 4
	// MaxWords is the most tokens on a side of a pair that is learnt from. Alignment costs their square.
	MaxWords = 100
)

// A System translates the lines that it was built for.
type System struct {
	Tables  []Table // the authentic pairs', then each member's
	LM      *LM
	Weights Weights
	Limits  Limits
}

// DefaultLimits are those of Moses, with half its stack.
func DefaultLimits() Limits { return Limits{Stack: 100, Jump: 6, Options: 20} }

// Build makes an untuned system for translating inputs, and returns it with the authentic pairs' alignment.
// Each member is another system's translation of inputs, line by line. Their references are not asked for,
// so none can reach a table.
func Build(authentic corpus.Corpus, mono, inputs []string, members ...[]string) (*System, []Aligned) {
	texts := []corpus.Corpus{authentic}
	for _, outputs := range members {
		texts = append(texts, corpus.Zip(inputs, outputs))
	}
	// A member's few pairs could not be aligned on their own.
	var sources, targets [][]string
	starts := []int{0}
	for _, text := range texts {
		for _, p := range text {
			if s, t := Tokenise(p.Source), Tokenise(p.Target); min(len(s), len(t)) > 0 && max(len(s), len(t)) <= MaxWords {
				sources, targets = append(sources, s), append(targets, t)
			}
		}
		starts = append(starts, len(sources))
	}
	aligned, wanted := Align(sources, targets), tokeniseAll(inputs)
	s := &System{Weights: FirstWeights(len(texts)), Limits: DefaultLimits()}
	for i := range texts {
		s.Tables = append(s.Tables, Extract(aligned[starts[i]:starts[i+1]], wanted))
	}
	s.LM = TrainLM(lmOrder, slices.Concat(targets[:starts[1]], tokeniseAll(mono)))
	return s, aligned[:starts[1]]
}

// Translate returns the n best translations of each line. It uses all cores.
func (s *System) Translate(ctx context.Context, lines []string, n int) ([][]Candidate, error) {
	return inParallel(ctx, lines, func(line string) []Candidate { return s.NBest(line, n) })
}

func inParallel[In, Out any](ctx context.Context, items []In, work func(In) Out) ([]Out, error) {
	results := make([]Out, len(items))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for some, start := max(1, len(items)/256), 0; start < len(items); start += some {
		workers.Go(func() error {
			for i := start; i < min(start+some, len(items)) && ctx.Err() == nil; i++ {
				results[i] = work(items[i])
			}
			return ctx.Err()
		})
	}
	return results, workers.Wait()
}
