package exchange

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/sentencepiece"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

const vocabFile, safetensorsFile = "vocab.json", "model.safetensors"

var (
	spmFiles    = [2]string{wordpiece.Source: "source.spm", wordpiece.Target: "target.spm"}
	marianFiles = []string{configFile, vocabFile, spmFiles[0], spmFiles[1]}
	weightFiles = []string{safetensorsFile, "pytorch_model.bin"} // the first that is there
)

// marianFilesOf lists the files to read, with the weights last.
func marianFilesOf(has func(file string) bool) ([]string, error) {
	files := append(slices.Clip(marianFiles), weightFiles[max(0, slices.IndexFunc(weightFiles, has))])
	for _, file := range files {
		if !has(file) {
			return nil, fmt.Errorf("lacks %s: a Marian model needs %s, and %s", file, strings.Join(marianFiles, ", "), strings.Join(weightFiles, " or "))
		}
	}
	return files, nil
}

func readMarian(dir, weightFile string) (model transformer.Trained, err error) {
	c, err := readConfig(dir)
	if err != nil {
		return model, err
	}
	var rows []int
	if model.Vocab, rows, err = readVocab(dir, c.Vocab); err != nil {
		return model, err
	}
	model.Config = c.size()
	model.Config.Vocab = len(rows)

	path, parse := filepath.Join(dir, weightFile), parseTorch
	file, err := os.ReadFile(path)
	switch {
	case err != nil:
		return model, err
	case strings.HasPrefix(string(file[:min(len(file), 64)]), "version https://git-lfs"):
		return model, fmt.Errorf("%s only points to the weights; run git lfs pull in its folder", path)
	case weightFile == safetensorsFile:
		parse = parseSafetensors
	}
	tensors, err := parse(file)
	if err == nil {
		model.Weights, err = c.weights(tensors, rows, len(file))
	}
	if errors.Is(err, errCode) {
		return model, fmt.Errorf("%s %w; save only the model's state_dict, or use safetensors", path, err)
	} else if err != nil {
		return model, damaged(path, err)
	}
	return model, nil
}

// readVocab also returns the row of Transformers' embedding for each of our ids, which start with padding and EOS.
func readVocab(dir string, size int) (_ *wordpiece.Vocab, rows []int, err error) {
	var models [2]*sentencepiece.Model
	for side, name := range spmFiles {
		file, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil {
			models[side], err = sentencepiece.Read(file)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w; download it again, or choose another model", filepath.Join(dir, name), err)
		}
	}
	path, ids := filepath.Join(dir, vocabFile), map[string]int{}
	if err := readJSON(path, &ids); err != nil {
		return nil, nil, err
	}
	place := func(subword string) int {
		return cmp.Or(map[string]int{wordpiece.MarianPad: -2, wordpiece.MarianEOS: -1}[subword], ids[subword])
	}
	subwords := slices.Sorted(maps.Keys(ids))
	slices.SortStableFunc(subwords, func(a, b string) int { return cmp.Compare(place(a), place(b)) })
	for _, subword := range subwords {
		if rows = append(rows, ids[subword]); ids[subword] < 0 || ids[subword] >= size || len(rows) > size {
			return nil, nil, damaged(path, fmt.Errorf("%.20q has no row among the %d that %s gives", subword, size, configFile))
		}
	}
	vocab, err := wordpiece.Marian(subwords, models[wordpiece.Source], models[wordpiece.Target])
	if err != nil {
		return nil, nil, damaged(path, err)
	}
	return vocab, rows, nil
}

// weights picks ours from a file's tensors. It passes over the tables of positions, which are computed, and over the
// embedding's other names, which may be stale.
func (c config) weights(tensors map[string]tensor, rows []int, fileSize int) (weights transformer.Weights, err error) {
	// No model has fewer weights than this, and none has a weight of under two bytes.
	width := float64(c.Width)
	if least := width * (float64(c.Vocab) + (float64(c.EncoderLayers)+float64(c.DecoderLayers))*(4*width+2*float64(c.EncoderFeedForward))); 2*least > float64(fileSize) ||
		max(c.EncoderLayers, c.DecoderLayers) > len(tensors) {
		return nil, fmt.Errorf("it holds fewer weights than %s claims", configFile)
	}
	if c.Start < 0 || c.Start >= c.Vocab {
		return nil, fmt.Errorf("it has no row for the decoder_start_token_id, %d", c.Start)
	}
	read := func(name string, dims ...int) []float32 {
		values, readErr := tensors[name].floats(dims)
		if readErr != nil && err == nil {
			err = fmt.Errorf("%s %w", name, readErr)
		}
		return values
	}
	names := []string{embeddingName, "model.encoder.embed_tokens.weight", "model.decoder.embed_tokens.weight", "lm_head.weight"}
	embedding := read(names[max(0, slices.IndexFunc(names, func(name string) bool { return tensors[name].dims != nil }))], c.Vocab, c.Width)
	bias := make([]float32, c.Vocab)
	if tensors[logitsBiasName].dims != nil {
		bias = read(logitsBiasName, 1, c.Vocab)
	}
	if err != nil {
		return nil, err
	}
	outside := map[string][]float32{"embedding": pickRows(embedding, c.Width, rows), "logits_bias": pickRows(bias, 1, rows), "start": pickRows(embedding, c.Width, []int{c.Start})}
	for _, p := range c.size().Params() {
		values := outside[p.Name]
		if name, dims := theirs(p); inStack(p) {
			values = transpose(read(name, dims...), dims[0])
		}
		weights = append(weights, values)
	}
	if err == nil && !weights.Finite() {
		err = errors.New("its weights are not finite")
	}
	return weights, err
}
