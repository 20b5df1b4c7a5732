package train

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/core/tensors/numpy"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// ErrAverage means that a file has weights, but not the rest of a checkpoint.
var ErrAverage = errors.New("an average, which is only for translating")

// ErrDamaged means that a file cannot be what was saved.
var ErrDamaged = errors.New("is damaged or is not a Heirloom model")

// Load reads a checkpoint to resume or to transfer.
func Load(path string) (*State, error) { return LoadWith(path, transformer.Parts{}) }

// LoadWith is Load for a model with functions of its own.
func LoadWith(path string, parts transformer.Parts) (*State, error) { return read(path, parts, true) }

// LoadModel reads a model, or the latest weights of a checkpoint.
func LoadModel(path string) (transformer.Trained, error) {
	return LoadModelWith(path, transformer.Parts{})
}

// LoadModelWith is LoadModel for a model with functions of its own.
func LoadModelWith(path string, parts transformer.Parts) (transformer.Trained, error) {
	s, err := read(path, parts, false)
	if err != nil {
		return transformer.Trained{}, err
	}
	return s.Trained, nil
}

func read(path string, parts transformer.Parts, toTrain bool) (*State, error) {
	damaged := func(err error) (*State, error) {
		return nil, fmt.Errorf("%s %w (%s): restore it from a copy, or train it again", path, ErrDamaged, err.Error())
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	archive, err := zip.OpenReader(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	} else if err != nil {
		return damaged(err)
	}
	defer archive.Close()

	h, err := readHeader(&archive.Reader, info.Size())
	switch {
	case h.Format > Format:
		return nil, fmt.Errorf("%s has format %d, and this Heirloom reads up to %d: update Heirloom", path, h.Format, Format)
	case err != nil:
		return damaged(err)
	case !slices.Equal(h.Replaced, parts.Replaced()):
		return nil, fmt.Errorf("%s was trained with %s function of its own, which a file cannot hold: use it from the notebook that defines it",
			path, cmp.Or(strings.Join(h.Replaced, " and "), "no"))
	case toTrain && h.Training == nil:
		return nil, fmt.Errorf("%s is %w: train on from its run's checkpoint", path, ErrAverage)
	}
	s := &State{Trained: transformer.Trained{Parts: parts, Config: h.Config}}
	if toTrain {
		s.Optimizer, s.Step, s.Progress = h.Training.Optimizer, h.Training.Step, h.Training.Progress
		err = s.Optimizer.Check()
	}
	text, vocabErr := fs.ReadFile(archive, "vocab.txt")
	if err = cmp.Or(err, vocabErr); err == nil {
		s.Vocab, err = wordpiece.Read(bytes.NewReader(text))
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

// readHeader checks what the archive and its header claim against the file's real size, before memory is taken for either.
func readHeader(archive *zip.Reader, fileSize int64) (h header, err error) {
	tooLarge, room := errors.New("it claims more weights than the file holds"), 4*float64(fileSize) // weights hardly compress
	claimed := 0.0
	for _, member := range archive.File {
		claimed += float64(member.UncompressedSize64)
	}
	if claimed > room {
		return h, tooLarge
	}
	text, err := fs.ReadFile(archive, "heirloom.json")
	if err == nil {
		err = json.Unmarshal(text, &h)
	}
	if err = cmp.Or(err, h.Config.Check()); err != nil {
		return h, err
	}
	if c := h.Config; c.Layers > len(archive.File) || 4*float64(c.Width)*float64(max(c.Vocab, c.Width, c.FeedForward)) > room {
		return h, tooLarge
	}
	return h, nil
}

// npyShape finds the shape in the header of a NumPy array of float32.
var npyShape = regexp.MustCompile(`(?s)^.NUMPY.{4,6}\{'descr': '<f4', 'fortran_order': \w+, 'shape': \(([^)]*)\)`)

func (g group) read(archive fs.FS) error {
	for i, p := range g.params {
		data, err := fs.ReadFile(archive, g.member(i)) // read whole, as the checksum is tested at the end
		if i == 0 && g.optional && errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		// NumPy's reader takes memory for whatever shape is claimed.
		if shape := npyShape.FindSubmatch(data); shape == nil || fmt.Sprint(strings.Fields(strings.ReplaceAll(string(shape[1]), ",", " "))) != fmt.Sprint(p.Dims) {
			return fmt.Errorf("%s is not float32 of shape %v", g.member(i), p.Dims)
		}
		t, err := numpy.FromNpyReader(bytes.NewReader(data))
		if err != nil {
			return err
		}
		*g.tensors = append(*g.tensors, tensors.MustCopyFlatData[float32](t))
	}
	if !g.tensors.Finite() {
		return fmt.Errorf("its %s are not finite", g.name)
	}
	return nil
}
