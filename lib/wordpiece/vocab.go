// Package wordpiece builds and applies the subword vocabularies of
// Tensor2Tensor 1.11, and the balanced vocabulary that a parent shares with
// its child.
//
// Text is cut into pretokens (words, and the runs between them) by a [Rule].
// Each is escaped and ended with an underscore, and the result is covered
// greedily with the longest subwords that fit. There is no unknown token: a
// character outside the alphabet is spelt as its number.
//
// A model from OPUS-MT brings a [Marian] vocabulary, which SentencePiece cuts.
package wordpiece

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/lib/sentencepiece"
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

// A Vocab is a numbered list of subwords. It never changes, and is safe for concurrent use.
type Vocab struct {
	subwords []string // by id, the reserved ones included
	alphabet alphabet // the characters that are subwords
	trie     trie
	rule     Rule
	marian   *marian // unless nil, in place of the alphabet and the trie
}

func newVocab(subwords []string, rule Rule) *Vocab {
	v := &Vocab{subwords: subwords, alphabet: alphabet{}, trie: newTrie(subwords[reserved:]), rule: rule}
	for _, subword := range subwords[reserved:] {
		if r, size := utf8.DecodeRuneInString(subword); size == len(subword) {
			v.alphabet[r] = true
		}
	}
	return v
}

// Subword returns the subword with an id, escaped as the vocabulary holds it.
func (v *Vocab) Subword(id int32) string { return v.subwords[id] }

// Size returns the number of ids, Pad and EOS included.
func (v *Vocab) Size() int { return len(v.subwords) }

// Rule returns the rule by which the vocabulary was learnt, and encodes.
func (v *Vocab) Rule() Rule { return v.rule }

// Has reports whether r is a subword. Any other character is spelt as its number, or is unknown to Marian.
func (v *Vocab) Has(r rune) bool {
	return v.alphabet[r] || v.marian != nil && v.marian.id(string(r)) != v.marian.unknown
}

// Hash identifies the rule, the subwords and their ids: it is the SHA-256, in hexadecimal,
// of the file that Write makes.
func (v *Vocab) Hash() string {
	sum := sha256.Sum256(v.file())
	return hex.EncodeToString(sum[:])
}

// Encode returns the ids of a source text, without EOS. Bytes that are not UTF-8 count as U+FFFD.
func (v *Vocab) Encode(text string) []int32 { return v.EncodeAs(Source, text) }

// EncodeAs is Encode for either side.
func (v *Vocab) EncodeAs(side Side, text string) []int32 {
	if v.marian != nil {
		return v.encodeMarian(side, text)
	}
	ids := make([]int32, 0, len(text)/3)
	var escaped []byte
	for pretoken := range v.rule.pretokens(text) {
		escaped = v.alphabet.appendEscaped(escaped[:0], pretoken)
		ids = v.appendIDs(ids, escaped)
	}
	return ids
}

// appendIDs covers escaped text greedily with the longest subwords.
func (v *Vocab) appendIDs(ids []int32, escaped []byte) []int32 {
	for len(escaped) > 0 {
		index, size := v.trie.longest(escaped)
		ids, escaped = append(ids, reserved+index), escaped[size:]
	}
	return ids
}

// Pieces returns the subwords that Encode chooses, escaped as the vocabulary holds them.
func (v *Vocab) Pieces(text string) []string {
	ids := v.Encode(text)
	subwords := make([]string, len(ids))
	for i, id := range ids {
		subwords[i] = v.subwords[id]
	}
	return subwords
}

// Decode is the exact inverse of Encode for any valid UTF-8, unless SentencePiece has normalised it.
// Pad, EOS, Marian's unknown token and ids outside the vocabulary contribute nothing.
func (v *Vocab) Decode(ids []int32) string {
	var escaped strings.Builder
	for _, id := range ids {
		if reserved <= id && int(id) < len(v.subwords) && (v.marian == nil || id != v.marian.unknown) {
			escaped.WriteString(v.subwords[id])
		}
	}
	if v.marian != nil {
		return strings.TrimSpace(strings.ReplaceAll(escaped.String(), sentencepiece.Space, " "))
	}
	var parts []string
	for part := range strings.SplitSeq(escaped.String(), "_") {
		if part != "" {
			parts = append(parts, unescape(part))
		}
	}
	return joinPretokens(parts)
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
