package train

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/core/tensors/numpy"
	"github.com/google/renameio/v2"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// Format is the version of the checkpoint file, which docs/formats.md describes. It is one zip archive, so one
// rename replaces it whole, its checksums reveal damage, and NumPy opens it as an .npz.
const Format = 1

// ModelFile is the name of the model in a model's folder.
const ModelFile = "model.npz"

// ErrAverage means that a file has weights, but not the rest of a checkpoint.
var ErrAverage = errors.New("an average, which is only for translating")

type header struct {
	Format    int                `json:"format"`
	Config    transformer.Config `json:"config"`
	VocabHash string             `json:"vocab_sha256"`
	Training  *training          `json:"training,omitempty"` // absent from an average, which is only for translating
}

type training struct {
	Optimizer Optimizer `json:"optimizer"`
	Step      int       `json:"step"`
	Progress  Progress  `json:"progress"`
}

// A group is the tensors under one folder of the archive.
type group struct {
	name     string
	params   []transformer.Param
	tensors  *transformer.Weights
	optional bool
}

func (s *State) groups(training bool) []group {
	params := s.Config.Params()
	groups := []group{{"weights", params, &s.Weights, false}}
	if training {
		groups = append(groups, group{"moments", s.Optimizer.moments(s.Config), &s.Moments, false},
			group{"snapshots", params, &s.Progress.Snapshots, true}, group{"best", params, &s.Progress.Best, true})
	}
	return groups
}

// Save writes a checkpoint from which training can go on.
func (s *State) Save(path string) error {
	return s.write(path, &training{s.Optimizer, s.Step, s.Progress})
}

// SaveModel writes a model that is only for translating.
func SaveModel(path string, m transformer.Trained) error {
	return (&State{Trained: m}).write(path, nil)
}

// Load reads a checkpoint to resume or to transfer.
func Load(path string) (*State, error) { return read(path, true) }

// LoadModel reads a model, or the latest weights of a checkpoint.
func LoadModel(path string) (transformer.Trained, error) {
	s, err := read(path, false)
	if err != nil {
		return transformer.Trained{}, err
	}
	return s.Trained, nil
}

func (s *State) write(path string, t *training) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o644))
	if err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	defer file.Cleanup() //nolint:errcheck // removes the temporary file after an error that is reported

	buffer := bufio.NewWriter(file)
	archive := zip.NewWriter(buffer)
	add := func(name string, write func(io.Writer) error) {
		var w io.Writer
		if err == nil {
			w, err = archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store}) // weights do not compress
		}
		if err == nil {
			err = write(w)
		}
	}
	add("heirloom.json", func(w io.Writer) error { return json.NewEncoder(w).Encode(header{Format, s.Config, s.Vocab.Hash(), t}) })
	add("vocab.txt", s.Vocab.Write)
	for _, g := range s.groups(t != nil) {
		for i, values := range *g.tensors {
			add(g.member(i), func(w io.Writer) error {
				return numpy.ToNpyWriter(tensors.FromFlatDataAndDimensions(values, g.params[i].Dims...), w)
			})
		}
	}
	if err = cmp.Or(err, archive.Close(), buffer.Flush()); err == nil {
		err = file.CloseAtomicallyReplace()
	}
	if err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return nil
}

func (g group) member(i int) string { return g.name + "/" + g.params[i].Name + ".npy" }

func read(path string, toTrain bool) (*State, error) {
	damaged := func(err error) (*State, error) {
		return nil, fmt.Errorf("%s is damaged or is not a Heirloom model (%w): restore it from a copy, or train it again", path, err)
	}
	archive, err := zip.OpenReader(path)
	if _, unopened := errors.AsType[*fs.PathError](err); unopened {
		return nil, err
	} else if err != nil {
		return damaged(err)
	}
	defer archive.Close()

	var h header
	data, err := fs.ReadFile(archive, "heirloom.json")
	if err == nil {
		err = json.Unmarshal(data, &h)
	}
	if h.Format > Format {
		return nil, fmt.Errorf("%s has format %d, and this Heirloom reads up to %d: update Heirloom", path, h.Format, Format)
	}
	if err = cmp.Or(err, h.Config.Check()); err != nil {
		return damaged(err)
	}
	s := &State{Trained: transformer.Trained{Config: h.Config}}
	if toTrain {
		if h.Training == nil {
			return nil, fmt.Errorf("%s is %w: train on from its run's checkpoint", path, ErrAverage)
		}
		s.Optimizer, s.Step, s.Progress = h.Training.Optimizer, h.Training.Step, h.Training.Progress
	}

	if data, err = fs.ReadFile(archive, "vocab.txt"); err == nil {
		s.Vocab, err = wordpiece.Read(bytes.NewReader(data))
	}
	if err != nil {
		return damaged(err)
	}
	if s.Vocab.Hash() != h.VocabHash || s.Vocab.Size() != h.Config.Vocab {
		return damaged(errors.New("its vocabulary is not the one that its weights were trained with"))
	}
	for _, g := range s.groups(toTrain) {
		if err := g.read(archive); err != nil {
			return damaged(err)
		}
	}
	return s, nil
}

func (g group) read(archive fs.FS) error {
	for i, p := range g.params {
		data, err := fs.ReadFile(archive, g.member(i)) // read whole, as the checksum is tested at the end
		if i == 0 && g.optional && errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		t, err := numpy.FromNpyReader(bytes.NewReader(data))
		if err != nil {
			return err
		}
		values, err := tensors.CopyFlatData[float32](t)
		if err != nil || !slices.Equal(t.Shape().Dimensions, p.Dims) {
			return fmt.Errorf("%s is %s, not float32 of shape %v", g.member(i), t.Shape(), p.Dims)
		}
		*g.tensors = append(*g.tensors, values)
	}
	return nil
}
