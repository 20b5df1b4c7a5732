package wordpiece

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Rule says where a word ends, and so what a subword can span. A vocabulary encodes by the rule it was learnt with.
type Rule uint8

const (
	// Tensor2Tensor ends a word at anything but a letter or a digit, as the papers do. In a script that writes
	// vowels or tones as combining marks, that leaves about one letter to a subword.
	Tensor2Tensor Rule = iota
	// KeepMarks lets a word go on through combining marks, joiners and Tibetan's syllable dot.
	KeepMarks
	// SentencePiece is the rule of a [Marian] vocabulary. None is learnt with it.
	SentencePiece
)

// String returns its name in a vocabulary file.
func (rule Rule) String() string {
	return [...]string{"tensor2tensor", "keep-marks", "sentencepiece"}[rule]
}

func startsWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// ExtendsWord reports whether r, which cannot start a word, belongs to one that it follows.
func (rule Rule) ExtendsWord(r rune) bool {
	if rule != KeepMarks {
		return false
	}
	switch r {
	case '\u200c', '\u200d', '\u180e': // ZWNJ, ZWJ and Mongolian's vowel separator shape the letters of one word
		return true
	case '\u0f0b', '\u0f0c': // Tibetan's tsheg follows every syllable, and would double the tokens
		return true
	}
	return unicode.IsMark(r)
}

// pretokens cuts text into words and the runs of other characters between them. A single
// space between two words is left out, since joinPretokens can put it back.
func (rule Rule) pretokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, inWord := 0, false
		for i, r := range text {
			isWord := startsWord(r) || inWord && rule.ExtendsWord(r)
			if i > 0 && isWord != inWord {
				if pretoken := text[start:i]; (pretoken != " " || start == 0) && !yield(pretoken) {
					return
				}
				start = i
			}
			inWord = isWord
		}
		if text != "" {
			yield(text[start:])
		}
	}
}

// joinPretokens is the inverse of pretokens. It needs no rule, as the rules agree on what starts a word.
func joinPretokens(parts []string) string {
	var text strings.Builder
	afterWord := false
	for _, pretoken := range parts {
		first, _ := utf8.DecodeRuneInString(pretoken)
		isWord := startsWord(first)
		if isWord && afterWord {
			text.WriteByte(' ')
		}
		text.WriteString(pretoken)
		afterWord = isWord
	}
	return text.String()
}
