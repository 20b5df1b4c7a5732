package catalog

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// cacheName is the name under which any release keeps a text, and by which old packs are found. So it hashes the
// identity as the first release spelt it, with two numbers that never change.
func cacheName(source, lang, identity string) string {
	identity = strings.Replace(identity, " ", " extract:1 split:1 ", 1)
	return fmt.Sprintf("%s-%s-%.6x.tsv", source, lang, sha256.Sum256([]byte(identity)))
}

var extractedName = regexp.MustCompile(`^(` + LibreOffice + `|` + LibreOfficeHelp + `|` + WMT + `)-[a-z]{2,3}-[0-9a-f]{12}\.tsv$`)

// IsExtracted reports whether a name, with no folder, is that of an extracted text in a Cache: neither a download
// nor the record of one.
func IsExtracted(name string) bool { return extractedName.MatchString(name) }

// cached returns the splits saved under name, or extracts and saves them. Those that other code extracted are
// returned only if their downloads cannot be had, as from a pack in a room with no network.
func (c Catalog) cached(ctx context.Context, name string, extract func(Catalog) (Splits, error)) (Splits, error) {
	if c.Cache == "" {
		return Splits{}, errors.New("no folder to keep corpora in; set Catalog.Cache")
	}
	path := filepath.Join(c.Cache, name)
	current := func(code string) bool { return c.Code == "" || c.Code == code }
	if s, code, err := readSplits(path); err == nil && current(code) {
		return s, nil
	}
	unlock, lockErr := c.lock(ctx, strings.TrimSuffix(name, ".tsv")+".lock") // one each, so that languages are extracted side by side
	defer unlock()

	old, code, readErr := readSplits(path) // whoever held the lock may have done the work
	switch {
	case readErr == nil && current(code):
		return old, nil
	case readErr == nil:
		c.logf("%s is from another version of Heirloom, so it is extracted again", path)
		c.impatient = true // there is text to fall back on
	case errors.Is(readErr, errDamaged):
		c.logf("%v, so it is extracted again", readErr)
	case !errors.Is(readErr, fs.ErrNotExist):
		return Splits{}, readErr
	}
	s, err := Splits{}, lockErr
	if err == nil {
		s, err = extract(c)
	}
	switch _, offline := errors.AsType[unavailable](err); {
	case err == nil:
		return s, renameio.WriteFile(path, formatSplits(s, c.Code), 0o644, renameio.WithTempDir(c.Cache))
	case ctx.Err() != nil:
		return Splits{}, ctx.Err()
	case readErr == nil && (offline || lockErr != nil):
		c.logf("That cannot be done here, so %s is used as it is", name)
		return old, nil
	case errors.Is(readErr, errDamaged):
		err = fmt.Errorf("%w, and extracting it again failed: %w", readErr, err)
	}
	return Splits{}, err
}

// The file has a line for each pair: its split, its source and its target, with tabs between them. Format 1 stops
// at endOfSplits, and its reader looks no further. Format 2 goes on with its number, the code that extracted the
// text, and the SHA-256 of all before that last line.
const (
	endOfSplits = "end\n"
	formatLine  = "format\t2\n"
)

var errDamaged = errors.New("is damaged or cut short")

func sumLine(text []byte) []byte { return fmt.Appendf(nil, "sha256\t%x\n", sha256.Sum256(text)) }

func formatSplits(s Splits, code string) []byte {
	var out []byte
	write := func(name string, pairs corpus.Corpus) {
		for _, p := range pairs {
			out = fmt.Appendf(out, "%s\t%s\t%s\n", name, p.Source, p.Target)
		}
	}
	write("train", s.Train)
	write("dev", s.Dev)
	write("test", s.Test)
	for _, line := range s.Mono {
		out = fmt.Appendf(out, "mono\t%s\n", line)
	}
	for _, line := range s.MonoEnglish {
		out = fmt.Appendf(out, "english\t%s\n", line)
	}
	out = fmt.Appendf(out, "%s%scode\t%s\n", endOfSplits, formatLine, code)
	return append(out, sumLine(out)...)
}

// readSplits also returns the code that extracted the text, which is "" in format 1.
func readSplits(path string) (s Splits, code string, err error) {
	whole, err := os.ReadFile(path)
	if err != nil {
		return Splits{}, "", err
	}
	damaged := fmt.Errorf("%s %w", path, errDamaged)
	body, trailer, ended := strings.Cut("\n"+string(whole), "\n"+endOfSplits)
	if !ended {
		return Splits{}, "", damaged
	}
	if trailer != "" {
		last := bytes.LastIndexByte(whole[:len(whole)-1], '\n') + 1
		if !bytes.Equal(whole[last:], sumLine(whole[:last])) {
			return Splits{}, "", damaged
		}
		rest, known := strings.CutPrefix(trailer, formatLine+"code\t")
		if !known {
			return Splits{}, "", fmt.Errorf("%s is from a newer Heirloom; upgrade, or delete it to have it extracted again", path)
		}
		code, _, _ = strings.Cut(rest, "\n")
	}
	parts := map[string]*corpus.Corpus{"train": &s.Train, "dev": &s.Dev, "test": &s.Test}
	for _, line := range strings.Split(body, "\n")[1:] {
		name, text, _ := strings.Cut(line, "\t")
		source, target, paired := strings.Cut(text, "\t")
		switch part := parts[name]; {
		case part != nil && paired:
			*part = append(*part, corpus.Pair{Source: source, Target: target})
		case name == "mono":
			s.Mono = append(s.Mono, text)
		case name == "english":
			s.MonoEnglish = append(s.MonoEnglish, text)
		default:
			return Splits{}, "", damaged
		}
	}
	return s, code, nil
}
