package catalog

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

var segment = regexp.MustCompile(`(?i)^\s*<seg\b[^>]*>(.*)</seg>`)

// segments returns the sentences of one of WMT's SGML files. No parser accepts these: each <seg> has a line to
// itself, with & and < left as they are. So, like sacreBLEU, it takes the text between the tags unchanged.
func segments(r io.Reader, name string) ([]string, error) {
	var lines []string
	number := 0
	for line, err := range corpus.Lines(r, name) {
		if number++; err != nil {
			return nil, err
		}
		if match := segment.FindStringSubmatch(line); match != nil {
			lines = append(lines, oneLine(match[1]))
		} else if strings.Contains(strings.ToLower(line), "<seg ") {
			return nil, fmt.Errorf("%s, line %d: a <seg> must start and end its line", name, number)
		}
	}
	return lines, nil
}
