package corpus

import (
	"slices"
	"strings"
	"unicode"
)

// InWord reports whether r is a letter, a digit or an accent.
func InWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || r > unicode.MaxLatin1 && unicode.IsMark(r)
}

// Normalise makes lines equal that differ only in case, punctuation and spacing.
func Normalise(line string) string {
	return strings.Map(func(r rune) rune {
		if !InWord(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, line)
}

// A Set holds sentences, whatever their case, punctuation and spacing.
type Set map[string]bool

// SetOf returns the sentences on both sides of the corpora.
func SetOf(corpora ...Corpus) Set {
	s := Set{}
	for _, c := range corpora {
		for _, p := range c {
			s.Add(p)
		}
	}
	return s
}

// Add puts both sides of p into the set.
func (s Set) Add(p Pair) { s[Normalise(p.Source)], s[Normalise(p.Target)] = true, true }

// Has reports whether line is in the set. A line with no letter or digit never is.
func (s Set) Has(line string) bool {
	line = Normalise(line)
	return line != "" && s[line]
}

// Shares reports whether either side of p is in the set.
func (s Set) Shares(p Pair) bool { return s.Has(p.Source) || s.Has(p.Target) }

// Without drops the pairs that have either side in the set, such as those of a test set.
func (c Corpus) Without(s Set) Corpus {
	return slices.DeleteFunc(slices.Clone(c), s.Shares)
}
