package stage

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Unpacked counts a pack's stages.
type Unpacked struct {
	Added, Had int
	// Skipped were made from a stage that came out otherwise in this store, and must not be mixed with it.
	Skipped   int
	Different []string // those stages' keys
}

// Unpack adds a pack's stages and corpora to the store, once all of it has been verified. It replaces no sound file.
// isCorpus tells the names that a corpus may have.
func (s *Store) Unpack(ctx context.Context, file string, isCorpus func(name string) bool) (Unpacked, error) {
	f, err := os.Open(file)
	if err != nil {
		return Unpacked{}, err
	}
	defer func() { _ = f.Close() }()
	u := unpacker{store: s, ctx: ctx, sums: map[string]map[string]string{}, records: map[string]Record{}, usable: map[string]bool{}}
	if err = u.verify(f, isCorpus); err != nil {
		if _, newer := errors.AsType[errNewer](err); !newer && ctx.Err() == nil {
			err = fmt.Errorf("%s is damaged, or is not from heirloom runs pack (%s); nothing was unpacked, so copy it again", file, err.Error())
		}
		return Unpacked{}, err
	}
	for _, key := range slices.Sorted(maps.Keys(u.records)) {
		if err := u.stage(key); err != nil {
			return u.Unpacked, err
		}
	}
	for _, name := range u.corpora {
		if _, absent := os.Stat(s.corpus(name)); absent != nil {
			err = cmp.Or(err, u.extract("corpora/"+name, s.corpus(name)))
		}
	}
	return u.Unpacked, err
}

type unpacker struct {
	Unpacked
	store   *Store
	ctx     context.Context
	pack    *zip.Reader
	sums    map[string]map[string]string // of each stage's results, by key and name
	records map[string]Record
	corpora []string
	usable  map[string]bool // by key, once it is known whether the store has the pack's own stage
}

var stageMember = regexp.MustCompile(`^stages/([a-z0-9]+-[0-9a-f]{16})/(.+)$`)

// verify reads every member.
func (u *unpacker) verify(file *os.File, isCorpus func(string) bool) error {
	info, err := file.Stat()
	if err == nil {
		u.pack, err = zip.NewReader(file, info.Size())
	}
	if err != nil {
		return err
	}
	for _, member := range u.pack.File {
		if err := cmp.Or(u.ctx.Err(), u.read(file, member, isCorpus)); err != nil {
			return fmt.Errorf("%q: %w", member.Name, err)
		}
	}
	if u.pack.Comment != "" && u.pack.Comment != fmt.Sprintf(packComment, len(u.pack.File)) || len(u.sums) == 0 {
		return errors.New("members are missing")
	}
	for key, sums := range u.sums {
		r, has := u.records[key]
		if !has || r.Format > 1 && !maps.Equal(r.Files, sums) || slices.ContainsFunc(r.Needs, func(need string) bool { return u.sums[need] == nil }) {
			return fmt.Errorf("%s is not whole", key)
		}
	}
	return nil
}

func (u *unpacker) read(file io.ReaderAt, member *zip.File, isCorpus func(string) bool) error {
	// No checksum covers a name, but it stands twice: in the directory, and just before the data.
	name := make([]byte, len(member.Name))
	offset, err := member.DataOffset()
	if err == nil {
		_, err = file.ReadAt(name, offset-int64(len(name)))
	}
	corpus, inCorpora := strings.CutPrefix(member.Name, "corpora/")
	match := stageMember.FindStringSubmatch(member.Name)
	if err != nil || string(name) != member.Name || !fs.ValidPath(member.Name) || strings.Contains(member.Name, `\`) || !member.Mode().IsRegular() ||
		match == nil && (!inCorpora || corpus != path.Base(corpus) || !isCorpus(corpus)) {
		return errors.New("it is neither a stage's file nor a corpus")
	}
	sum, err := checksum(u.pack, member.Name)
	if inCorpora {
		u.corpora = append(u.corpora, corpus)
		return err
	}
	key := match[1]
	if u.sums[key] == nil {
		u.sums[key] = map[string]string{}
	}
	if isResult(match[2]) {
		u.sums[key][match[2]] = sum
	} else if match[2] == recordFile && err == nil {
		text, _ := fs.ReadFile(u.pack, member.Name) // it has just been read
		u.records[key], err = parseRecord(key, text)
	}
	return err
}

// stage unpacks one, after all that it was made from.
func (u *unpacker) stage(key string) error {
	if _, known := u.usable[key]; known {
		return nil
	}
	u.usable[key] = false
	record := u.records[key]
	for _, need := range record.Needs {
		if err := u.stage(need); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(record.Needs, func(need string) bool { return !u.usable[need] }) {
		u.Skipped++
		return nil
	}
	lock, err := u.store.acquire(u.ctx, key, record.Name)
	if err != nil {
		return err
	}
	defer lock.Close()
	have, err := u.store.results(key)
	if err != nil {
		return err
	}
	own, unfinished := u.store.Record(key)
	if own.Format == 1 {
		own.Files, record.Files = have, u.sums[key]
	}
	switch {
	case unfinished == nil && own.Digest() != record.Digest():
		u.Different = append(u.Different, key)
		return nil
	case unfinished == nil:
		u.Had++
	case len(have) > 0 && !maps.Equal(have, u.sums[key]):
		err = u.store.setAside(key, func(string, string) bool { return false })
		have = nil
		fallthrough
	default:
		u.Added++
	}
	u.usable[key] = true
	for name, sum := range u.sums[key] {
		if err == nil && have[name] != sum { // which also mends a damaged file
			err = u.extract(path.Join("stages", key, name), filepath.Join(u.store.Folder(key), name))
		}
	}
	if err == nil && unfinished != nil {
		err = cmp.Or(writeText(filepath.Join(u.store.Folder(key), inputsFile), fmt.Sprint(record.Inputs)),
			u.extract(path.Join("stages", key, recordFile), filepath.Join(u.store.Folder(key), recordFile)))
	}
	return err
}

func (u *unpacker) extract(member, to string) error {
	return WriteFile(to, func(w io.Writer) error { return cmp.Or(u.ctx.Err(), copyFile(w, u.pack, member)) })
}
