package experiment

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

const checkpointFile = "checkpoint.npz"

// devSearch is how the dev set is translated during training: greedily, since it is done at every round.
func devSearch(s Scale) search.Options {
	s.Search.Beam = 1
	return s.Search
}

// compute trains m, and scores each round on the dev set.
func (m Model) compute(lab *Lab, dir string, r *Record) error {
	if m.File != "" {
		return m.computeSaved(lab, dir, r)
	}
	job := train.Job{Recipe: lab.Recipe(m), Checkpoint: filepath.Join(dir, checkpointFile)}
	state, err := lab.loadState(m, job.Checkpoint)
	if errors.Is(err, fs.ErrNotExist) {
		state, err = m.firstState(lab)
	}
	if err != nil {
		return err
	}
	job.SaveEvery = 30 * time.Second * time.Duration(1+state.Config.Size()/10_000_000) // large models take long to write
	if job.Text, err = lab.trainingText(m); err != nil {
		return err
	}
	if n := job.Text.Dropped; n > 0 && job.Text.Pairs > 0 {
		lab.Display.Logf("%s: %d of %d pairs have more than %d pieces on a side, and are left out", m, n, n+job.Text.Pairs, job.MaxLength)
	}
	dev, err := lab.Text(m.Corpus, Dev)
	if err != nil {
		return err
	}
	b, err := lab.backend()
	if err != nil {
		return err
	}
	searcher, err := search.New(b, state.Trained, devSearch(lab.Scale))
	if err != nil {
		return err
	}
	defer searcher.Close()
	metric := lab.Metric(m.On(Dev))
	job.Dev = func(ctx context.Context, weights transformer.Weights) (float64, error) {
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
	job.OnStep = func(p train.Progress) {
		if job.Patience > 0 {
			bar.AtLeast(job.EarliestEnd(p))
		}
		bar.Update(p.Steps, p.Tokens)
		for ; plotted < len(p.Curve); plotted++ {
			bar.Point(float64(p.Curve[plotted].Step), p.Curve[plotted].Dev)
		}
	}
	if state, err = train.Run(lab.ctx, b, state, job); errors.Is(err, train.ErrOtherJob) {
		return mismatched(job.Checkpoint, "corpus or recipe")
	} else if err != nil {
		return err
	}
	p := state.Progress
	bar.Close(fmt.Sprintf("%s: %d steps, greedy dev %s %.1f", m, p.Steps, metric.Name(), p.Curve[job.KeptRound(p)].Dev))

	r.Backend, r.Training, r.Seed = b.String(), &p, job.Seed
	r.Hashes = map[string]string{"train": job.Text.Hash, "dev": dev.Hash(), "vocab": state.Vocab.Hash()}
	r.Counts = map[string]int{"weights": state.Config.Size()}
	return train.SaveModel(filepath.Join(dir, train.ModelFile), state.BestModel())
}

func (lab *Lab) lastState(m Model) (*train.State, error) {
	path, err := lab.Path(m, checkpointFile)
	if err != nil {
		return nil, err
	}
	return lab.loadState(m, path)
}

// loadState reads a checkpoint in m's folder, and refuses one that is another model's.
func (lab *Lab) loadState(m Model, path string) (*train.State, error) {
	state, err := train.Load(path)
	if err != nil {
		return nil, err
	}
	return state, lab.checkOwn(m, state.Trained, path)
}

func (lab *Lab) checkOwn(m Model, found transformer.Trained, path string) error {
	vocab, err := lab.Record(m.Vocab)
	size := lab.Scale.Model
	if size.Vocab = found.Config.Vocab; err == nil && (found.Config != size || found.Vocab.Hash() != vocab.Hashes["vocab"]) {
		err = mismatched(path, "vocabulary or size of model")
	}
	return err
}

func mismatched(path, what string) error {
	return fmt.Errorf("%s is mismatched: it comes from another %s; to train it again, run heirloom runs prune --yes %s",
		path, what, filepath.Base(filepath.Dir(path)))
}
