package catalog

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func wmtEntry(spec data.WMTCorpus) Entry {
	e := Entry{Identity: wmtIdentity(spec), Title: spec.Title + " (" + spec.Licence + ")", Pairs: spec.Pairs, LineBytes: 110,
		Domains: hansardThenNews(spec.TestHansard, spec.Test[0].Lines),
		load:    func(ctx context.Context, c Catalog) (Splits, error) { return c.loadWMT(ctx, spec) }}
	for _, text := range spec.Texts() {
		e.Files = append(e.Files, archiveFile(spec, text))
	}
	for _, text := range spec.Mono {
		e.MonoEnglish.Lines += text.Lines
	}
	e.Unpacked = cacheName(WMT, "iu", e.Identity)
	return e
}

func wmtIdentity(spec data.WMTCorpus) string {
	id := fmt.Sprintf("%s/iu hansard:%d", WMT, spec.DevHansard)
	for _, text := range spec.Texts() {
		id += " " + text.SHA256[:16]
	}
	return id
}

func (c Catalog) loadWMT(ctx context.Context, spec data.WMTCorpus) (Splits, error) {
	return c.cached(ctx, cacheName(WMT, "iu", wmtIdentity(spec)), func(c Catalog) (Splits, error) {
		texts, err := c.readWMT(ctx, spec)
		if err != nil {
			return Splits{}, err
		}
		hansard := corpus.Zip(texts[0], texts[1])[:spec.DevHansard]
		return splitHansard(hansard, corpus.Zip(texts[2], texts[3]), slices.Concat(texts[4:]...)), nil
	})
}

// splitHansard holds out a tenth of the English sides as the dev set. A parliament repeats itself, so what recurs
// in the test set goes, as does training text that recurs in the dev set.
func splitHansard(pairs, test corpus.Corpus, english []string) Splits {
	s, seen := Splits{Test: test}, map[uint64]bool{}
	pairs = pairs.Without(corpus.SetOf(test))
	for _, p := range pairs {
		if f := fingerprint(p.Target); f%10 == devBucket && !seen[f] {
			s.Dev, seen[f] = append(s.Dev, p), true
		}
	}
	s.Train = pairs.Without(corpus.SetOf(s.Dev))
	s.MonoEnglish = slices.DeleteFunc(english, corpus.SetOf(s.Dev, test).Has)
	return s
}

// readWMT returns the lines of each of spec's texts.
func (c Catalog) readWMT(ctx context.Context, spec data.WMTCorpus) ([][]string, error) {
	paths, err := c.obtainWMT(ctx, spec)
	if err != nil {
		return nil, err
	}
	texts := make([][]string, len(paths))
	for i, text := range spec.Texts() {
		if filepath.Base(paths[i]) == text.File {
			texts[i], err = plainText(paths[i], text)
		} else if texts[i], err = c.archived(ctx, paths[i], text.Member).Collect(); err == nil && len(texts[i]) != text.Lines {
			err = fmt.Errorf("%s: %s has %d sentences, not %d", paths[i], text.Member, len(texts[i]), text.Lines)
		}
		if err != nil {
			return nil, err
		}
	}
	return texts, nil
}

// plainText reads a text that was put into Data as plain lines.
func plainText(path string, text data.WMTText) ([]string, error) {
	lines, err := corpus.ReadLines(path)
	if err != nil {
		return nil, err
	}
	for i := range lines {
		lines[i] = oneLine(lines[i])
	}
	whole := strings.TrimRight(strings.Join(lines, "\n"), "\n")
	if fmt.Sprintf("%x", sha256.Sum256([]byte(whole))) != text.SHA256 {
		return nil, fmt.Errorf("%s (%d lines) is not the text of %s (%d lines); replace it, or remove it to have %s used",
			path, len(lines), text.Member, text.Lines, text.Archive)
	}
	return lines[:text.Lines], nil
}
