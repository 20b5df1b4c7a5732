package catalog

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
)

// A File is a download, under the name by which it is kept.
type File struct {
	Name string
	data.File

	others []string // files in Data or Cache, any of which makes it needless
}

// Bytes is the file's published size, or a guess.
func (f File) Bytes() int64 { return cmp.Or(f.Size, f.About) }

// Has reports whether a file need not be fetched.
func (c Catalog) Has(f File) bool {
	return c.find(f.Name) != "" || slices.ContainsFunc(f.others, func(name string) bool { return c.find(name) != "" })
}

// find returns the path of a file in Data or Cache, or "".
func (c Catalog) find(name string) string {
	for _, folder := range []string{c.Data, c.Cache} {
		if path := filepath.Join(folder, name); folder != "" && exists(path) {
			return path
		}
	}
	return ""
}

// Obtain downloads the files that are not at hand, and checks those that were put into Data. One message names all
// that is missing or wrong. It downloads nothing while there are files that only the user can fetch or replace.
func (c Catalog) Obtain(ctx context.Context, files []File) error {
	var problems []string
	var wanted []File
	for _, f := range files {
		switch path := c.find(f.Name); {
		case path == "" && f.ByHand:
			problems = append(problems, fmt.Sprintf("  %s (%s; licence: %s)\n    register at %s and download it there", f.Name, f.Title, f.Licence, f.URL))
		case path == "":
			wanted = append(wanted, f)
		default:
			if err := c.checkOnce(ctx, f, path); err != nil {
				problems = append(problems, fmt.Sprintf("  %s from %s\n    (%s: %v)", f.Name, f.URL, path, err))
			}
		}
	}
	if problems != nil {
		wanted = nil
	}
	for _, f := range wanted {
		c.logf("Fetching %s (%s; licence: %s)", f.Name, f.Title, f.Licence)
		if err := c.download(ctx, f); err != nil {
			problems = append(problems, fmt.Sprintf("  %s from %s\n    (%v)", f.Name, f.URL, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	if ctx.Err() != nil || problems == nil {
		return ctx.Err()
	}
	return fmt.Errorf("these files are missing or damaged. Save them under these names in %s:\n%s",
		cmp.Or(c.Data, "a folder, and set HEIRLOOM_DATA to it"), strings.Join(problems, "\n"))
}

// checkOnce checks a file, which takes minutes for the largest, unless it is as it was when it last passed.
func (c Catalog) checkOnce(ctx context.Context, f File, path string) error {
	if earlier, _ := os.ReadFile(c.passFile(f)); len(earlier) > 0 && string(earlier) == stamp(path) {
		return nil
	}
	c.logf("Checking %s (%s; licence: %s)", f.Name, f.Title, f.Licence)
	if err := f.check(ctx, path); err != nil {
		return err
	}
	c.notePass(f, path)
	return nil
}

func (c Catalog) passFile(f File) string { return filepath.Join(c.Cache, "."+f.Name+".checked") }

func (c Catalog) notePass(f File, path string) {
	_, _ = os.MkdirAll(c.Cache, 0o755), os.WriteFile(c.passFile(f), []byte(stamp(path)), 0o644) // at worst it is checked again
}

func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

var errWebPage = errors.New("it is a web page, such as an error or a login, and not the file")

// check compares a file with its published size and sum. One that has no sum must unpack to its end,
// which tests gzip's own checksums.
func (f File) check(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	r := bufio.NewReader(cancellable{ctx, file})
	if start, _ := r.Peek(64); bytes.HasPrefix(bytes.TrimSpace(start), []byte("<")) {
		return errWebPage
	}
	if f.SHA256 == "" && f.MD5 == "" {
		if err := readThrough(r, f.Name); err != nil {
			return fmt.Errorf("it is cut short, damaged or already unpacked: %w", err)
		}
		return nil
	}
	name, hash, want := "SHA-256", sha256.New(), f.SHA256
	if want == "" {
		name, hash, want = "MD5", md5.New(), f.MD5
	}
	size, err := io.Copy(hash, r)
	switch sum := fmt.Sprintf("%x", hash.Sum(nil)); {
	case err != nil:
		return err
	case f.Size > 0 && size != f.Size:
		return fmt.Errorf("its size is not the expected %d bytes", f.Size)
	case sum != want:
		return fmt.Errorf("its %s is %s, not %s", name, sum, want)
	}
	return nil
}

// readThrough unpacks a gzipped file, or a tar archive with any gzipped members, and keeps nothing.
func readThrough(r io.Reader, name string) error {
	var err error
	switch filepath.Ext(name) {
	case ".tar":
		return eachMember(tar.NewReader(r), readThrough)
	case ".gz", ".tgz":
		if r, err = gzip.NewReader(r); err != nil {
			return err
		}
	}
	_, err = io.Copy(io.Discard, r)
	return err
}

// cancellable ends a long read when its context does.
type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(data []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(data)
}
