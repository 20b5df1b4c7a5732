package corpus

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLineBytes limits a line, with its ending, as UTF-8. It is far above any
// sentence, and stops a file without line breaks from filling the memory.
const MaxLineBytes = 16 << 20

// Lines streams the lines of r, which errors call name. An error ends the sequence.
//
// Only LF ends a line, and a CR just before it is dropped: a stray CR, U+0085
// or U+2028 must not shift one side of a corpus against the other. The last
// line needs no LF. A byte order mark is removed, and selects UTF-16 if it says
// so; all other text must be UTF-8. Nothing is trimmed or normalised.
func Lines(r io.Reader, name string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		text := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
		for number := 1; ; number++ {
			line, err := readLine(text)
			last := errors.Is(err, io.EOF)
			if err != nil && !last {
				yield("", fmt.Errorf("%s, line %d: %w", name, number, err))
				return
			}
			if line != "" && !yield(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), nil) || last {
				return
			}
		}
	}
}

// readLine is ReadString with a limit on the length and a check of the encoding.
func readLine(text *bufio.Reader) (string, error) {
	var line strings.Builder
	for {
		part, err := text.ReadSlice('\n')
		line.Write(part)
		switch {
		case line.Len() > MaxLineBytes:
			return "", fmt.Errorf("longer than %d MiB; put one sentence on each line, and end lines with LF or CRLF", MaxLineBytes>>20)
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case (err == nil || errors.Is(err, io.EOF)) && !utf8.ValidString(line.String()):
			return "", errors.New("not valid UTF-8; save the file as UTF-8 text, or convert it with iconv")
		}
		return line.String(), err
	}
}

// ReadLines returns the lines of a file, by the rules of [Lines].
func ReadLines(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var lines []string
	for line, err := range Lines(file, path) {
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// ReadParallel pairs each line of one file with the same line of the other.
func ReadParallel(sourcePath, targetPath string) (Corpus, error) {
	sources, err := ReadLines(sourcePath)
	if err != nil {
		return nil, err
	}
	targets, err := ReadLines(targetPath)
	if err != nil {
		return nil, err
	}
	if len(sources) != len(targets) {
		return nil, fmt.Errorf("%s has %d lines but %s has %d; each line of one must translate the same line of the other",
			sourcePath, len(sources), targetPath, len(targets))
	}
	c := make(Corpus, len(sources))
	for i := range c {
		c[i] = Pair{Source: sources[i], Target: targets[i]}
	}
	return c, nil
}
