package experiment

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// In a model's folder, besides train.ModelFile.
const checkpointFile, trainingFile = "checkpoint.npz", "training.json"

// validationSearch is how the dev set is translated during training: greedily, since it is done so often.
func validationSearch(lab *Lab) search.Options {
	o := lab.Scale.Search
	o.Beam = 1
	return o
}

// Compute trains m from its checkpoint, or else from its Start.
func (m Model) Compute(lab *Lab, dir string, r *stage.Record) error {
	recipe, _ := lab.Recipe(m) // Settings has reported any error
	checkpoint := filepath.Join(dir, checkpointFile)
	state, err := train.LoadWith(checkpoint, recipe.Parts)
	if errors.Is(err, train.ErrDamaged) {
		lab.Display.Logf("%s is damaged, so training starts again: %s", checkpoint, m)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, train.ErrDamaged) {
		state, err = m.firstState(lab)
	}
	if err != nil {
		return err
	}
	r.Seed, r.Hashes["vocab"], r.Counts["weights"] = recipe.Seed, state.Vocab.Hash(), state.Config.Size()
	if !m.Trains() {
		return cmp.Or(state.Save(checkpoint), train.SaveModel(filepath.Join(dir, train.ModelFile), state.Trained))
	}
	if state, err = m.train(lab, state, train.Job{Recipe: recipe.Recipe, Checkpoint: checkpoint}, r); errors.Is(err, train.ErrOtherJob) {
		return fmt.Errorf("%s comes from another corpus or recipe; to train it again, run heirloom runs prune --yes %s", checkpoint, r.Key)
	} else if err != nil {
		return err
	}
	return cmp.Or(train.SaveModel(filepath.Join(dir, train.ModelFile), state.BestModel()),
		stage.WriteFile(filepath.Join(dir, trainingFile), func(w io.Writer) error { return json.NewEncoder(w).Encode(state.Progress) }))
}

func (m Model) firstState(lab *Lab) (*train.State, error) {
	vocab, err := lab.Wordpieces(m.Vocab)
	recipe, recipeErr := lab.Recipe(m)
	if err = cmp.Or(err, recipeErr); err != nil {
		return nil, err
	}
	state, err := m.Start.State(lab, m, train.NewState(vocab, recipe.Recipe))
	if err == nil {
		state.Parts = recipe.Parts
	}
	return state, err
}

// train runs a job on m's corpus, with validation on its dev set.
func (m Model) train(lab *Lab, state *train.State, job train.Job, r *stage.Record) (_ *train.State, err error) {
	job.SaveEvery = train.SaveInterval(state.Config)
	if job.Dataset, err = m.ids(lab).dataset(lab); err != nil {
		return nil, err
	}
	if n := job.Dataset.Dropped; n > 0 && job.Dataset.Pairs > 0 {
		lab.Display.Logf("%s: %d of %d pairs have more than %d tokens on a side, and are left out", m, n, n+job.Dataset.Pairs, job.MaxLength)
	}
	dev, err := lab.Text(m.Corpus, Dev)
	b, backendErr := lab.backend()
	if err = cmp.Or(err, backendErr); err != nil {
		return nil, err
	}
	searcher, err := search.New(b, state.Trained, validationSearch(lab))
	if err != nil {
		return nil, err
	}
	defer searcher.Close()
	metric := m.Corpus.Metric(lab)
	job.Dev = func(ctx context.Context, weights transformer.DeviceWeights) (float64, error) {
		if err := searcher.SetWeights(weights); err != nil {
			return 0, err
		}
		translations, err := searcher.Translate(ctx, dev.Sources())
		if err != nil {
			return 0, err
		}
		return metric.Corpus(translations, dev.Targets())
	}

	bar, plotted := lab.Display.Progress(m.String(), job.MaxSteps), 0
	defer bar.Close("")
	bar.Metric = metric.Name()
	job.OnStep = func(p train.Progress, loss float64) {
		if job.Patience > 0 {
			bar.AtLeast(job.EarliestEnd(p))
		}
		bar.Loss(loss)
		bar.Update(p.Steps, p.Tokens)
		for ; plotted < len(p.Curve); plotted++ {
			bar.Point(float64(p.Curve[plotted].Step), p.Curve[plotted].Dev)
		}
	}
	if state, err = train.Run(lab.ctx, b, state, job); err != nil {
		return nil, err
	}
	p := state.Progress
	bar.Close(fmt.Sprintf("%s: %d steps, greedy dev %s %.1f", m, p.Steps, metric.Name(), p.Curve[job.KeptValidation(p)].Dev))
	r.Backend, r.Hashes["train"], r.Hashes["dev"] = b.Describe(job.Precision), job.Dataset.Hash, dev.Hash()
	r.Counts["pairs"], r.Counts["too_long"] = job.Dataset.Pairs, job.Dataset.Dropped
	if job.Replay > 0 { // the parent's pairs are counted apart
		own, tooLong := 0, 0
		err = lab.Stream(m.Corpus, Train).Each(func(p corpus.Pair) {
			fits := len(train.Encode(corpus.Corpus{p}, state.Vocab, job.MaxLength))
			own, tooLong = own+fits, tooLong+1-fits
		})
		r.Counts["pairs"], r.Counts["too_long"], r.Counts["replayed"] = own, tooLong, job.Dataset.Pairs-own
	}
	return state, err
}
