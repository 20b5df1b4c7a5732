package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A file is bytes that can be read many times: on disk, spooled from a pipe, or in an archive.
type file struct {
	name   string // for messages
	path   string // as given, or within the archive
	stored string // its own name, if it is alone in the archive at path
	size   int64
	member bool // of an archive

	// raw hands the stored bytes to use. Outside an archive they are an [io.SectionReader].
	raw func(use func(io.Reader) error) error
}

const stdinName = "standard input"

func openFile(path string, stdin io.Reader) (file, error) {
	if path == stdinPath {
		return spool(stdin, stdinName, path)
	}
	name := printable(path)
	first, err := os.Stat(path)
	switch {
	case err != nil:
		return file{}, fileError(name, err)
	case first.IsDir():
		return file{}, fmt.Errorf("%s is a directory; give a file", name)
	case !first.Mode().IsRegular():
		pipe, err := os.Open(path)
		if err != nil {
			return file{}, fileError(name, err)
		}
		defer pipe.Close()
		return spool(pipe, name, path)
	}
	return file{name: name, path: path, size: first.Size(), raw: func(use func(io.Reader) error) error {
		f, err := os.Open(path)
		if err != nil {
			return fileError(name, err)
		}
		defer f.Close()
		// What was checked on one pass must be what is trained on after the next.
		if now, err := f.Stat(); err != nil || now.Size() != first.Size() || !now.ModTime().Equal(first.ModTime()) {
			return fmt.Errorf("%s changed while it was in use; run again once it is complete", name)
		}
		return use(io.NewSectionReader(f, 0, first.Size()))
	}}, nil
}

// spool copies a pipe to a temporary file. That has no name, so it goes with the last reference to it, or with the process.
func spool(pipe io.Reader, name, path string) (file, error) {
	failed := func(err error) (file, error) {
		return file{}, fmt.Errorf("copying %w; give a file, or set TMPDIR to a folder with room", fileError(name, err))
	}
	f, err := os.CreateTemp("", "heirloom-")
	if err == nil {
		err = os.Remove(f.Name())
	}
	if err != nil {
		return failed(err)
	}
	size, err := io.Copy(f, &lineLimit{r: pipe})
	if err != nil {
		_ = f.Close()
		if errors.Is(err, errLongLine) {
			return file{}, fileError(name, err)
		}
		return failed(err)
	}
	return file{name: name, path: path, size: size, raw: func(use func(io.Reader) error) error {
		return use(io.NewSectionReader(f, 0, size))
	}}, nil
}

var errLongLine = fmt.Errorf("a line is longer than %d MiB; put one sentence on each line", corpus.MaxLineBytes>>20)

// A lineLimit stops a pipe without line breaks before it fills the disk.
type lineLimit struct {
	r      io.Reader
	length int
}

func (l *lineLimit) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if l.length += n; bytes.IndexByte(p[:n], '\n') >= 0 {
		l.length = 0
	}
	if l.length > corpus.MaxLineBytes {
		return n, errLongLine
	}
	return n, err
}

// read hands the decompressed bytes to use.
func (f file) read(use func(io.Reader) error) error {
	return f.raw(func(r io.Reader) error { return decompress(r, f.name, use) })
}

// A line is a piece of text with its place in the file.
type line struct {
	text   string
	number int
	id     segmentID // in SGML
}

func (f file) lines() corpus.Stream[line] {
	return func(visit func(line) error) error {
		return f.read(func(r io.Reader) error { return eachLine(r, f.name, visit) })
	}
}

func eachLine(r io.Reader, name string, visit func(line) error) error {
	for lines := corpus.NewLineReader(r, name); ; {
		text, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(line{text: text, number: lines.Number()})
		}
		if err != nil {
			return err
		}
	}
}

// extension returns that of the path, in lower case, with no dot, and before any of compression.
func (f file) extension() string {
	return strings.ToLower(extension(cmp.Or(f.stored, f.path), "gz", "xz", "bz2", "zst"))
}

// extension returns the last one that is not to be skipped.
func extension(name string, skip ...string) string {
	ext := path.Ext(name)
	for _, s := range skip {
		if strings.EqualFold(ext, "."+s) {
			return extension(strings.TrimSuffix(name, ext), skip...)
		}
	}
	return strings.TrimPrefix(ext, ".")
}

// syntax shows how to ask for columns of the file.
func (f file) syntax(columns ...string) string {
	return printable(f.path + ":" + strings.Join(columns, ","))
}
