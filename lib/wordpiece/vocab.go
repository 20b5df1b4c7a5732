// Package wordpiece builds and applies the subword vocabularies of
// Tensor2Tensor 1.11, and the balanced vocabulary that a parent shares with
// its child.
//
// Text is cut into tokens, each token is escaped and ended with an underscore,
// and the result is covered greedily with the longest pieces that fit. There is
// no unknown piece: a character outside the alphabet is spelt as its number.
package wordpiece

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode/utf8"
)

// The reserved ids. No text encodes to them.
const (
	Pad = 0 // fills a batch
	EOS = 1 // ends a sentence

	reserved = 2
)

// The names of the reserved ids. With an underscore, they open a vocabulary.
const (
	padName = "<pad>"
	eosName = "<EOS>"
)

// A Vocab is a numbered list of pieces. It never changes, and is safe for concurrent use.
type Vocab struct {
	pieces   []string // by id, the reserved ones included
	alphabet alphabet // the characters that are pieces
	trie     trie
}

func newVocab(pieces []string) *Vocab {
	v := &Vocab{pieces: pieces, alphabet: alphabet{}, trie: newTrie(pieces[reserved:])}
	for _, piece := range pieces[reserved:] {
		if r, size := utf8.DecodeRuneInString(piece); size == len(piece) {
			v.alphabet[r] = true
		}
	}
	return v
}

// Size returns the number of ids, Pad and EOS included.
func (v *Vocab) Size() int { return len(v.pieces) }

// Hash identifies the pieces and their ids: it is the SHA-256, in hexadecimal,
// of the file that Write makes.
func (v *Vocab) Hash() string {
	sum := sha256.Sum256(v.file())
	return hex.EncodeToString(sum[:])
}

// Encode returns the ids of text, without EOS. Bytes that are not UTF-8 count as U+FFFD.
func (v *Vocab) Encode(text string) []int32 {
	ids := make([]int32, 0, len(text)/3)
	var escaped []byte
	for token := range tokens(text) {
		escaped = v.alphabet.appendEscaped(escaped[:0], token)
		for rest := escaped; len(rest) > 0; {
			index, size := v.trie.longest(rest)
			ids = append(ids, reserved+index)
			rest = rest[size:]
		}
	}
	return ids
}

// Pieces returns the pieces that Encode chooses, escaped as the vocabulary holds them.
func (v *Vocab) Pieces(text string) []string {
	ids := v.Encode(text)
	pieces := make([]string, len(ids))
	for i, id := range ids {
		pieces[i] = v.pieces[id]
	}
	return pieces
}

// Decode is the exact inverse of Encode for any valid UTF-8.
// Pad, EOS and ids outside the vocabulary contribute nothing.
func (v *Vocab) Decode(ids []int32) string {
	var escaped strings.Builder
	for _, id := range ids {
		if reserved <= id && int(id) < len(v.pieces) {
			escaped.WriteString(v.pieces[id])
		}
	}
	var parts []string
	for part := range strings.SplitSeq(escaped.String(), "_") {
		if part != "" {
			parts = append(parts, unescape(part))
		}
	}
	return joinTokens(parts)
}

// DecodeLine is Decode for a model's output, which can spell any character by
// its number. Whatever some program takes for a line break becomes a space, so
// that one translation is always one line.
func (v *Vocab) DecodeLine(ids []int32) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("\n\v\f\r\x1c\x1d\x1e\u0085\u2028\u2029", r) {
			return ' '
		}
		return r
	}, v.Decode(ids))
}
