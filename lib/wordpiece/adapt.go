package wordpiece

import (
	"hash/crc32"
	"slices"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/lib/sentencepiece"
)

// Fitting a Marian vocabulary to a child.

// EmptyMarian returns a Marian vocabulary that knows no text.
func EmptyMarian() *Vocab {
	v, _ := Marian([]string{MarianPad, MarianEOS, MarianUnknown}, sentencepiece.Empty(), sentencepiece.Empty()) // these are all that it needs
	return v
}

// Adapt gives one side of a Marian vocabulary every character of some lines, and up to n new subwords from them.
func (v *Vocab) Adapt(side Side, lines []string, n int) *Vocab {
	untagged := make([]string, len(lines))
	for i, line := range lines {
		_, untagged[i] = v.CutTag(line)
	}
	models, subwords := v.marian.models, slices.Clone(v.subwords)
	words := models[side].Count(untagged)
	if models[side] = models[side].Complete(words); n > 0 {
		models[side] = models[side].Extend(words, n)
	}
	missing := map[string]bool{} // which also has pieces that the parent's list left out
	for word := range words {
		for _, piece := range models[side].Segment(word) {
			missing[piece] = true
		}
		for _, r := range word {
			missing[string(r)] = true
		}
	}
	for _, piece := range models[side].Pieces() {
		if _, listed := v.marian.ids[piece.Text]; !listed && missing[piece.Text] {
			subwords = append(subwords, piece.Text)
		}
	}
	return withSubwords(subwords, models, side)
}

// Keep drops the subwords of a Marian vocabulary that are not wanted, apart from tags and single characters, with which any
// text can still be written. The ids close up.
func (v *Vocab) Keep(wanted func(id int32) bool) *Vocab {
	var subwords []string
	for id, subword := range v.subwords {
		if tag, _ := v.CutTag(subword); id < reserved || subword == MarianUnknown || tag != "" || utf8.RuneCountInString(subword) == 1 || wanted(int32(id)) {
			subwords = append(subwords, subword)
		}
	}
	return withSubwords(subwords, v.marian.models, Source, Target)
}

// withSubwords takes from the models of some sides the pieces that are not listed, and so would be read as unknown.
func withSubwords(subwords []string, models [2]*sentencepiece.Model, sides ...Side) *Vocab {
	v, _ := Marian(subwords, models[Source], models[Target]) // the special subwords come from a vocabulary
	for _, side := range sides {
		v.marian.models[side] = models[side].With(slices.DeleteFunc(slices.Clone(models[side].Pieces()), func(p sentencepiece.Piece) bool {
			return v.marian.id(p.Text) == v.marian.unknown
		}))
	}
	return v
}

// spell returns the ids with which one side writes a subword. A character that it lacks borrows two pieces, picked by a
// hash: as unknown tokens, all the characters of a new script would start alike, and as the unlikeliest of outputs.
func (m *marian) spell(side Side, subword string) (ids []int32) {
	if id, listed := m.ids[subword]; listed {
		return []int32{id}
	}
	pieces := m.models[side].Pieces()
	for _, piece := range m.models[side].Segment(subword) {
		if id := m.id(piece); id != m.unknown || len(pieces) == 0 {
			ids = append(ids, id)
			continue
		}
		for _, r := range piece {
			hash := int(crc32.ChecksumIEEE([]byte(string(r))))
			ids = append(ids, m.id(pieces[hash%len(pieces)].Text), m.id(pieces[hash/len(pieces)%len(pieces)].Text))
		}
	}
	return ids
}
