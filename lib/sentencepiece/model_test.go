package sentencepiece

import (
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/go-huggingface/tokenizers/sentencepiece/private/protos"
	"google.golang.org/protobuf/proto"
)

// Package exchange compares this with SentencePiece itself, and so covers the table of characters.

func TestTheLikeliestPiecesWinAndUnknownCharactersJoin(t *testing.T) {
	m := Empty().With([]Piece{{"▁", -1}, {"a", -2}, {"b", -2}, {"c", -2}, {"▁ab", -6}, {"bc", -1}})
	for text, want := range map[string]string{"abc": "▁ a bc", "  a  xyzb ": "▁ a ▁ xyz b", "": "", " ": "", "a\xff": "▁ a \ufffd"} {
		if got := strings.Join(m.Encode(text), " "); got != want {
			t.Errorf("%q is cut into %q, want %q", text, got, want)
		}
	}
	if m.Has("▁a") || !m.Has("▁ab") {
		t.Error("the start of a piece is no piece")
	}
}

func TestExtendJoinsFrequentNeighboursOnly(t *testing.T) {
	parent := Empty().With([]Piece{{"▁", -3}, {"▁kala", -4}, {"mees", -5}, {".", -2}})
	words := parent.Count(append(slices.Repeat([]string{"kalamees ᐃᖃᓗᒃ."}, minCount), "kalaõ"))
	child := parent.Complete(words).Extend(words, 50)
	if got := child.Encode("kalamees ᐃᖃᓗᒃ. kalaõ"); !slices.Equal(got, []string{"▁kalamees", "▁ᐃᖃᓗᒃ", ".", "▁kala", "õ"}) {
		t.Errorf("got %q", got)
	}
	complete := parent.Complete(words)
	if added := len(complete.Extend(words, 2).Pieces()) - len(complete.Pieces()); added != 2 {
		t.Errorf("%d pieces were added, of at most 2", added)
	}
}

func TestOtherKindsOfModelAreRefused(t *testing.T) {
	for want, change := range map[string]func(*protos.ModelProto){
		"only unigram": func(m *protos.ModelProto) {
			m.TrainerSpec = &protos.TrainerSpec{ModelType: protos.TrainerSpec_BPE.Enum()}
		},
		"byte pieces": func(m *protos.ModelProto) { m.Pieces[0].Type = protos.ModelProto_SentencePiece_BYTE.Enum() },
		"cut short":   func(m *protos.ModelProto) { m.NormalizerSpec.PrecompiledCharsmap = []byte{0xff, 0xff, 0xff, 0xff, 0} },
	} {
		spec := Empty().spec
		change(spec)
		file, _ := proto.Marshal(spec)
		if _, err := Read(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
