package corpus

import (
	"strings"
	"unicode"
)

// IsSpace reports whether r separates words. It follows Python, in which
// Tensor2Tensor and sacreBLEU are written: that adds U+001C to U+001F to
// Unicode's white space.
func IsSpace(r rune) bool {
	return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f'
}

// Words splits line at white space.
func Words(line string) []string {
	return strings.FieldsFunc(line, IsSpace)
}

// CountWords returns len(Words(line)) without building the list.
func CountWords(line string) int {
	n := 0
	for range strings.FieldsFuncSeq(line, IsSpace) {
		n++
	}
	return n
}

// HasWords reports whether line has from least to most words, both included.
func HasWords(line string, least, most int) bool {
	n := CountWords(line)
	return least <= n && n <= most
}
