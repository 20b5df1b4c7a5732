package corpus

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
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
			if last && number == 1 && strings.Contains(strings.TrimSuffix(line, "\r"), "\r") {
				err, last = errors.New("it holds CR but no LF, so its lines are unclear; save it with LF or CRLF line endings"), false
			}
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

// ReadAligned returns the lines of files that must match line by line. Blank
// lines at the end of one, beyond the length of the shortest, are dropped.
func ReadAligned(paths ...string) ([][]string, error) {
	files, shortest := make([][]string, len(paths)), 0
	for i, path := range paths {
		var err error
		if files[i], err = ReadLines(path); err != nil {
			return nil, err
		}
		if len(files[i]) < len(files[shortest]) {
			shortest = i
		}
	}
	for i, lines := range files {
		n := len(files[shortest])
		if slices.ContainsFunc(lines[n:], func(line string) bool { return CountWords(line) > 0 }) {
			a, b := min(i, shortest), max(i, shortest)
			return nil, fmt.Errorf("%s has %d lines but %s has %d; each line of one must match the same line of the other",
				paths[a], len(files[a]), paths[b], len(files[b]))
		}
		files[i] = lines[:n]
	}
	return files, nil
}

// ReadParallel pairs each line of one file with the same line of the other.
func ReadParallel(sourcePath, targetPath string) (Corpus, error) {
	sides, err := ReadAligned(sourcePath, targetPath)
	if err != nil {
		return nil, err
	}
	return Zip(sides[0], sides[1]), nil
}
