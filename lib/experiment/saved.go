package experiment

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/heirloom-mt/heirloom/lib/train"
)

// Saved describes a parent that was trained earlier, in a model's folder or file. Its key comes from the file's contents.
func Saved(path string) Model {
	return Model{Role: ParentRole, Corpus: Own(Files{Name: "parent"}), Vocab: Vocab{Kind: "saved", File: path}, File: path}
}

// A saved is a model's file as a lab first saw it.
type saved struct {
	*train.State // an average has no optimiser, no moments and a step of 0
	hash         string
}

func (lab *Lab) readSaved(path string) (saved, error) {
	return once(lab.readings, [2]string{"model", path}, func() (s saved, err error) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, train.ModelFile)
		}
		if s.State, err = train.Load(path); errors.Is(err, train.ErrAverage) {
			s.State = new(train.State)
			s.Trained, err = train.LoadModel(path)
		}
		file, openErr := os.Open(path)
		if err = cmp.Or(err, openErr); err != nil {
			return s, err
		}
		defer func() { _ = file.Close() }()
		hash := sha256.New()
		_, err = io.Copy(hash, file)
		s.hash = fmt.Sprintf("%x", hash.Sum(nil))
		return s, err
	})
}

// FitScale gives the lab's models the size of a Saved one, which its children and their baseline must have.
func (lab *Lab) FitScale(m Model) error {
	s, err := lab.readSaved(m.File)
	if err == nil {
		size := s.Config
		size.Vocab = lab.Scale.Model.Vocab // the pieces to aim for
		lab.Scale.Model = size
	}
	return err
}

func (m Model) identifySaved(lab *Lab) (identity, error) {
	s, err := lab.readSaved(m.File)
	if err != nil {
		return identity{}, err
	}
	size := lab.Scale.Model
	if size.Vocab = s.Config.Vocab; size != s.Config {
		return identity{}, fmt.Errorf("%s is a model of %+v, and the scale's are %+v; call FitScale first", m.File, s.Config, size)
	}
	return identity{Kind: "model", Version: 1, Settings: map[string]any{"file": s.hash, "optimizer": lab.Recipe(m).Optimizer}}, nil
}

// computeSaved puts the model into the store as if it had been trained there.
func (m Model) computeSaved(lab *Lab, dir string, r *Record) error {
	s, err := lab.readSaved(m.File)
	if err != nil {
		return err
	}
	state := s.Transfer()
	if state.Moments == nil {
		lab.Display.Logf("%s is an average, with no moments and no step, so its child starts the learning rate again.", m.File)
		state.Optimizer = lab.Recipe(m).Optimizer
		state = state.ResetMoments()
	}
	r.Counts = map[string]int{"weights": s.Config.Size()}
	return cmp.Or(state.Save(filepath.Join(dir, checkpointFile)), train.SaveModel(filepath.Join(dir, train.ModelFile), state.Trained))
}
