package wordpiece

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/sentencepiece"
)

// A Side is the source or the target. Only a Marian vocabulary cuts them differently.
type Side int

// The sides, which index an array.
const (
	Source Side = iota
	Target
)

// The names of a Marian vocabulary's special subwords.
const (
	MarianPad     = "<pad>"
	MarianEOS     = "</s>"
	MarianUnknown = "<unk>"
)

// marian is how OPUS-MT encodes: each side has a SentencePiece model, and the pieces of both share one list of ids.
type marian struct {
	models  [2]*sentencepiece.Model // by Side
	ids     map[string]int32
	unknown int32
}

// Marian returns the vocabulary of an OPUS-MT model. The subwords start with MarianPad and MarianEOS.
func Marian(subwords []string, source, target *sentencepiece.Model) (*Vocab, error) {
	m := &marian{models: [2]*sentencepiece.Model{source, target}, ids: make(map[string]int32, len(subwords))}
	for id, subword := range subwords {
		m.ids[subword] = int32(id)
	}
	if m.unknown = m.ids[MarianUnknown]; m.unknown < reserved || subwords[Pad] != MarianPad || subwords[EOS] != MarianEOS || len(m.ids) != len(subwords) {
		return nil, fmt.Errorf("it must list %s, %s, %s and each other subword once", MarianPad, MarianEOS, MarianUnknown)
	}
	return &Vocab{subwords: subwords, rule: SentencePiece, marian: m}, nil
}

// SentencePiece returns the model that cuts one side of a Marian vocabulary.
func (v *Vocab) SentencePiece(side Side) *sentencepiece.Model { return v.marian.models[side] }

// CutTag takes from the start of text a tag such as >>fin<<, which tells a multilingual Marian model what to write.
func (v *Vocab) CutTag(text string) (tag, rest string) {
	if end := strings.Index(text, "<<"); v.marian != nil && strings.HasPrefix(text, ">>") && end >= 0 {
		return text[:end+2], text[end+2:]
	}
	return "", text
}

// Tags lists those that the vocabulary has.
func (v *Vocab) Tags() []string {
	return slices.DeleteFunc(slices.Clone(v.subwords), func(subword string) bool {
		tag, rest := v.CutTag(subword)
		return tag == "" || rest != ""
	})
}

func (v *Vocab) encodeMarian(side Side, text string) (ids []int32) {
	tag, text := v.CutTag(text)
	if tag != "" {
		ids = append(ids, v.marian.id(tag))
	}
	for _, piece := range v.marian.models[side].Encode(text) {
		ids = append(ids, v.marian.id(piece))
	}
	return ids
}

func (m *marian) id(piece string) int32 {
	if id := m.ids[piece]; id >= reserved {
		return id
	}
	return m.unknown
}

// marianFile follows the header of a vocabulary file, as JSON.
type marianFile struct {
	Subwords []string `json:"subwords"`
	Source   []byte   `json:"source.spm"`
	Target   []byte   `json:"target.spm"`
}

func (v *Vocab) appendMarian(out []byte) []byte {
	text, _ := json.Marshal(marianFile{v.subwords, v.SentencePiece(Source).File(), v.SentencePiece(Target).File()}) // strings and bytes cannot fail
	return append(append(out, text...), '\n')
}

func readMarian(r io.Reader) (*Vocab, error) {
	var f marianFile
	err := json.NewDecoder(r).Decode(&f)
	source, sourceErr := sentencepiece.Read(f.Source)
	target, targetErr := sentencepiece.Read(f.Target)
	v, listErr := Marian(f.Subwords, source, target)
	if errors.Join(err, sourceErr, targetErr, listErr) != nil {
		return nil, fmt.Errorf("vocabulary is damaged; %s", remedy)
	}
	return v, nil
}
