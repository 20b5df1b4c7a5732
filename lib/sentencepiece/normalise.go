package sentencepiece

import (
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf8"
)

// normalise applies the model's replacements, which are usually NFKC's, and writes each space as Space.
func (m *Model) normalise(text string) string {
	var out strings.Builder
	squeeze := m.spec.NormalizerSpec.GetRemoveExtraWhitespaces()
	if text != "" && m.spec.NormalizerSpec.GetAddDummyPrefix() {
		out.WriteString(Space)
	}
	for afterSpace := true; text != ""; {
		part, size := m.charsmap.replace(text)
		if text = text[size:]; squeeze && afterSpace {
			part = strings.TrimLeft(part, " ")
		}
		if part != "" {
			out.WriteString(strings.ReplaceAll(part, " ", Space))
			afterSpace = strings.HasSuffix(part, " ")
		}
	}
	if squeeze {
		return strings.TrimRight(out.String(), Space)
	}
	return out.String()
}

// A charsmap is a double-array trie, in the layout of Darts-clone, from texts to their replacements.
type charsmap struct {
	units        []byte // each is a little-endian uint32
	replacements string // each ends in NUL
}

func readCharsmap(data []byte) (charsmap, error) {
	if len(data) == 0 {
		return charsmap{}, nil
	}
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return charsmap{}, errors.New("it is damaged: its table of characters is cut short")
	}
	end := 4 + binary.LittleEndian.Uint32(data)
	return charsmap{data[4:end], string(data[end:])}, nil
}

// The fields of a unit.
const (
	isValue = 1 << 31
	hasLeaf = 1 << 8
	label   = isValue | 0xff
)

func offset(unit uint32) uint32 { return unit >> 10 << (unit & (1 << 9) >> 6) }

// unit matches nothing outside the array.
func (c charsmap) unit(i uint32) uint32 {
	if int(i) >= len(c.units)/4 {
		return isValue
	}
	return binary.LittleEndian.Uint32(c.units[4*i:])
}

// replace returns what stands for the longest start of text that has a replacement, or else for its first character.
func (c charsmap) replace(text string) (replacement string, size int) {
	r, size := utf8.DecodeRuneInString(text)
	if replacement = text[:size]; r == utf8.RuneError {
		replacement = string(r)
	}
	node := offset(c.unit(0))
	for i := range len(text) {
		node ^= uint32(text[i])
		unit := c.unit(node)
		if unit&label != uint32(text[i]) {
			break
		}
		if node ^= offset(unit); unit&hasLeaf != 0 {
			replacement, _, _ = strings.Cut(c.replacements[min(int(c.unit(node)&^isValue), len(c.replacements)):], "\x00")
			size = i + 1
		}
	}
	return replacement, size
}
