package experiment

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// A pack is a zip archive laid out as the store is: stages/KEY/FILE and corpora/FILE.

// Pack writes a plan's stages, which must be stored, and the text that they came from into a new file.
func (lab *Lab) Pack(file string, plan []Step) error {
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s exists; choose another name, or remove it", file)
	}
	members := map[string]string{} // the path of each
	for _, step := range plan {
		files, err := os.ReadDir(lab.store.dir(step.Key))
		if err != nil || !step.Stored {
			return cmp.Or(err, fmt.Errorf("%s is not stored", step.Stage))
		}
		for _, f := range files {
			members[path.Join("stages", step.Key, f.Name())] = filepath.Join(lab.store.dir(step.Key), f.Name())
		}
		step.Stored = false // other seeds and samples need the whole text
		if entry, _ := lab.reads(step); entry.Unpacked != "" {
			if _, err := lab.Catalog.Open(lab.ctx, entry); err != nil {
				return err
			}
			members["corpora/"+entry.Unpacked] = filepath.Join(lab.Catalog.Cache, entry.Unpacked)
		}
	}
	return writeTo(file, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			method := zip.Deflate
			if path.Ext(name) == ".npz" { // weights do not compress
				method = zip.Store
			}
			member, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
			if err = cmp.Or(err, lab.ctx.Err()); err == nil {
				err = copyFile(member, os.DirFS(filepath.Dir(members[name])), filepath.Base(members[name]))
			}
			if err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

func copyFile(to io.Writer, from fs.FS, name string) error {
	file, err := from.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = io.Copy(to, file)
	return err
}

// Unpacked counts a pack's stages.
type Unpacked struct {
	Added, Had int
	// Skipped were made from a stage that came out otherwise in this store, and must not be mixed with it.
	Skipped   int
	Different []string // those stages' keys
}

// Unpack adds a pack's stages and text to the store. It replaces no finished stage.
func (lab *Lab) Unpack(file string) (Unpacked, error) {
	archive, err := zip.OpenReader(file)
	if _, unopened := errors.AsType[*fs.PathError](err); unopened {
		return Unpacked{}, err
	}
	var u unpacker
	if err == nil {
		defer archive.Close()
		u = unpacker{lab: lab, pack: &archive.Reader, usable: map[string]bool{}}
		err = u.all()
	}
	if errors.Is(err, zip.ErrFormat) || errors.Is(err, zip.ErrChecksum) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("%s is damaged, or is not from heirloom runs pack; copy it again", file)
	}
	return u.Unpacked, err
}

type unpacker struct {
	Unpacked
	lab    *Lab
	pack   *zip.Reader     // as a file system, it has no name that leads out of a folder
	usable map[string]bool // by key, once it is known whether the store has the pack's own stage
}

func (u *unpacker) all() error {
	records, _ := fs.Glob(u.pack, "stages/*/"+recordFile) // the pattern is well formed
	if records == nil {
		return zip.ErrFormat
	}
	for _, record := range records {
		if err := u.stage(path.Base(path.Dir(record))); err != nil {
			return err
		}
	}
	return u.copyFolder("corpora", u.lab.Catalog.Cache)
}

// stage unpacks one, after all that it was made from.
func (u *unpacker) stage(key string) error {
	if _, known := u.usable[key]; known {
		return nil
	}
	u.usable[key] = false
	folder := path.Join("stages", key)
	text, err := fs.ReadFile(u.pack, path.Join(folder, recordFile))
	record, err := parseRecord(text, err, "the pack's "+key)
	if err != nil {
		return err
	}
	for _, need := range record.Needs {
		if err := u.stage(need); err != nil {
			return err
		}
	}
	switch {
	case slices.ContainsFunc(record.Needs, func(need string) bool { return !u.usable[need] }):
		u.Skipped++
	case !u.lab.store.has(key):
		u.Added, u.usable[key] = u.Added+1, true
		return u.lab.store.fill(u.lab.ctx, key, func() {}, func(dir string) (Record, error) { return record, u.copyFolder(folder, dir) })
	case u.matches(folder, u.lab.store.dir(key)):
		u.Had, u.usable[key] = u.Had+1, true
	default:
		u.Different = append(u.Different, key)
	}
	return nil
}

// results lists the members of a folder, less those that the store makes itself.
func (u *unpacker) results(folder string) []string {
	names, _ := fs.Glob(u.pack, folder+"/*")
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains([]string{recordFile, lockFile}, path.Base(name)) })
}

func (u *unpacker) copyFolder(folder, dir string) error {
	for _, name := range u.results(folder) {
		err := cmp.Or(u.lab.ctx.Err(), os.MkdirAll(dir, 0o755))
		if err == nil {
			err = writeTo(filepath.Join(dir, path.Base(name)), func(w io.Writer) error { return copyFile(w, u.pack, name) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) matches(folder, dir string) bool {
	return !slices.ContainsFunc(u.results(folder), func(name string) bool {
		packed, own := crc32.NewIEEE(), crc32.NewIEEE()
		return path.Base(name) != nameFile &&
			(cmp.Or(copyFile(packed, u.pack, name), copyFile(own, os.DirFS(dir), path.Base(name))) != nil || packed.Sum32() != own.Sum32())
	})
}
