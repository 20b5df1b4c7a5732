package stage

import (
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
	"slices"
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
	info, err := f.Stat()
	if err != nil {
		return Unpacked{}, err
	}
	pack, err := verify(ctx, f, info.Size(), isCorpus)
	if err != nil {
		if _, newer := errors.AsType[errNewer](err); newer {
			err = fmt.Errorf("%s: %w", file, err)
		} else if ctx.Err() == nil {
			err = fmt.Errorf("%s is damaged, or is not from heirloom runs pack (%s); nothing was unpacked, so copy it again", file, err.Error())
		}
		return Unpacked{}, err
	}
	u := unpacker{verified: pack, store: s, ctx: ctx, usable: map[string]bool{}}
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
	*verified
	store  *Store
	ctx    context.Context
	usable map[string]bool // by key, once it is known whether the store has the pack's own stage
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
	_, newer := errors.AsType[errNewer](unfinished)
	_, damaged := errors.AsType[*Damage](unfinished)
	switch {
	case newer, unfinished == nil && own.Digest() != record.Digest():
		u.Different = append(u.Different, key)
		return nil
	case unfinished == nil:
		u.Had++
	case damaged, errors.Is(unfinished, fs.ErrNotExist):
		if have, err = u.makeRoom(key, have); err != nil {
			return err
		}
		u.Added++
	default:
		return unfinished
	}
	u.usable[key] = true
	for name, sum := range u.sums[key] {
		if err == nil && have[name] != sum { // which also mends a damaged file
			err = u.extract(path.Join("stages", key, name), filepath.Join(u.store.Folder(key), name))
		}
	}
	if err == nil && unfinished != nil {
		err = u.extract(path.Join("stages", key, recordFile), filepath.Join(u.store.Folder(key), recordFile))
	}
	return err
}

// makeRoom sets aside an unfinished stage's files unless they are the pack's own, and returns those that stay.
func (u *unpacker) makeRoom(key string, have map[string]string) (map[string]string, error) {
	err := os.RemoveAll(filepath.Join(u.store.Folder(key), Scratch))
	if err == nil && slices.ContainsFunc(slices.Collect(maps.Keys(have)), func(name string) bool { return have[name] != u.sums[key][name] }) {
		have, err = nil, u.store.setAside(key, func(string, string) bool { return false })
	}
	if err != nil {
		return nil, err
	}
	return have, u.store.begin(key, u.records[key].Name, u.records[key].Inputs)
}

func (u *unpacker) extract(member, to string) error {
	return WriteFile(to, func(w io.Writer) error { return cmp.Or(u.ctx.Err(), copyFile(w, u.pack, member)) })
}
