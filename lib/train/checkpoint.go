package train

import (
	"archive/zip"
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/core/tensors/numpy"
	"github.com/google/renameio/v2"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// Format is the version of the checkpoint file, which docs/formats.md describes. It is one zip archive, so one
// rename replaces it whole, its checksums reveal damage, and NumPy opens it as an .npz.
const Format = 2

// ModelFile is the name of the model in a model's folder.
const ModelFile = "model.npz"

type header struct {
	Format    int                `json:"format"`
	Config    transformer.Config `json:"config"`
	VocabHash string             `json:"vocab_sha256"`
	Replaced  []string           `json:"replaced,omitempty"` // the functions that it needs, which no file can hold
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
		groups = append(groups, group{"moments", s.Optimizer.moments(s.Config), &s.Moments, s.Step == 0}, // an imported parent has none
			group{"snapshots", params, &s.Progress.CheckpointSum, true}, group{"average", params, &s.Progress.Average, true}, group{"best", params, &s.Progress.Best, true})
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

// jobHash identifies the corpus and the recipe that a checkpoint can be resumed with. The format fixes the names
// under which the settings are hashed.
func jobHash(r Recipe, data Dataset) (string, error) {
	r.Model = transformer.Config{} // the checkpoint has its own
	r.ValidateEvery /= max(r.AverageCheckpoints, 1)
	text, err := json.Marshal(r)
	settings := strings.NewReplacer("average_checkpoints", "snapshots", "validate_every", "snapshot_every").Replace(string(text))
	return fmt.Sprintf("%x", sha256.Sum256([]byte(settings+data.Hash))), err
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
	h := header{1, s.Config, s.Vocab.Hash(), s.Replaced(), t} // the oldest format that can hold it, so that most can read it
	if h.Replaced != nil || s.Vocab.Rule() != wordpiece.Tensor2Tensor || t != nil && t.Optimizer.Name != "adam" && t.Optimizer.Name != "adafactor" {
		h.Format = Format
	}
	add("heirloom.json", func(w io.Writer) error { return json.NewEncoder(w).Encode(h) })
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
