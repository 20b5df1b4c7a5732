// Package sentencepiece applies and extends the unigram models (Kudo 2018) with which OPUS-MT cuts text into pieces.
// It reads and writes SentencePiece's own files, and cuts text exactly as that does.
package sentencepiece

import (
	"errors"
	"fmt"
	"math"

	"github.com/gomlx/go-huggingface/tokenizers/sentencepiece/private/protos"
	"google.golang.org/protobuf/proto"
)

// Space stands for a space, and so starts every word.
const Space = "▁"

// A Piece is a subword with its log-probability.
type Piece struct {
	Text  string
	Score float32
}

// A Model is the pieces of one language. It never changes, and is safe for concurrent use.
type Model struct {
	file     []byte
	spec     *protos.ModelProto
	charsmap charsmap
	pieces   []Piece
	scores   map[string]float32 // of the pieces; NaN for a text that only starts one
	unknown  float32            // the score of a character that is no piece
}

// Read parses the contents of a .spm or .model file.
func Read(file []byte) (*Model, error) {
	m := &Model{file: file, spec: new(protos.ModelProto), scores: map[string]float32{}}
	if err := proto.Unmarshal(file, m.spec); err != nil || m.spec.NormalizerSpec == nil {
		return nil, errors.New("it is damaged, or is not a SentencePiece model")
	}
	trainer := m.spec.GetTrainerSpec()
	if trainer.GetModelType() != protos.TrainerSpec_UNIGRAM || trainer.GetTreatWhitespaceAsSuffix() || !m.spec.NormalizerSpec.GetEscapeWhitespaces() {
		return nil, fmt.Errorf("only unigram models with %s before a word are supported, and this is another", Space)
	}
	const longest, unknownPenalty = 1024, 10
	for _, p := range m.spec.Pieces {
		switch text := p.GetPiece(); {
		case p.GetType() == protos.ModelProto_SentencePiece_USER_DEFINED, p.GetType() == protos.ModelProto_SentencePiece_BYTE:
			return nil, fmt.Errorf("user-defined and byte pieces, such as %.20q, are not supported", text)
		case text == "" || len(text) > longest:
			return nil, fmt.Errorf("it is damaged: a piece has %d bytes", len(text))
		case p.GetType() == protos.ModelProto_SentencePiece_NORMAL:
			for end := range text {
				if _, known := m.scores[text[:end]]; !known {
					m.scores[text[:end]] = float32(math.NaN())
				}
			}
			m.pieces, m.scores[text] = append(m.pieces, Piece{text, p.GetScore()}), p.GetScore()
			m.unknown = min(m.unknown, p.GetScore()-unknownPenalty)
		}
	}
	var err error
	m.charsmap, err = readCharsmap(m.spec.NormalizerSpec.PrecompiledCharsmap)
	return m, err
}

// Empty returns a model with no pieces, which normalises only spaces.
func Empty() *Model {
	unknown := &protos.ModelProto_SentencePiece{Piece: new("<unk>"), Type: protos.ModelProto_SentencePiece_UNKNOWN.Enum()}
	return (&Model{spec: &protos.ModelProto{Pieces: []*protos.ModelProto_SentencePiece{unknown}}}).With(nil)
}

// File returns what Read takes.
func (m *Model) File() []byte { return m.file }

// Pieces returns those that text can be cut into, in the file's order. The caller must not change them.
func (m *Model) Pieces() []Piece { return m.pieces }

// Has reports whether text is a piece.
func (m *Model) Has(text string) bool {
	score, known := m.scores[text]
	return known && !math.IsNaN(float64(score))
}

// With returns a model that normalises as m does, and has these pieces.
func (m *Model) With(pieces []Piece) *Model {
	spec := &protos.ModelProto{TrainerSpec: m.spec.TrainerSpec, NormalizerSpec: m.spec.NormalizerSpec}
	if spec.NormalizerSpec == nil {
		spec.NormalizerSpec = new(protos.NormalizerSpec)
	}
	for _, p := range m.spec.Pieces {
		if p.GetType() == protos.ModelProto_SentencePiece_UNKNOWN || p.GetType() == protos.ModelProto_SentencePiece_CONTROL {
			spec.Pieces = append(spec.Pieces, p)
		}
	}
	for _, p := range pieces {
		spec.Pieces = append(spec.Pieces, &protos.ModelProto_SentencePiece{Piece: &p.Text, Score: &p.Score})
	}
	file, err := proto.Marshal(spec)
	if err == nil {
		m, err = Read(file)
	}
	if err != nil {
		panic(err) // all but the pieces has been read before, so the caller gave an empty one
	}
	return m
}
