package corpus

import (
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// Clean composes accents, and turns each run of white space into one space or, at the ends, none.
// All text that a model reads has been through it. Most lines are clean already, and are not copied.
func Clean(line string) string {
	stable, compose, last := stableRunes(), false, ' '
	for _, r := range line {
		switch {
		case r == ' ' && last != ' ', int(r) < len(stable) && stable[r]:
		case IsSpace(r):
			return respace(line)
		default:
			compose = true
		}
		last = r
	}
	switch {
	case last == ' ':
		return respace(line)
	case compose:
		return norm.NFC.String(line)
	}
	return line
}

func respace(line string) string { return strings.Join(Words(norm.NFC.String(line)), " ") }

// stableRunes marks the characters that are not white space, and that composing neither changes nor joins to
// the one before. Outside ASCII, looking here is many times faster than asking norm.
var stableRunes = sync.OnceValue(func() *[1 << 16]bool {
	var stable [1 << 16]bool
	for r := range rune(len(stable)) {
		s := string(r)
		stable[r] = !IsSpace(r) && norm.NFC.PropertiesString(s).BoundaryBefore() && norm.NFC.IsNormalString(s)
	}
	return &stable
})
