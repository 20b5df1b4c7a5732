package search

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// A Searcher translates with one model, or an ensemble. It is not safe for concurrent use.
type Searcher struct {
	// Progress, if set, is told after each batch how many sentences and tokens the current call has finished.
	Progress func(sentences, tokens int)

	options  Options
	vocab    *wordpiece.Vocab
	backend  *backend.Backend
	runner   runner
	uploaded transformer.DeviceWeights
}

// A runner searches for many sentences at a time. Its methods panic with an error if the backend fails.
type runner interface {
	// setWeights borrows them.
	setWeights(transformer.DeviceWeights)
	// search finishes the jobs, which come the longest first, and hands them to done in groups.
	search(ctx context.Context, o Options, jobs []*job, done func([]*job))
	close()
}

// A job is one sentence to translate.
type job struct {
	source transformer.Sentence
	found  []Hypothesis
}

// rowsOf gives each job a row of its own.
func rowsOf(jobs []*job, rows, length int) transformer.Rows {
	sentences := make([][]transformer.Sentence, rows)
	for i, j := range jobs {
		sentences[i] = []transformer.Sentence{j.source}
	}
	return transformer.Rows{Sentences: sentences, Length: length}
}

// New uploads the model. Close frees it.
func New(b *backend.Backend, model transformer.Trained, o Options) (*Searcher, error) {
	return NewEnsemble(b, []transformer.Trained{model}, o)
}

// NewEnsemble is New for several models with one vocabulary, whose probabilities are averaged.
func NewEnsemble(b *backend.Backend, trained []transformer.Trained, o Options) (*Searcher, error) {
	if len(trained) == 0 || slices.ContainsFunc(trained, func(m transformer.Trained) bool { return m.Config.Vocab != trained[0].Config.Vocab }) {
		return nil, errors.New("an ensemble needs models with one vocabulary")
	}
	if err := o.Check(); err != nil {
		return nil, err
	}
	s, e := &Searcher{options: o, vocab: trained[0].Vocab, backend: b}, ensemble{precision: b.Precision}
	return s, backend.Try(func() {
		for _, m := range trained {
			e.members, s.uploaded = append(e.members, member{m.Config, m.Parts}), append(s.uploaded, m.Weights.Upload(b, m.Config.Params())...)
		}
		if b.CompilesQuickly() {
			s.runner = &stepwise{ensemble: ensemble{e.members, dtypes.Float32}, backend: b}
		} else {
			s.runner = newLooped(b, e, o)
		}
		s.runner.setWeights(s.uploaded)
	})
}

// SetWeights swaps in other weights of the same model, which the caller frees after its last search with them.
func (s *Searcher) SetWeights(w transformer.DeviceWeights) error {
	backend.Free(s.uploaded...)
	return backend.Try(func() { s.runner.setWeights(w) })
}

// Close frees the device's memory.
func (s *Searcher) Close() {
	s.runner.close()
	backend.Free(s.uploaded...)
}

// GroupSize is about how many sentences a call needs to keep the device busy.
func (s *Searcher) GroupSize() int {
	if s.backend.IsGPU() {
		return 32 << 10
	}
	return 1 << 10
}

// Search returns the best translation of each source.
func (s *Searcher) Search(ctx context.Context, sources []transformer.Sentence) (best []Hypothesis, _ error) {
	lists, err := s.SearchNBest(ctx, sources)
	for _, list := range lists {
		best = append(best, list[0])
	}
	return best, err
}

// SearchNBest returns up to Options.NBest translations of each source, the best first.
func (s *Searcher) SearchNBest(ctx context.Context, sources []transformer.Sentence) ([][]Hypothesis, error) {
	jobs := make([]*job, len(sources))
	for i, source := range sources {
		jobs[i] = &job{source: source}
	}
	// Sentences of like length go together: they need little padding, and finish at about the same step.
	sorted := slices.SortedStableFunc(slices.Values(jobs), func(a, b *job) int { return cmp.Compare(len(b.source), len(a.source)) })
	sentences, tokens := 0, 0
	err := backend.Try(func() {
		s.runner.search(ctx, s.options, sorted, func(done []*job) {
			for _, j := range done {
				if len(j.found) == 0 {
					panic(errors.New("the model gives no token a probability: its weights are too large to compute with"))
				}
				sentences, tokens = sentences+1, tokens+len(j.found[0].IDs)
			}
			if s.Progress != nil {
				s.Progress(sentences, tokens)
			}
		})
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	lists := make([][]Hypothesis, len(jobs))
	for i, j := range jobs {
		lists[i] = j.found
	}
	return lists, nil
}
