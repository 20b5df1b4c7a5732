package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func cacheName(source, lang, identity string) string {
	return fmt.Sprintf("%s-%s-%.6x.tsv", source, lang, sha256.Sum256([]byte(identity)))
}

// cached returns the splits saved under name, or builds and saves them.
func (c Catalog) cached(ctx context.Context, name string, build func() (Splits, error)) (Splits, error) {
	if c.Cache == "" {
		return Splits{}, errors.New("no folder to keep corpora in; set Catalog.Cache")
	}
	path := filepath.Join(c.Cache, name)
	if s, err := readSplits(path); !errors.Is(err, fs.ErrNotExist) {
		return s, err
	}
	if err := os.MkdirAll(c.Cache, 0o755); err != nil {
		return Splits{}, err
	}
	lock := flock.New(filepath.Join(c.Cache, strings.TrimSuffix(name, ".tsv")+".lock")) // one each, so that languages unpack side by side
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return Splits{}, fmt.Errorf("locking %s: %w", c.Cache, err)
	}
	defer func() { _ = lock.Unlock() }()
	// Whoever held the lock before may have done the work.
	if s, err := readSplits(path); !errors.Is(err, fs.ErrNotExist) {
		return s, err
	}
	s, err := build()
	if err != nil {
		return Splits{}, err
	}
	return s, renameio.WriteFile(path, formatSplits(s), 0o644)
}

// endOfSplits is the last line, by which a copy that was cut short is noticed.
const endOfSplits = "end"

// formatSplits gives a line for each pair: its split, its source and its target,
// with tabs between them.
func formatSplits(s Splits) []byte {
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
	return append(out, endOfSplits+"\n"...)
}

func readSplits(path string) (Splits, error) {
	lines, err := corpus.ReadLines(path)
	if err != nil {
		return Splits{}, err
	}
	var s Splits
	parts := map[string]*corpus.Corpus{"train": &s.Train, "dev": &s.Dev, "test": &s.Test}
	damaged := func(line int) error {
		return fmt.Errorf("%s, line %d: damaged or cut short; delete the file, and it will be unpacked again", path, line)
	}
	for i, line := range lines {
		name, text, _ := strings.Cut(line, "\t")
		source, target, paired := strings.Cut(text, "\t")
		switch part := parts[name]; {
		case part != nil && paired:
			*part = append(*part, corpus.Pair{Source: source, Target: target})
		case name == "mono":
			s.Mono = append(s.Mono, text)
		case name == "english":
			s.MonoEnglish = append(s.MonoEnglish, text)
		case line == endOfSplits:
			return s, nil
		default:
			return Splits{}, damaged(i + 1)
		}
	}
	return Splits{}, damaged(len(lines) + 1)
}
