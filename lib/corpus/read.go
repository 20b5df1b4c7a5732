package corpus

import (
	"bufio"
	"bytes"
	"compress/gzip"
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

// A LineReader turns bytes into lines of text.
//
// Only LF ends a line, and a CR just before it is dropped: a stray CR, U+0085
// or U+2028 must not shift one side of a corpus against the other. The last
// line needs no LF. A byte order mark selects UTF-16 if it says so; all other text must be UTF-8. It is removed
// from the start of any line, since joined files have several. Nothing is trimmed or normalised.
type LineReader struct {
	text   *bufio.Reader
	name   string
	number int
	err    error // what the next read gives, if that is known
}

// NewLineReader reads r, which errors call name. It waits for the first byte.
func NewLineReader(r io.Reader, name string) *LineReader {
	text := bufio.NewReaderSize(r, 1<<16)
	// The decoder waits for three bytes, and a typed line may have fewer. No UTF-8 starts as a mark of UTF-16 does.
	first, err := text.Peek(1)
	if err == nil && first[0] >= 0xfe {
		text = bufio.NewReaderSize(transform.NewReader(text, unicode.BOMOverride(transform.Nop)), 1<<16)
	}
	return &LineReader{text: text, name: name, err: err}
}

// Number returns that of the line last read, counted from 1.
func (r *LineReader) Number() int { return r.number }

// Next returns the next line, or [io.EOF] after the last.
func (r *LineReader) Next() (string, error) {
	r.number++
	var line string
	if r.err == nil {
		line, r.err = readLine(r.text)
	}
	err, last := r.err, errors.Is(r.err, io.EOF)
	switch {
	case r.number <= 2 && strings.Contains(line, "\x00"): // later, it is just a character
		err = errors.New("a zero byte, as in UTF-16 without a byte order mark; save the file as UTF-8 text, or convert it with iconv")
	case last && r.number == 1 && strings.Contains(strings.TrimSuffix(line, "\r"), "\r"):
		err = errors.New("it holds CR but no LF, so its lines are unclear; save it with LF or CRLF line endings")
	case last:
		err = nil
	}
	if err != nil {
		return "", fmt.Errorf("%s, line %d: %w", r.name, r.number, err)
	}
	if line = strings.TrimPrefix(line, "\ufeff"); line == "" {
		return "", io.EOF
	}
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), nil
}

// Lines streams the lines of r by the rules of [LineReader], unzipping it if it is gzipped. An error ends the sequence.
func Lines(r io.Reader, name string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		plain, err := unpack(r)
		if err != nil {
			yield("", fmt.Errorf("%s: %w", name, err))
			return
		}
		for lines := NewLineReader(plain, name); ; {
			if line, err := lines.Next(); errors.Is(err, io.EOF) || !yield(line, err) || err != nil {
				return
			}
		}
	}
}

// unpack unzips gzipped text, and refuses the containers that people mistake for text.
func unpack(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	_, _ = buffered.Peek(1) // one read only, so that a typed line is not kept waiting; the next read reports any error
	start, _ := buffered.Peek(buffered.Buffered())
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return gzip.NewReader(buffered)
	case bytes.HasPrefix(start, []byte("PK\x03\x04")), bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("a spreadsheet, document or zip archive, not text; save it as UTF-8 text, with a tab between any columns (TSV)")
	}
	return buffered, nil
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
		case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum):
			return "", errors.New("the gzipped file is cut short or damaged; copy or download it again")
		case (err == nil || errors.Is(err, io.EOF)) && !utf8.ValidString(line.String()):
			return "", errors.New("not valid UTF-8; save the file as UTF-8 text, or convert it with iconv")
		}
		return line.String(), err
	}
}

// StreamStored streams the lines of a file that Heirloom wrote, by the rules of [Verbatim].
func StreamStored(path string) Stream[string] {
	return func(visit func(string) error) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		return Verbatim(file, visit)
	}
}

// Verbatim visits lines whatever they hold. [Lines] would take what starts the first sentences for a sign of
// the encoding, and any sentence can come first in a sample or a table.
func Verbatim(r io.Reader, visit func(string) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 1<<16), MaxLineBytes)
	for lines.Scan() {
		if err := visit(lines.Text()); err != nil {
			return err
		}
	}
	return lines.Err()
}

// ReadLines returns the lines of a file, by the rules of [Lines].
func ReadLines(path string) (lines []string, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	for line, err := range Lines(file, path) {
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	return lines, nil
}
