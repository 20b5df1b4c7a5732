package input

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Members are read as streams. Nothing is unpacked, so a member's name can do no harm.

// maxMembers bounds the list that is held. No corpus is chosen from so many.
const maxMembers = 10_000

// notCorpus matches what OPUS, and macOS, put beside a corpus.
var notCorpus = regexp.MustCompile(`(?i)(^|/)(\.[^/]*|(readme|licen[cs]e|copying|citation|info)(\.(txt|md|bib|cff))?)$|\.(xml|ids|scores)$`)

// members lists the files of an archive that may hold text. There is at least one.
func members(archive file, format format) ([]file, error) {
	walk := walkTar
	if format == zipFormat {
		walk = walkZip
	}
	var files []file
	index := -1
	err := walk(archive, func(name string, _ opener) error {
		index++
		switch {
		case name == "[Content_Types].xml" || name == "mimetype": // Office's and OpenDocument's
			return fmt.Errorf("%s is %s", archive.name, spreadsheetRemedy)
		case index == maxMembers:
			return fmt.Errorf("%s holds more than %d files; unpack it, and give those of the corpus", archive.name, maxMembers)
		case !notCorpus.MatchString(name):
			files = append(files, member(archive, walk, name, index))
		}
		return nil
	})
	if err == nil && files == nil {
		err = fmt.Errorf("%s holds no file of text; from OPUS, take the Moses or TMX download", archive.name)
	}
	return files, err
}

type (
	opener func() (io.ReadCloser, error)
	walker func(archive file, visit func(name string, open opener) error) error
)

// member finds a file by its index, since names can repeat.
func member(archive file, walk walker, name string, index int) file {
	f := file{name: printable(name) + " in " + archive.name, path: name, member: true}
	f.raw = func(use func(io.Reader) error) error {
		before, done := index, errors.New("the member was read")
		err := walk(archive, func(_ string, open opener) error {
			if before--; before >= 0 {
				return nil
			}
			r, err := open()
			if err != nil {
				return fmt.Errorf("%w; unpack the archive, and give the files in it", fileError(f.name, err))
			}
			defer r.Close()
			if err := use(unpacked{r}); err != nil {
				return err
			}
			return done
		})
		if errors.Is(err, done) {
			return nil
		}
		return err
	}
	return f
}

func walkZip(archive file, visit func(string, opener) error) error {
	return archive.raw(func(r io.Reader) error {
		files, err := zip.NewReader(r.(io.ReaderAt), archive.size)
		if err != nil {
			return fileError(archive.name, damaged(err))
		}
		for _, f := range files.File {
			const encrypted = 1
			if f.Flags&encrypted != 0 {
				return fmt.Errorf("%s has a password; unpack it, and give the files in it", archive.name)
			}
			if f.Mode().IsRegular() {
				if err := visit(path.Clean(f.Name), f.Open); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func walkTar(archive file, visit func(string, opener) error) error {
	return archive.read(func(r io.Reader) error {
		files := tar.NewReader(r)
		for {
			header, err := files.Next()
			if errors.Is(err, io.EOF) {
				// The checksum of a compressed archive comes after its last member.
				if _, err := io.Copy(io.Discard, r); err != nil {
					return fileError(archive.name, err)
				}
				return nil
			}
			if err != nil {
				return fileError(archive.name, damaged(err))
			}
			if header.Typeflag == tar.TypeReg {
				if err := visit(path.Clean(header.Name), func() (io.ReadCloser, error) { return io.NopCloser(files), nil }); err != nil {
					return err
				}
			}
		}
	})
}

// archiveTable lists the members as columns, in the order of their names, to choose from.
func archiveTable(d document) *table {
	t := &table{file: d.file, noun: "files", members: d.members, unordered: true}
	slices.SortStableFunc(t.members, func(a, b file) int { return strings.Compare(a.path, b.path) })
	for _, m := range t.members {
		code := extension(m.path, "gz", "xz", "bz2", "zst", "sgm", "txt")
		t.columns = append(t.columns, column{name: m.path, alias: path.Base(m.path), language: languageOf(code), role: holdsText})
	}
	return t
}
