package wordpiece

import (
	"fmt"
	"slices"
)

// Extend adds to a parent's vocabulary those of a child's subwords that it lacks. The parent's keep their ids, and so
// what it knows of them. The result has the child's rule, without which the child's subwords could not be reached.
func Extend(parent, child *Vocab) *Vocab {
	subwords, has := slices.Clone(parent.subwords), map[string]bool{}
	for _, subword := range parent.subwords[reserved:] {
		has[subword] = true
	}
	for _, subword := range child.subwords[reserved:] {
		if !has[subword] {
			subwords = append(subwords, subword)
		}
	}
	return newVocab(subwords, child.rule)
}

// Spell returns the ids with which v writes one of the subwords of a vocabulary that was made from it.
func (v *Vocab) Spell(child *Vocab, id int32) (ids []int32) {
	subword := child.subwords[id]
	switch {
	case int(id) < len(v.subwords) && v.subwords[id] == subword:
		return []int32{id}
	case v.marian != nil && child.SentencePiece(Source).Has(subword):
		return v.marian.spell(Source, subword)
	case v.marian != nil:
		return v.marian.spell(Target, subword)
	}
	var text []byte
	for _, r := range subword {
		if v.alphabet[r] {
			text = append(text, string(r)...)
		} else {
			text = fmt.Appendf(text, `\%d;`, r)
		}
	}
	return v.appendIDs(nil, text)
}
