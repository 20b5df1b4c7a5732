// Package exchange takes models in from Hugging Face's Transformers, and hands them out to it and to CTranslate2.
//
// Start with open.go for the way in, and export.go for the way out. layout.go maps the names of tensors for both.
package exchange

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// A Source is a model on the disk: ours, or a Marian model in Transformers' layout.
type Source struct {
	name  string   // for a card, so never a whole path
	dir   string   // holds the files, and any card
	files []string // ours, or marianFiles and the weights
}

// Find takes a model's file, its folder, or its name on the Hugging Face Hub, from which it is downloaded once.
func Find(ctx context.Context, name string, display report.Display) (Source, error) {
	dir, label := name, baseName(name)
	info, err := os.Stat(name)
	switch {
	case err == nil && !info.IsDir():
		if base := filepath.Base(name); !slices.Contains(weightFiles, base) && base != configFile {
			return Source{label, filepath.Dir(name), []string{base}}, nil
		}
		dir, label = filepath.Dir(name), baseName(filepath.Dir(name))
	case err != nil && isHubName(name):
		if dir, err = download(ctx, name, display); err != nil {
			return Source{}, err
		}
		label = name
	}
	if exists(dir, train.ModelFile) {
		return Source{label, dir, []string{train.ModelFile}}, nil
	}
	if !exists(dir, configFile) {
		return Source{}, fmt.Errorf("%s holds no model: give a folder with %s, such as results/model after make, "+
			"or a Marian model's folder or Hub name, such as Helsinki-NLP/opus-mt-fi-en", name, train.ModelFile)
	}
	if _, err := readConfig(dir); err != nil {
		return Source{}, err
	}
	files, err := marianFilesOf(func(file string) bool { return exists(dir, file) })
	if err != nil {
		return Source{}, fmt.Errorf("%s %w", name, err)
	}
	return Source{label, dir, files}, nil
}

// Load reads the model. Only a checkpoint of ours has an optimiser, moments and a step.
func (s Source) Load() (state *train.State, err error) {
	if len(s.files) > 1 {
		model, err := readMarian(s.dir, s.files[len(s.files)-1])
		return &train.State{Trained: model}, err
	}
	path := filepath.Join(s.dir, s.files[0])
	if state, err = train.Load(path); errors.Is(err, train.ErrAverage) {
		state = new(train.State)
		state.Trained, err = train.LoadModel(path)
	}
	return state, err
}

// Hash is the SHA-256 of the files that Load reads, in hexadecimal.
func (s Source) Hash() (string, error) {
	hash := sha256.New()
	for _, name := range s.files {
		if err := copyFrom(hash, filepath.Join(s.dir, name)); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

func copyFrom(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

func baseName(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	return filepath.Base(path)
}
