package experiment

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// Saved describes a parent that was trained earlier, in a model's folder or file. Its key comes from the file's contents.
func Saved(path string) Model { return Imported(saved(path), Vocab{Kind: "saved", From: saved(path)}) }

// A saved is the path of a model. It is both a Start and a VocabSource.
type saved string

// A savedFile is a model's file as a lab first saw it.
type savedFile struct {
	*train.State // an average has no optimiser, no moments and a step of 0
	hash         string
}

func (s saved) read(lab *Lab) (savedFile, error) {
	return once(lab, s, func() (f savedFile, err error) {
		path := string(s)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, train.ModelFile)
		}
		if f.State, err = train.Load(path); errors.Is(err, train.ErrAverage) {
			f.State = new(train.State)
			f.Trained, err = train.LoadModel(path)
		}
		file, openErr := os.Open(path)
		if err = cmp.Or(err, openErr); err != nil {
			return f, err
		}
		defer func() { _ = file.Close() }()
		hash := sha256.New()
		_, err = io.Copy(hash, file)
		f.hash = fmt.Sprintf("%x", hash.Sum(nil))
		return f, err
	})
}

func (saved) Needs(*Lab) []Stage { return nil }

func (s saved) Settings(lab *Lab) (any, error) {
	f, err := s.read(lab)
	return map[string]any{"file": f.hash}, err
}

func (s saved) Subwords(lab *Lab, _ Vocab, _ *stage.Record) (*wordpiece.Vocab, error) {
	f, err := s.read(lab)
	if err != nil {
		return nil, err
	}
	return f.Vocab, nil
}

// Inherits is the recipe of a parent from scratch, but with the file's size and any optimiser that it has.
func (s saved) Inherits(lab *Lab, m Model) (*recipe.Resolved, error) {
	f, err := s.read(lab)
	if err != nil {
		return nil, err
	}
	m.Start, m.changes = scratch{}, nil
	r, err := lab.Recipe(m.change("as in the saved file", func(r *train.Recipe) {
		if r.Model, r.Model.Vocab = f.Config, 0; f.Moments != nil {
			r.Optimizer = f.Optimizer
		}
	}))
	return &r, err
}

func (s saved) State(lab *Lab, _ Model, random *train.State) (*train.State, error) {
	f, err := s.read(lab)
	if err != nil {
		return nil, err
	}
	state := f.Transfer()
	if state.Moments == nil {
		lab.Display.Logf("%s is an average, with no moments and no step, so its child starts the learning rate again.", s)
		state.Optimizer, state.Moments = random.Optimizer, random.Moments
	}
	return state, nil
}
