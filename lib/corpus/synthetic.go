package corpus

import (
	"slices"
	"unicode"
)

// Kocmi (2020, §2.2) drops a backtranslation that repeats itself or has a foreign script ([ScriptFilter]).
// The paper defines neither exactly.

// Repeats reports whether line is stuck in a loop: some text with a letter in it comes three times in a row, over
// at least 12 characters. It looks at characters, since a language with long words also loops within one.
func Repeats(line string) bool {
	const longestUnit, shortestLoop = 60, 12
	text := []rune(line + " ") // so that the last word ends like the others
	for unit := 1; unit <= min(longestUnit, len(text)/3); unit++ {
		run := 0 // of characters that equal the one a unit earlier
		for i := unit; i < len(text); i++ {
			if run++; text[i] != text[i-unit] {
				run = 0
			}
			if unit+run == max(3*unit, shortestLoop) && slices.ContainsFunc(text[i-unit:i], unicode.IsLetter) {
				return true
			}
		}
	}
	return false
}
