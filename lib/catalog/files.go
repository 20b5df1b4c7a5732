package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
)

// A File is a download, under the name by which it is kept.
type File struct {
	Name string
	data.File

	others  []string // files in Data or Cache, any of which makes it needless
	mirrors []string // addresses that are tried before its own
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

// Obtain downloads the files that are not at hand, or are damaged in Cache, and checks the rest. One message names
// all that is missing or wrong. It downloads nothing while there are files that only the user can fetch or replace.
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
			err := c.checkOnce(ctx, f, path)
			if _, sound := errors.AsType[otherFile](err); err != nil && ctx.Err() == nil && !sound && !f.ByHand && path == filepath.Join(c.Cache, f.Name) {
				c.logf("Replacing %s: %v", path, err)
				wanted = append(wanted, f)
			} else if err != nil {
				problems = append(problems, fmt.Sprintf("  %s from %s\n    (%s: %v)", f.Name, f.URL, path, err))
			}
		}
	}
	if problems != nil {
		wanted = nil
	}
	for _, f := range wanted {
		if err := c.download(ctx, f, waits{}, nil); err != nil {
			problems = append(problems, fmt.Sprintf("  %s from %s\n    (%v)", f.Name, f.URL, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	if ctx.Err() != nil || problems == nil {
		return ctx.Err()
	}
	return fmt.Errorf("these files are missing, damaged or changed. Save them under these names in %s:\n%s",
		cmp.Or(c.Data, "a folder, and set HEIRLOOM_DATA to it"), strings.Join(problems, "\n"))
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
