package catalog

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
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

// segmentsOf returns the sentences of one member of a gzipped tar archive. Nothing is unpacked to disk.
func segmentsOf(archive io.Reader, member string) ([]string, error) {
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return nil, err
	}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("it does not hold %s", member)
		} else if err != nil {
			return nil, err
		}
		if path.Clean(header.Name) == member {
			return segments(files, member)
		}
	}
}
