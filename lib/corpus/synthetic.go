package corpus

import (
	"slices"
	"unicode"
)

// The two signs by which Kocmi (2020, §2.2) drops a bad backtranslation. The paper defines neither exactly.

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

// Scripts maps the name of each writing system, such as "Latin", to its share of a text's letters.
type Scripts map[string]float64

// ScriptsOf counts the letters of lines by script.
func ScriptsOf(lines []string) Scripts {
	scripts, _ := ScriptsIn(StreamOf(lines)) // which cannot fail
	return scripts
}

// ScriptsIn is ScriptsOf for a stream.
func ScriptsIn(lines Stream[string]) (Scripts, error) {
	counts := map[rune]int{}
	err := lines.Each(func(line string) {
		for _, r := range line {
			counts[r]++
		}
	})
	scripts, total := Scripts{}, 0
	for r, n := range counts {
		if name := scriptOf(r); name != "" {
			scripts[name] += float64(n)
			total += n
		}
	}
	for name := range scripts {
		scripts[name] /= float64(total)
	}
	return scripts, err
}

// scriptOf returns "" for all but letters, and for the letters that scripts share.
func scriptOf(r rune) string {
	if unicode.IsLetter(r) && !unicode.Is(unicode.Common, r) {
		for name, table := range unicode.Scripts {
			if unicode.Is(table, r) {
				return name
			}
		}
	}
	return ""
}

// Foreign returns a test for lines with a letter of a script that makes up under 1% of s. For Inuktitut's
// syllabics that is the paper's Latin filter, and it suits any other language.
func (s Scripts) Foreign() func(line string) bool {
	own := []*unicode.RangeTable{unicode.Common}
	for name, share := range s {
		if share >= 0.01 {
			own = append(own, unicode.Scripts[name])
		}
	}
	return func(line string) bool {
		return slices.ContainsFunc([]rune(line), func(r rune) bool { return unicode.IsLetter(r) && !unicode.In(r, own...) })
	}
}
