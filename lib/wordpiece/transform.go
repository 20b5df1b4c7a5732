package wordpiece

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

// Transform fits a child's vocabulary into the rows of a parent's that never saw it (Kocmi and Bojar 2020). A subword
// that both have keeps the parent's id, and so what the parent knows of it. Each other subword of the child takes the
// row of one of the parent's own, the rarest first. If there are too few rows, the child's rarest subwords go.
// The result has the child's rule, without which the child's subwords could not be reached.
func Transform(parent, child *Vocab) (*Vocab, error) {
	isLetter := func(subword string) bool { return utf8.RuneCountInString(subword) == 1 }
	wanted := slices.Clone(child.subwords)
	for i := len(wanted) - 1; i >= reserved && len(wanted) > parent.Size(); i-- {
		if !isLetter(wanted[i]) { // without its letters, text could not be spelt
			wanted = slices.Delete(wanted, i, i+1)
		}
	}
	if len(wanted) > parent.Size() {
		return nil, fmt.Errorf("the child has %d characters, and the parent only %d subwords; use a parent with a larger vocabulary", len(wanted), parent.Size())
	}
	has := func(subwords []string) map[string]bool {
		set := map[string]bool{}
		for _, subword := range subwords[reserved:] {
			set[subword] = true
		}
		return set
	}
	inParent, inChild := has(parent.subwords), has(wanted)
	subwords, row := slices.Clone(parent.subwords), parent.Size()-1
	for _, subword := range slices.Backward(wanted[reserved:]) {
		if !inParent[subword] {
			for inChild[subwords[row]] {
				row--
			}
			subwords[row] = subword
		}
	}
	return newVocab(subwords, child.rule), nil
}
