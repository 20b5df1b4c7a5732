package catalog

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/input"
)

// Archives are read as streams, and nothing is unpacked under a member's name. So no member can leave its folder.

// eachMember visits the regular files of a tar archive.
func eachMember(archive *tar.Reader, visit func(r io.Reader, name string) error) error {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && header.Typeflag == tar.TypeReg {
			err = visit(archive, path.Clean(header.Name))
		}
		if err != nil {
			return err
		}
	}
}

// archived streams the lines of a gzipped file or, given a pattern, of those members of a tar archive that match.
func (c Catalog) archived(ctx context.Context, file, pattern string) corpus.Stream[string] {
	return func(visit func(string) error) error {
		f, err := os.Open(file)
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }()

		var visitErr error // the caller's own, and no fault of the file
		found := false
		var read func(r io.Reader, name string) error
		read = func(r io.Reader, name string) error {
			switch ext := path.Ext(name); ext {
			case ".gz", ".tgz":
				unzipped, err := gzip.NewReader(r)
				if err != nil {
					return err
				}
				if err = read(unzipped, map[string]string{".tgz": ".tar"}[ext]); err == nil {
					_, err = io.Copy(io.Discard, unzipped) // tar stops short of gzip's checksum
				}
				return err
			case ".tar":
				return eachMember(tar.NewReader(r), func(r io.Reader, member string) error {
					if matches, _ := path.Match(pattern, member); !matches { // the patterns are ours
						return nil
					}
					return read(r, member)
				})
			}
			found = true
			return linesOf(r, name)(func(line string) error { visitErr = visit(line); return visitErr })
		}
		if err = read(bufio.NewReaderSize(cancellable{ctx, f}, 1<<20), file); err == nil && !found {
			err = fmt.Errorf("it does not hold %s", pattern)
		}
		if err != nil && visitErr == nil && ctx.Err() == nil {
			err = c.unreadable(file, err)
		}
		return err
	}
}

// linesOf streams plain lines, or the sentences of SGML. Unlike a user's file, a published one cannot be mended,
// so lines are passed on whatever bytes they hold.
func linesOf(r io.Reader, name string) corpus.Stream[string] {
	return func(visit func(string) error) error {
		if strings.HasSuffix(name, ".sgm") {
			return corpus.Map(input.Segments(r, name), oneLine)(visit)
		}
		return corpus.Verbatim(r, visit)
	}
}
