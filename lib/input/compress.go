package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// bzip2 starts with letters, so the mark of its first block, or of its end, must follow them.
var bzip2Start = regexp.MustCompile(`^BZh[1-9](1AY&SY|\x17rE8P)`)

// decompress hands use the content of r, going by its first bytes.
func decompress(r io.Reader, name string, use func(io.Reader) error) error {
	buffered := bufio.NewReaderSize(r, 1<<16)
	// One read only, so that a typed line is not kept waiting.
	if _, err := buffered.Peek(1); errors.Is(err, io.EOF) {
		return use(strings.NewReader(""))
	} else if err != nil {
		return fileError(name, err)
	}
	peeked, _ := buffered.Peek(min(buffered.Buffered(), 10))
	var (
		plain io.Reader
		err   error
	)
	switch start := string(peeked); {
	case strings.HasPrefix(start, "\x1f\x8b"):
		plain, err = gzip.NewReader(buffered)
	case strings.HasPrefix(start, "\xfd7zXZ\x00"):
		plain, err = xz.NewReader(&xzFooter{r: buffered})
	case bzip2Start.MatchString(start):
		plain = bzip2.NewReader(buffered)
	case strings.HasPrefix(start, "\x28\xb5\x2f\xfd"), strings.HasPrefix(start, "P*M\x18"): // the second is pzstd's
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1)); err == nil {
			defer decoder.Close()
		}
		plain = decoder
	default:
		return use(buffered)
	}
	if err != nil {
		return fileError(name, damaged(err))
	}
	return use(unpacked{plain})
}

// An xzFooter reports a file that lacks its last bytes. Cut between two blocks, it would seem whole to the decoder.
type xzFooter struct {
	r    io.Reader
	last [2]byte // before any padding of zeros
}

func (x *xzFooter) Read(p []byte) (int, error) {
	n, err := x.r.Read(p)
	read := bytes.TrimRight(p[:n], "\x00")
	for _, b := range read[max(0, len(read)-2):] {
		x.last = [2]byte{x.last[1], b}
	}
	if errors.Is(err, io.EOF) && string(x.last[:]) != "YZ" {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// damaged does not wrap err, lest an early end pass for the end of the text.
func damaged(err error) error {
	return fmt.Errorf("the file is cut short or damaged (%s); copy or download it again", printable(err.Error()))
}

// unpacked gives the errors of a decompressor their remedy.
type unpacked struct{ r io.Reader }

func (u unpacked) Read(p []byte) (int, error) {
	n, err := u.r.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}
