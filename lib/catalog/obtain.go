package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
)

// unavailable is the error of text whose downloads cannot be had.
type unavailable struct{ error }

// errNotTried spares the user the same long wait for each file of a corpus.
var errNotTried = errors.New("not tried, after that failure")

// obtainPackages returns the checked contents of a language's packages. Each is looked for in Data, in Cache,
// through apt and on Debian's hosts.
func (c Catalog) obtainPackages(ctx context.Context, spec data.DebianCorpus, lang string) (map[data.DebianPackage][]byte, error) {
	apt, waits := apt{spec: spec, logf: c.logf}, waits{}
	defer apt.close()
	debs := map[data.DebianPackage][]byte{}
	var missing []string
	for _, p := range []data.DebianPackage{spec.English, spec.Languages[lang].Help, spec.Languages[lang].Interface} {
		file := packageFile(spec, p)
		path, err := c.findPackage(ctx, file)
		if err != nil {
			return nil, err
		}
		if path == "" {
			if path, err = filepath.Join(c.Cache, file.Name), errNotTried; missing == nil {
				err = c.download(ctx, file, waits, func() ([]byte, error) { return apt.download(ctx, p) })
			}
		}
		if err == nil {
			debs[p], err = os.ReadFile(path)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			missing = append(missing, fmt.Sprintf("  %s from %s\n    (%v)", file.Name, file.URL, err))
		}
	}
	if missing != nil {
		return nil, unavailable{fmt.Errorf("cannot get the %s. Try again later, or download these by hand, and save them under these names in %s:\n%s",
			spec.Title, cmp.Or(c.Data, c.Cache+" or in $HEIRLOOM_DATA"), strings.Join(missing, "\n"))}
	}
	c.logf("Extracting LibreOffice's %s translation", lang)
	return debs, nil
}

// findPackage returns the path of a sound package in Data or Cache, or "".
// A wrong file in Data is the user's, and an error; one in Cache is ours to replace.
func (c Catalog) findPackage(ctx context.Context, f File) (string, error) {
	for _, name := range append([]string{f.Name}, f.others...) {
		if path := filepath.Join(c.Data, name); c.Data != "" && exists(path) {
			if _, err := c.check(ctx, f, path); err != nil {
				return "", fmt.Errorf("%s: %w; replace it with %s, or remove it to have that downloaded", path, err, f.URL)
			}
			return path, nil
		}
	}
	return c.findCached(ctx, f), nil
}

// findCached returns the path of a sound file in Cache, or "". It suits files that are quick to check.
func (c Catalog) findCached(ctx context.Context, f File) string {
	path := filepath.Join(c.Cache, f.Name)
	_, err := c.check(ctx, f, path)
	if err == nil {
		return path
	}
	if !errors.Is(err, fs.ErrNotExist) && ctx.Err() == nil {
		c.logf("Replacing %s: %v", path, err)
	}
	return ""
}

// fileName is a package's name in Debian's archive, which omits the epoch of the version.
func fileName(p data.DebianPackage, version string) string {
	return fmt.Sprintf("%s_%s_all.deb", p.Name, version[strings.Index(version, ":")+1:])
}

func packageFile(spec data.DebianCorpus, p data.DebianPackage) File {
	f := File{Name: fileName(p, spec.Version), others: []string{aptFileName(p, spec.Version)},
		File: data.File{Title: "LibreOffice", Licence: spec.Licence, URL: spec.Archive + p.SHA1, Size: p.Size, SHA256: p.SHA256}}
	for _, pool := range spec.Pools {
		f.mirrors = append(f.mirrors, pool+f.Name)
	}
	return f
}

func archiveFile(spec data.WMTCorpus, text data.WMTText) File {
	archive := spec.Archives[text.Archive]
	return File{Name: text.Archive, others: []string{text.File},
		File: data.File{Title: "WMT dev and test sets", Licence: spec.Licence, URL: archive.URL, MD5: archive.MD5, About: 2e7}}
}

// obtainWMT returns for each of spec's texts the path of its plain lines in Data, or else of its checked archive.
// One message names all that is missing.
func (c Catalog) obtainWMT(ctx context.Context, spec data.WMTCorpus) ([]string, error) {
	var paths, missing []string
	for _, text := range spec.Texts() {
		archive := archiveFile(spec, text)
		path, err := c.findWMT(ctx, text, archive)
		if err != nil {
			return nil, err
		}
		if path == "" {
			if path, err = filepath.Join(c.Cache, archive.Name), errNotTried; missing == nil {
				err = c.download(ctx, archive, waits{}, nil)
			}
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if paths = append(paths, path); err != nil {
			missing = append(missing, fmt.Sprintf("  %s, or %s from %s\n    (%v)", text.File, text.Archive, archive.URL, err))
		}
	}
	if missing != nil {
		return nil, unavailable{fmt.Errorf("cannot get the %s. Save each text, one sentence a line, or its archive under these names in %s:\n%s",
			spec.Title, cmp.Or(c.Data, "a folder, and set HEIRLOOM_DATA to it"), strings.Join(missing, "\n"))}
	}
	return paths, nil
}

// findWMT is findPackage for one of WMT's texts. Plain lines are checked as they are read, and here so that a wrong
// file is refused before anything is downloaded.
func (c Catalog) findWMT(ctx context.Context, text data.WMTText, archive File) (string, error) {
	if path := filepath.Join(c.Data, text.File); c.Data != "" && exists(path) {
		_, err := plainText(path, text)
		return path, err
	}
	if path := filepath.Join(c.Data, archive.Name); c.Data != "" && exists(path) {
		if _, err := c.check(ctx, archive, path); err != nil {
			return "", fmt.Errorf("%s: %w; remove it to have it downloaded from %s", path, err, archive.URL)
		}
		return path, nil
	}
	return c.findCached(ctx, archive), nil
}
