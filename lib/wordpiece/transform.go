package wordpiece

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

// Transform fits a child's vocabulary into the rows of a parent's that never saw it (Kocmi and Bojar 2020). A piece
// that both have keeps the parent's id, and so what the parent knows of it. Each other piece of the child takes the
// row of one of the parent's own, the rarest first. If there are too few rows, the child's rarest pieces go.
func Transform(parent, child *Vocab) (*Vocab, error) {
	isLetter := func(piece string) bool { return utf8.RuneCountInString(piece) == 1 }
	wanted := slices.Clone(child.pieces)
	for i := len(wanted) - 1; i >= reserved && len(wanted) > parent.Size(); i-- {
		if !isLetter(wanted[i]) { // without its letters, text could not be spelt
			wanted = slices.Delete(wanted, i, i+1)
		}
	}
	if len(wanted) > parent.Size() {
		return nil, fmt.Errorf("the child has %d characters, and the parent only %d pieces; use a parent with a larger vocabulary", len(wanted), parent.Size())
	}
	has := func(pieces []string) map[string]bool {
		set := map[string]bool{}
		for _, piece := range pieces[reserved:] {
			set[piece] = true
		}
		return set
	}
	inParent, inChild := has(parent.pieces), has(wanted)
	pieces, row := slices.Clone(parent.pieces), parent.Size()-1
	for _, piece := range slices.Backward(wanted[reserved:]) {
		if !inParent[piece] {
			for inChild[pieces[row]] {
				row--
			}
			pieces[row] = piece
		}
	}
	return newVocab(pieces), nil
}
