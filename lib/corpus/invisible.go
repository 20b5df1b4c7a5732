package corpus

import (
	"strings"
	"unicode"
)

// Invisible reports whether r neither shows nor is white space: a soft hyphen, a bidi mark, a joiner, a
// variation selector, a filler or a control character.
func Invisible(r rune) bool {
	if r <= unicode.MaxASCII || unicode.IsControl(r) {
		return unicode.IsControl(r) && !IsSpace(r)
	}
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r) // format characters that show, such as Arabic's end of a verse
}

// Blank reports whether line has nothing visible.
func Blank(line string) bool {
	return !strings.ContainsFunc(line, func(r rune) bool { return !IsSpace(r) && !Invisible(r) })
}
