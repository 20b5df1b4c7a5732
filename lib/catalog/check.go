package catalog

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/renameio/v2"
)

var errWebPage = errors.New("it is a web page, such as an error or a login, and not the file")

// otherFile is the fault of a file that is sound, but is not the one that is wanted.
type otherFile struct{ error }

func (f File) hasPublishedSum() bool { return f.SHA256+f.MD5 != "" }

// check compares a file with its published size and sum, and returns its sum. One that has none published must
// unpack to its end, which tests gzip's own checksums, and must be the file that was first seen under its name.
func (c Catalog) check(ctx context.Context, f File, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	r := bufio.NewReader(cancellable{ctx, file})
	if start, _ := r.Peek(64); bytes.HasPrefix(bytes.TrimSpace(start), []byte("<")) {
		return "", errWebPage
	}
	switch {
	case f.SHA256 != "":
		return f.SHA256, checkSum(r, f.Size, "SHA-256", sha256.New(), f.SHA256)
	case f.MD5 != "":
		return f.MD5, checkSum(r, f.Size, "MD5", md5.New(), f.MD5)
	}
	hash, lines := sha256.New(), new(lineCounter)
	if err := readThrough(lines, io.TeeReader(r, hash), f.Name); err != nil {
		return "", fmt.Errorf("it is cut short, damaged or already unpacked: %w", err)
	}
	if like := f.Lookalike; like.Lines/2 < lines.count && lines.count < 2*like.Lines {
		return "", otherFile{fmt.Errorf("it has %d lines, so it is from %s and not %s; replace it", lines.count, like.Title, f.Title)}
	}
	sum := fmt.Sprintf("%x", hash.Sum(nil))
	pinned, err := c.pinned(f)
	if err == nil && pinned != "" && pinned != sum {
		err = otherFile{fmt.Errorf("it is not the file that this store's results come from, whose SHA-256 is in %s. Put that one back; "+
			"or, to use this one, set HEIRLOOM_HOME to a new folder, or delete that record and prune the stored runs", c.pinFile(f))}
	}
	return sum, err
}

func checkSum(r io.Reader, wantSize int64, name string, hash hash.Hash, want string) error {
	size, err := io.Copy(hash, r)
	switch sum := fmt.Sprintf("%x", hash.Sum(nil)); {
	case err != nil:
		return err
	case wantSize > 0 && size != wantSize:
		return fmt.Errorf("its size is not the expected %d bytes", wantSize)
	case sum != want:
		return fmt.Errorf("its %s is %s, not %s", name, sum, want)
	}
	return nil
}

// readThrough unpacks into w a gzipped file, or a tar archive with any gzipped members. It reads r to its end.
func readThrough(w io.Writer, r io.Reader, name string) (err error) {
	switch filepath.Ext(name) {
	case ".tar":
		err = eachMember(tar.NewReader(r), func(r io.Reader, member string) error { return readThrough(w, r, member) })
		w = io.Discard // only padding is left
	case ".gz", ".tgz":
		r, err = gzip.NewReader(r)
	}
	if err == nil {
		_, err = io.Copy(w, r)
	}
	return err
}

// A lineCounter counts the lines that are not empty.
type lineCounter struct {
	count  int
	inLine bool
}

func (l *lineCounter) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		if !l.inLine && line[0] != '\n' {
			l.count++
		}
		l.inLine = line[len(line)-1] != '\n'
	}
	return len(data), nil
}

// pinFile holds, as sha256sum would, the sum that a file with none published had when it was first seen. Stages
// are keyed by the file's name alone, so this is what ties them to one text.
func (c Catalog) pinFile(f File) string { return filepath.Join(c.Cache, f.Name+".sha256") }

var pinLine = regexp.MustCompile(`^([0-9a-f]{64}) .`)

// pinned returns the sum that a file must have, or "" if any will do.
func (c Catalog) pinned(f File) (string, error) {
	if f.hasPublishedSum() {
		return f.SHA256 + f.MD5, nil
	}
	text, err := os.ReadFile(c.pinFile(f))
	switch match := pinLine.FindSubmatch(text); {
	case match != nil:
		return string(match[1]), nil
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err == nil:
		err = fmt.Errorf("%s is damaged; delete it, if the corpus is the one that this store has used", c.pinFile(f))
	}
	return "", otherFile{err}
}

// accept pins a file that has passed its checks, and notes that it need not be checked again.
func (c Catalog) accept(f File, path, sum string) error {
	_ = os.MkdirAll(c.Cache, 0o755) // or the writing fails
	if !f.hasPublishedSum() && !exists(c.pinFile(f)) {
		if err := renameio.WriteFile(c.pinFile(f), fmt.Appendf(nil, "%s  %s\n", sum, f.Name), 0o644, renameio.WithTempDir(c.Cache)); err != nil {
			return fmt.Errorf("recording its checksum: %w", err)
		}
	}
	_ = os.WriteFile(c.passFile(f.Name), []byte(c.stamp(f, path)), 0o644) // at worst it is checked again
	return nil
}

// checkOnce checks a file, which takes minutes for the largest, unless it is as it was when it last passed.
func (c Catalog) checkOnce(ctx context.Context, f File, path string) error {
	if earlier, _ := os.ReadFile(c.passFile(f.Name)); len(earlier) > 0 && string(earlier) == c.stamp(f, path) {
		return nil
	}
	c.logf("Checking %s (%s; licence: %s)", f.Name, f.Title, f.Licence)
	sum, err := c.check(ctx, f, path)
	if err != nil {
		return err
	}
	return c.accept(f, path, sum)
}

func (c Catalog) passFile(name string) string { return filepath.Join(c.Cache, "."+name+".checked") }

// stamp changes with the file, and with what is expected of it. It is "" if either is unknown.
func (c Catalog) stamp(f File, path string) string {
	info, err := os.Stat(path)
	want, _ := c.pinned(f) // the check reports any fault
	if err != nil || want == "" {
		return ""
	}
	return fmt.Sprintln(info.Size(), info.ModTime().UnixNano(), want)
}

// unreadable is the error of a file that failed while it was read. Damage on the disk leaves a file's stamp as it
// was, so this has it checked again.
func (c Catalog) unreadable(path string, err error) error {
	_ = os.Remove(c.passFile(filepath.Base(path))) // there may be none
	if filepath.Dir(path) == filepath.Clean(c.Cache) {
		return fmt.Errorf("%s: %w; run this again, and the file is fetched again if it is damaged", path, err)
	}
	return fmt.Errorf("%s: %w; remove it, and fetch it again", path, err)
}
