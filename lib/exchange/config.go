package exchange

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/heirloom-mt/heirloom/lib/transformer"
)

const configFile, generationFile = "config.json", "generation_config.json"

var errArchitecture = errors.New("only Marian models in Transformers' layout are supported, such as Helsinki-NLP/opus-mt-fi-en, and Heirloom's own model.npz")

// A config is what matters of config.json. Transformers ignores the older keys in OPUS-MT's, such as add_bias_logits.
type config struct {
	ModelType     string   `json:"model_type"`
	Architectures []string `json:"architectures"`

	Vocab              int    `json:"vocab_size"`
	DecoderVocab       int    `json:"decoder_vocab_size,omitzero"`
	Width              int    `json:"d_model"`
	EncoderLayers      int    `json:"encoder_layers"`
	DecoderLayers      int    `json:"decoder_layers"`
	EncoderHeads       int    `json:"encoder_attention_heads"`
	DecoderHeads       int    `json:"decoder_attention_heads"`
	EncoderFeedForward int    `json:"encoder_ffn_dim"`
	DecoderFeedForward int    `json:"decoder_ffn_dim"`
	Activation         string `json:"activation_function"`
	Positions          int    `json:"max_position_embeddings"`

	ScaleEmbedding  bool `json:"scale_embedding"`
	SharedEmbedding bool `json:"share_encoder_decoder_embeddings"`
	TiedEmbedding   bool `json:"tie_word_embeddings"`

	// CTranslate2 asks for these.
	PreNorm       bool `json:"normalize_before"`
	NormEmbedding bool `json:"normalize_embedding"`

	tokens
}

// tokens are the ids that both config.json and generation_config.json give.
type tokens struct {
	Start int `json:"decoder_start_token_id"`
	Pad   int `json:"pad_token_id"`
	// These may be lists, and are only written: the vocabulary names the end of a sentence.
	EOS       any `json:"eos_token_id"`
	ForcedEOS any `json:"forced_eos_token_id"`
}

// readConfig refuses a model that is not ours with Marian's switches.
func readConfig(dir string) (config, error) {
	path := filepath.Join(dir, configFile)
	var kind struct {
		ModelType string `json:"model_type"`
	}
	if err := readJSON(path, &kind); err != nil { // first, as another architecture may give the same keys other types
		return config{}, err
	} else if kind.ModelType != "marian" {
		return config{}, fmt.Errorf("%s has the model_type %.40q: %w", path, kind.ModelType, errArchitecture)
	}
	c := config{Activation: "gelu", SharedEmbedding: true, TiedEmbedding: true} // Transformers' defaults
	err := readJSON(path, &c)
	if err == nil && exists(dir, generationFile) {
		err = readJSON(filepath.Join(dir, generationFile), &c.tokens)
	}
	switch {
	case err != nil:
		return c, err
	case !c.SharedEmbedding || !c.TiedEmbedding || cmp.Or(c.DecoderVocab, c.Vocab) != c.Vocab:
		err = errors.New("it has several embedding matrices, and not one for the source, the target and the output")
	case c.EncoderHeads != c.DecoderHeads || c.EncoderFeedForward != c.DecoderFeedForward || c.DecoderLayers < 1:
		err = errors.New("its decoder is missing, or has other heads or another feed-forward size than its encoder")
	case !c.ScaleEmbedding:
		err = errors.New("it does not scale its embeddings")
	default:
		err = c.size().Check()
	}
	if err != nil {
		return c, fmt.Errorf("%s is not supported: %w; choose another Marian model, such as Helsinki-NLP/opus-mt-fi-en", path, err)
	}
	return c, nil
}

func (c config) size() transformer.Config {
	size := transformer.Config{Vocab: c.Vocab, Layers: c.EncoderLayers, Width: c.Width, FeedForward: c.EncoderFeedForward, Heads: c.EncoderHeads}
	size.Marian, size.Activation = true, c.Activation
	if ours, renamed := map[string]string{"relu": "", "silu": "swish"}[c.Activation]; renamed {
		size.Activation = ours
	}
	if c.DecoderLayers != c.EncoderLayers {
		size.DecoderLayers = c.DecoderLayers
	}
	return size
}

// configOf describes a Marian model as such, and the papers' as Pegasus, which has its layout.
func configOf(size transformer.Config, ids tokens) config {
	c := config{ModelType: "pegasus", Architectures: []string{"PegasusForConditionalGeneration"},
		Vocab: size.Vocab, Width: size.Width, EncoderLayers: size.Layers, DecoderLayers: cmp.Or(size.DecoderLayers, size.Layers),
		EncoderHeads: size.Heads, DecoderHeads: size.Heads, EncoderFeedForward: size.FeedForward, DecoderFeedForward: size.FeedForward,
		Activation: cmp.Or(size.Activation, "relu"), Positions: maxLength,
		ScaleEmbedding: true, SharedEmbedding: true, TiedEmbedding: true, PreNorm: !size.Marian, tokens: ids}
	if size.Marian {
		c.ModelType, c.Architectures = "marian", []string{"MarianMTModel"}
	}
	return c
}

func readJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return damaged(path, err)
	}
	return nil
}

func damaged(path string, cause error) error {
	return fmt.Errorf("%s is damaged (%w): restore it, or download it again", path, cause)
}
