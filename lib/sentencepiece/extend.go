package sentencepiece

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words says how often each normalised word occurs in a text.
type Words map[string]int

// Count finds the words of some lines.
func (m *Model) Count(lines []string) Words {
	words := Words{}
	for _, line := range lines {
		for text := m.normalise(line); text != ""; {
			end := len(text)
			if next := strings.Index(text[1:], Space); next >= 0 {
				end = 1 + next
			}
			words[text[:end]]++
			text = text[end:]
		}
	}
	return words
}

// Complete adds the characters of words that m lacks, so that none is unknown.
func (m *Model) Complete(words Words) *Model {
	counts, total := map[string]int{}, 0
	for word, n := range words {
		for _, r := range word {
			if total += n; !m.Has(string(r)) {
				counts[string(r)] += n
			}
		}
	}
	pieces := slices.Clone(m.pieces)
	for _, character := range byCount(counts) {
		pieces = append(pieces, Piece{character, logOf(counts[character], total)})
	}
	return m.With(pieces)
}

const (
	rounds       = 10 // of merging; a piece can double in length in each
	minCount     = 5  // a rarer piece would not be learnt from so few examples
	longestPiece = 16 // in characters, as in SentencePiece
)

// Extend adds up to n pieces. Each joins two that are often neighbours in words, as in byte-pair encoding, so it is a
// run of pieces that a model trained with m knows.
func (m *Model) Extend(words Words, n int) *Model {
	for round := range rounds {
		counts, apart, total := map[string]int{}, map[string]float32{}, 0
		for word, count := range words {
			pieces := m.Segment(word)
			total += count * len(pieces)
			for i := 1; i < len(pieces); i++ {
				if joined := pieces[i-1] + pieces[i]; canJoin(joined) && !m.Has(joined) {
					counts[joined] += count
					apart[joined] = min(apart[joined], m.scores[pieces[i-1]]+m.scores[pieces[i]])
				}
			}
		}
		maps.DeleteFunc(counts, func(_ string, count int) bool { return count < minCount })
		if len(counts) == 0 {
			break
		}
		pieces := slices.Clone(m.pieces)
		for _, joined := range byCount(counts)[:min(len(counts), n/(rounds-round))] {
			pieces = append(pieces, Piece{joined, max(logOf(counts[joined], total), apart[joined]+1)}) // it must beat its parts
			n--
		}
		m = m.With(pieces)
	}
	return m
}

// canJoin keeps punctuation and digits out of new pieces.
func canJoin(piece string) bool {
	return utf8.RuneCountInString(piece) <= longestPiece &&
		!strings.ContainsFunc(strings.TrimPrefix(piece, Space), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.Cf) })
}

func byCount(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
}

func logOf(count, total int) float32 { return float32(math.Log(float64(count) / float64(total))) }
