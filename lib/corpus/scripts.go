package corpus

import (
	"unicode"
	"unicode/utf8"
)

// Scripts maps the name of each writing system, such as "Latin", to its share of a text's letters.
type Scripts map[string]float64

// ScriptsOf counts the letters of lines by script.
func ScriptsOf(lines []string) Scripts {
	scripts, _ := countScripts(StreamOf(lines)) // which cannot fail
	return scripts
}

func countScripts(lines Stream[string]) (Scripts, error) {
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

// unspacedScripts put no spaces between words.
var unspacedScripts = []string{"Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan", "Yi", "Javanese", "Balinese", "Tai_Tham"}

// Unspaced reports whether lines are in a language that puts no spaces between words, such as Khmer or Chinese.
// Then nothing that counts words means much, and that includes BLEU.
func Unspaced(lines []string) bool {
	share := 0.0
	scripts := ScriptsOf(lines)
	for _, name := range unspacedScripts {
		share += scripts[name]
	}
	characters, words := 0, 0
	for _, line := range lines {
		characters, words = characters+utf8.RuneCountInString(line), words+CountWords(line)
	}
	return characters > 20*words || share > 0.5 && characters > 6*words // else someone has put the spaces in
}
