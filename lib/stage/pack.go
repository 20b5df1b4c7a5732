package stage

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// A pack is a zip archive laid out as Heirloom's home is: stages/KEY/FILE and corpora/FILE. Its comment gives its format,
// and the number of its members.
const packComment = "heirloom pack %d, %d members"

// Pack writes finished stages, and some files of the folder corpora beside the store, into a new file.
func (s *Store) Pack(ctx context.Context, file string, keys, corpora []string) error {
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s exists; choose another name, or remove it", file)
	}
	members := map[string]string{} // the path of each
	for _, key := range keys {
		dir, err := s.Path(key, "")
		record, recordErr := s.Record(key)
		if err = cmp.Or(err, recordErr); err != nil {
			return err
		}
		if !s.Has(key) || slices.ContainsFunc(record.Needs, func(need string) bool { return !slices.Contains(keys, need) }) {
			return fmt.Errorf("%s cannot be packed without the results that it was made from; compute it again first", record.Name)
		}
		for _, name := range append(slices.Collect(maps.Keys(record.Files)), recordFile) {
			members[path.Join("stages", key, name)] = filepath.Join(dir, name)
		}
	}
	for _, name := range corpora {
		members["corpora/"+name] = s.corpus(name)
	}
	return WriteFile(file, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			method := zip.Deflate
			if path.Ext(name) == ".npz" { // weights do not compress
				method = zip.Store
			}
			member, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
			if err = cmp.Or(err, ctx.Err()); err == nil {
				err = copyFile(member, os.DirFS(filepath.Dir(members[name])), filepath.Base(members[name]))
			}
			if err != nil {
				return err
			}
		}
		return cmp.Or(archive.SetComment(fmt.Sprintf(packComment, Format, len(members))), archive.Close())
	})
}

func (s *Store) corpus(name string) string {
	return filepath.Join(filepath.Dir(s.Dir), "corpora", name)
}
