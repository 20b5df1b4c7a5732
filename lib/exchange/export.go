package exchange

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// maxLength is the most tokens on either side of an exported model.
const maxLength = 512

// Export writes a model as a folder that Transformers loads and CTranslate2 converts. The folder must be new or empty.
func Export(dir string, model transformer.Trained, card Card) error {
	if model.Replaced() != nil || model.Config.Marian != (model.Vocab.Rule() == wordpiece.SentencePiece) {
		return errors.New("only the papers' model with wordpieces, or Marian's with SentencePiece, can be exported, and none with a function of its own")
	}
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is in use, and is left as it is; name a new or empty folder", dir)
	}
	convert := toPegasus
	if model.Config.Marian {
		convert = toMarian
	}
	files, ids := convert(model)
	readme, err := card.readme(model)
	if err != nil {
		return err
	}
	files[readmeFile], files[configFile] = []byte(readme), configOf(model.Config, ids)
	files[generationFile] = struct {
		tokens
		Beam      int     `json:"num_beams"`
		MaxLength int     `json:"max_length"`
		MinTokens int     `json:"min_new_tokens"`
		Never     [][]int `json:"bad_words_ids"`
	}{ids, search.Paper().Beam, maxLength, 1, [][]int{{ids.Pad}}} // like ours, the search writes no padding and no empty line
	return writeFolder(dir, files)
}

// stacks converts the tensors of the encoder and the decoder.
func stacks(c transformer.Config, weights map[string][]float32) (tensors []named) {
	for _, p := range c.Params() {
		if name, dims := theirs(p); inStack(p) {
			tensors = append(tensors, named{name, dims, transpose(weights[p.Name], p.Dims[0])})
		}
	}
	return tensors
}

// embeddings converts the embedding and the logits' bias, with our ids in some order. Both toolkits then start the decoder from
// the padding's row, which must be zero; its logit is put out of the way.
func embeddings(c transformer.Config, embedding, bias []float32, order []int) []named {
	pad := slices.Index(order, wordpiece.Pad)
	embedding, bias = pickRows(embedding, c.Width, order), pickRows(bias, 1, order)
	clear(embedding[pad*c.Width:][:c.Width])
	bias[pad] = -100
	return []named{{embeddingName, []int{c.Vocab, c.Width}, embedding}, {logitsBiasName, []int{1, c.Vocab}, bias}}
}

func byName(model transformer.Trained) map[string][]float32 {
	weights := map[string][]float32{}
	for i, p := range model.Config.Params() {
		weights[p.Name] = model.Weights[i]
	}
	return weights
}

// writeFolder takes each file's contents as bytes, tensors or a value for JSON. It moves them into place once all are written.
// The folder itself is never replaced, as it may be a shell's working folder or a mount.
func writeFolder(dir string, files map[string]any) error {
	temp := filepath.Join(dir, ".unfinished")
	if err := cmp.Or(os.MkdirAll(dir, 0o755), os.Mkdir(temp, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	for name, contents := range files {
		if err := writeFile(filepath.Join(temp, name), contents); err != nil {
			return err
		}
	}
	for name := range files {
		if err := os.Rename(filepath.Join(temp, name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(path string, contents any) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	switch contents := contents.(type) {
	case []byte:
		_, err = w.Write(contents)
	case []named:
		err = writeSafetensors(w, contents)
	default:
		err = writeJSON(w, contents)
	}
	return cmp.Or(err, w.Flush(), file.Sync(), file.Close())
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	return encoder.Encode(value)
}

// tokenizerConfig is tokenizer_config.json. As here, a special token's name in the text is only text.
func tokenizerConfig(class, pad, eos, unknown string) map[string]any {
	return map[string]any{"tokenizer_class": class, "pad_token": pad, "eos_token": eos, "unk_token": unknown,
		"model_max_length": maxLength, "model_input_names": []string{"input_ids", "attention_mask"},
		"split_special_tokens": true, "clean_up_tokenization_spaces": false}
}

const tokenizerConfigFile = "tokenizer_config.json"
