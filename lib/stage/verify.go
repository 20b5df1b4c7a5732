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
	"path"
	"regexp"
	"slices"
	"strings"
)

// verified is a pack that has been read from end to end.
type verified struct {
	pack    *zip.Reader
	sums    map[string]map[string]string // of each stage's results, by key and name
	records map[string]Record
	corpora []string
}

var stageMember = regexp.MustCompile(`^stages/([a-z0-9]+-[0-9a-f]{16})/(.+)$`)

// verify reads every member.
func verify(ctx context.Context, file io.ReaderAt, size int64, isCorpus func(string) bool) (*verified, error) {
	pack, err := zip.NewReader(file, size)
	if err != nil {
		return nil, err
	}
	v := &verified{pack: pack, sums: map[string]map[string]string{}, records: map[string]Record{}}
	var format, members int
	if _, _ = fmt.Sscanf(pack.Comment, packComment, &format, &members); format > Format {
		return nil, errNewer(format)
	}
	if err := checkNames(pack.File); err != nil {
		return nil, err
	}
	for _, member := range pack.File {
		if err := cmp.Or(ctx.Err(), v.read(file, member, isCorpus)); err != nil {
			return nil, fmt.Errorf("%q: %w", member.Name, err)
		}
	}
	return v, v.checkWhole()
}

func (v *verified) checkWhole() error {
	if v.pack.Comment != "" && v.pack.Comment != fmt.Sprintf(packComment, Format, len(v.pack.File)) || len(v.sums) == 0 {
		return errors.New("members are missing")
	}
	for key, sums := range v.sums {
		r, has := v.records[key]
		if !has || r.Format > 1 && !maps.Equal(r.Files, sums) || slices.ContainsFunc(r.Needs, func(need string) bool { return v.sums[need] == nil }) {
			return fmt.Errorf("%s is not whole", key)
		}
		for need, digest := range r.Inputs {
			if v.records[need].Digest() != digest {
				return fmt.Errorf("%s was made from another %s", key, need)
			}
		}
	}
	return nil
}

// checkNames refuses members that could not each be written to a file of their own, on a system that ignores case too.
func checkNames(members []*zip.File) error {
	names := map[string]int{}
	for _, member := range members {
		names[strings.ToLower(member.Name)]++
	}
	for _, member := range members {
		if !fs.ValidPath(member.Name) || strings.ContainsAny(member.Name, "\\\x00") || !member.Mode().IsRegular() {
			return fmt.Errorf("%q is not a plain file within the store", member.Name)
		}
		count := 0
		for name := strings.ToLower(member.Name); name != "."; name = path.Dir(name) {
			count += names[name]
		}
		if count > 1 {
			return fmt.Errorf("%q clashes with another member", member.Name)
		}
	}
	return nil
}

func (v *verified) read(file io.ReaderAt, member *zip.File, isCorpus func(string) bool) error {
	// No checksum covers a name, but it stands twice: in the directory, and just before the data.
	name := make([]byte, len(member.Name))
	offset, err := member.DataOffset()
	if err == nil {
		_, err = file.ReadAt(name, offset-int64(len(name)))
	}
	corpus, inCorpora := strings.CutPrefix(member.Name, "corpora/")
	match := stageMember.FindStringSubmatch(member.Name)
	if err != nil || string(name) != member.Name || match == nil && (!inCorpora || corpus != path.Base(corpus) || !isCorpus(corpus)) {
		return errors.New("it is neither a stage's file nor a corpus")
	}
	sum, err := checksum(v.pack, member.Name)
	if inCorpora {
		v.corpora = append(v.corpora, corpus)
		return err
	}
	key := match[1]
	if v.sums[key] == nil {
		v.sums[key] = map[string]string{}
	}
	if isResult(match[2]) {
		v.sums[key][match[2]] = sum
	} else if match[2] == recordFile && err == nil {
		text, _ := fs.ReadFile(v.pack, member.Name) // it has just been read
		v.records[key], err = parseRecord(key, text)
	}
	return err
}
