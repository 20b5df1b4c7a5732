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

// compute trains m, and scores each round by BLEU on the dev set.
func (m Model) compute(lab *Lab, dir string, r *Record) error {
	job := train.Job{Recipe: lab.Recipe(m), Checkpoint: filepath.Join(dir, checkpointFile)}
	state, err := train.Load(job.Checkpoint)
	if errors.Is(err, fs.ErrNotExist) {
		state, err = m.firstState(lab)
	}
	if err != nil {
		return err
	}
	job.SaveEvery = 30 * time.Second * time.Duration(1+state.Config.Size()/10_000_000) // large models take long to write
	if job.Corpus, err = lab.Text(m.Corpus, Train); err != nil {
		return err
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
	job.Dev = func(ctx context.Context, weights transformer.Weights) (float64, error) {
		if err := searcher.SetWeights(weights); err != nil {
			return 0, err
		}
		translations, err := searcher.Translate(ctx, dev.Sources())
		if err != nil {
			return 0, err
		}
		return m.BLEU().Corpus(translations, dev.Targets())
	}

	bar, plotted := lab.Display.Progress(m.String(), job.MaxSteps), 0
	defer bar.Close("")
	job.OnStep = func(p train.Progress) {
		if job.Patience > 0 {
			bar.AtLeast(job.EarliestEnd(p))
		}
		bar.Update(p.Steps, p.Tokens)
		for ; plotted < len(p.Curve); plotted++ {
			bar.Point(float64(p.Curve[plotted].Step), p.Curve[plotted].Dev)
		}
	}
	if state, err = train.Run(lab.ctx, b, state, job); err != nil {
		return err
	}
	p := state.Progress
	bar.Close(fmt.Sprintf("%s: %d steps, greedy dev BLEU %.1f", m, p.Steps, p.Curve[job.KeptRound(p)].Dev))

	r.Backend, r.Training, r.Seed = b.String(), &p, job.Seed
	r.Hashes = map[string]string{"train": job.Corpus.Hash(), "dev": dev.Hash(), "vocab": state.Vocab.Hash()}
	r.Counts = map[string]int{"weights": state.Config.Size()}
	return train.SaveModel(filepath.Join(dir, train.ModelFile), state.BestModel())
}

// firstState is random weights, or the parent's last checkpoint: not its best average, which has no moments.
func (m Model) firstState(lab *Lab) (*train.State, error) {
	if m.Parent == nil {
		vocab, err := lab.Wordpieces(m.Vocab)
		if err != nil {
			return nil, err
		}
		return train.NewState(lab.Scale.Model, vocab, lab.Recipe(m)), nil
	}
	parent, err := lab.lastState(*m.Parent)
	if err != nil {
		return nil, err
	}
	return parent.Transfer(), nil
}

func (lab *Lab) lastState(m Model) (*train.State, error) {
	path, err := lab.Path(m, checkpointFile)
	if err != nil {
		return nil, err
	}
	return train.Load(path)
}
