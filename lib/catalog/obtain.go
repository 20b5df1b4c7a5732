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

	"github.com/google/renameio/v2"

	"github.com/heirloom-mt/heirloom/data"
)

// obtain returns the checked contents of packages. Each is looked for in Data,
// in Cache, through apt and in the permanent archive. The caller holds the lock.
func (c Catalog) obtain(ctx context.Context, spec data.DebianCorpus, packages ...data.DebianPackage) (map[data.DebianPackage][]byte, error) {
	apt := apt{version: spec.Version}
	defer apt.close()
	debs := map[data.DebianPackage][]byte{}
	var missing []string
	for _, p := range packages {
		deb, err := c.findLocal(p, spec.Version)
		if err != nil {
			return nil, err
		}
		if deb == nil {
			file := packageFile(spec, p)
			path := filepath.Join(c.Cache, file.Name)
			c.logf("Fetching %s (%.1f MB, %s)", p.Name, float64(p.Size)/1e6, spec.Licence)
			var aptErr error
			if deb, aptErr = apt.download(ctx, p); aptErr == nil {
				err = renameio.WriteFile(path, deb, 0o644)
			} else if err = c.download(ctx, file); err == nil {
				deb, err = readChecked(path, p)
			}
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			if err != nil {
				missing = append(missing, fmt.Sprintf("  %s from %s\n    (apt: %v; download: %v)", file.Name, file.URL, aptErr, err))
				continue
			}
		}
		debs[p] = deb
	}
	if missing != nil {
		return nil, fmt.Errorf("cannot get the %s. Download these by hand, and save them under these names in %s:\n%s",
			spec.Title, cmp.Or(c.Data, c.Cache+" or in $HEIRLOOM_DATA"), strings.Join(missing, "\n"))
	}
	return debs, nil
}

// findLocal returns a package from Data or Cache, or nil if neither has it.
// A wrong file in Data is the user's, and an error; one in Cache is ours to replace.
func (c Catalog) findLocal(p data.DebianPackage, version string) ([]byte, error) {
	if c.Data != "" {
		for _, name := range []string{fileName(p, version), aptFileName(p, version)} {
			path := filepath.Join(c.Data, name)
			deb, err := readChecked(path, p)
			if err == nil {
				return deb, nil
			}
			if !errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("%s: %w; replace it with %s %s, or remove it to have that downloaded", path, err, p.Name, version)
			}
		}
	}
	path := filepath.Join(c.Cache, fileName(p, version))
	deb, err := readChecked(path, p)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.logf("Replacing %s: %v", path, err)
		return nil, os.Remove(path)
	}
	return deb, nil
}

// fileName is a package's name in Debian's archive, which omits the epoch of the version.
func fileName(p data.DebianPackage, version string) string {
	return fmt.Sprintf("%s_%s_all.deb", p.Name, version[strings.Index(version, ":")+1:])
}

func packageFile(spec data.DebianCorpus, p data.DebianPackage) File {
	return File{fileName(p, spec.Version), data.File{Title: "LibreOffice", Licence: spec.Licence, URL: spec.Archive + p.SHA1, Size: p.Size, SHA256: p.SHA256},
		[]string{aptFileName(p, spec.Version)}}
}

// readChecked returns a file's contents only if they are exactly the package, which is too small to need cancelling.
func readChecked(path string, p data.DebianPackage) ([]byte, error) {
	if err := (File{File: data.File{Size: p.Size, SHA256: p.SHA256}}).check(context.Background(), path); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}
