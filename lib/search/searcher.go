package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// A batch holds at most this many hypotheses, and this many source tokens.
const batchHypotheses, batchTokens = 256, 4096

// A Searcher translates with one model. It is not safe for concurrent use.
type Searcher struct {
	// Progress, if set, is told after each batch how many sentences and tokens the current call has finished.
	Progress func(sentences, tokens int)

	options Options
	vocab   *wordpiece.Vocab
	decoder *decoder
}

// New uploads the model. Close frees it.
func New(b *backend.Backend, model transformer.Trained, o Options) (*Searcher, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	s := &Searcher{options: o, vocab: model.Vocab, decoder: newDecoder(b, model, o)}
	return s, s.SetWeights(model.Weights)
}

// SetWeights swaps in other weights of the same model, and keeps the compiled graphs.
func (s *Searcher) SetWeights(w transformer.Weights) error {
	return backend.Try(func() { s.decoder.setWeights(w) })
}

// Close frees the device's memory.
func (s *Searcher) Close() { s.decoder.close() }

// Search returns the best translation of each source.
func (s *Searcher) Search(ctx context.Context, sources []transformer.Sentence) ([]Hypothesis, error) {
	// Sentences of like length go together: they need little padding, and finish at about the same step.
	order := make([]int, len(sources))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(len(sources[j]), len(sources[i])) })

	results, tokens := make([]Hypothesis, len(sources)), 0
	for done := 0; done < len(order); {
		length := s.decoder.padLength(len(sources[order[done]]))
		size := max(1, min(batchHypotheses/s.options.Beam, batchTokens/length))
		batch := order[done:min(done+size, len(order))]

		rows, beams := transformer.Rows{Length: length}, make([]*beam, len(batch))
		rows.Sentences = make([][]transformer.Sentence, s.decoder.padRows(len(batch), size))
		for row, i := range batch {
			rows.Sentences[row], beams[row] = sources[i:i+1], newBeam(s.options, len(sources[i]))
			beams[row].random = s.options.randomFor(sources[i])
		}
		if err := cmp.Or(backend.Try(func() { s.searchBatch(ctx, rows, beams) }), ctx.Err()); err != nil {
			return nil, err
		}
		for row, i := range batch {
			results[i] = beams[row].result()
			tokens += len(results[i].IDs)
		}
		if done += len(batch); s.Progress != nil {
			s.Progress(done, tokens)
		}
	}
	return results, nil
}

// searchBatch advances the beams, one for each row of sources, until all are done.
func (s *Searcher) searchBatch(ctx context.Context, sources transformer.Rows, beams []*beam) {
	d := s.decoder
	cache := d.start(sources)
	defer cache.free()
	beams = slices.Clone(beams)
	for step := 0; ctx.Err() == nil; step++ {
		var unfinished []int32
		for row, b := range beams {
			if !b.done {
				unfinished = append(unfinished, int32(row))
			}
		}
		if len(unfinished) == 0 {
			return
		}
		// Finished sentences leave the batch, and the cache grows only when it must.
		if rows := d.padRows(len(unfinished), cache.rows); rows < cache.rows || step == cache.steps {
			d.resize(cache, unfinished, rows, step)
			beams = slices.DeleteFunc(beams, func(b *beam) bool { return b.done })
		}
		for row, candidates := range d.step(cache, beams, step) {
			if !beams[row].done {
				beams[row].advance(candidates)
			}
		}
	}
}
