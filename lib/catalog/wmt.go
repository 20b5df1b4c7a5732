package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// wmtVersion is part of the Inuktitut text's identity. Raise it when the same files give other splits.
const wmtVersion = 1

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

func archiveFile(spec data.WMTCorpus, text data.WMTText) File {
	archive := spec.Archives[text.Archive]
	return File{text.Archive, data.File{Title: "WMT dev and test sets", Licence: spec.Licence, URL: archive.URL, MD5: archive.MD5, About: 2e7}, []string{text.File}}
}

func wmtIdentity(spec data.WMTCorpus) string {
	id := fmt.Sprintf("%s/iu extract:%d split:%d hansard:%d", WMT, wmtVersion, splitVersion, spec.DevHansard)
	for _, text := range spec.Texts() {
		id += " " + text.SHA256[:16]
	}
	return id
}

func (c Catalog) loadWMT(ctx context.Context, spec data.WMTCorpus) (Splits, error) {
	return c.cached(ctx, cacheName(WMT, "iu", wmtIdentity(spec)), func() (Splits, error) {
		texts, err := c.obtainWMT(ctx, spec)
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
		if f := fingerprint(p.Target); f%10 == devLot && !seen[f] {
			s.Dev, seen[f] = append(s.Dev, p), true
		}
	}
	s.Train = pairs.Without(corpus.SetOf(s.Dev))
	s.MonoEnglish = slices.DeleteFunc(english, corpus.SetOf(s.Dev, test).Has)
	return s
}

// obtainWMT returns the lines of each of spec's texts. It tries them all, so that one message names all that is missing.
func (c Catalog) obtainWMT(ctx context.Context, spec data.WMTCorpus) ([][]string, error) {
	var texts [][]string
	var missing []string
	failed := map[string]error{} // by archive
	for _, text := range spec.Texts() {
		lines, err := c.findText(text)
		if archive := archiveFile(spec, text); errors.Is(err, fs.ErrNotExist) {
			lines, err = c.findArchived(ctx, text, archive)
			if errors.Is(err, fs.ErrNotExist) && failed[text.Archive] == nil {
				c.logf("Fetching %s (%s)", archive.URL, spec.Licence)
				if failed[text.Archive] = c.download(ctx, archive); failed[text.Archive] == nil {
					lines, err = c.findArchived(ctx, text, archive)
				}
			}
			if errors.Is(err, fs.ErrNotExist) {
				missing = append(missing, fmt.Sprintf("  %s, or %s from %s\n    (%v)", text.File, text.Archive, archive.URL, failed[text.Archive]))
				err = ctx.Err()
			}
		}
		if err != nil {
			return nil, err
		}
		texts = append(texts, lines)
	}
	if missing != nil {
		return nil, fmt.Errorf("cannot get the %s. Save each text, one sentence a line, or its archive under these names in %s:\n%s",
			spec.Title, cmp.Or(c.Data, "a folder, and set HEIRLOOM_DATA to it"), strings.Join(missing, "\n"))
	}
	return texts, nil
}

// findText reads a text that was put into Data as plain lines.
func (c Catalog) findText(text data.WMTText) ([]string, error) {
	if c.Data == "" {
		return nil, fs.ErrNotExist
	}
	path := filepath.Join(c.Data, text.File)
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

// findArchived reads a text from its archive in Data or Cache.
func (c Catalog) findArchived(ctx context.Context, text data.WMTText, archive File) ([]string, error) {
	path := c.find(archive.Name)
	if path == "" {
		return nil, fs.ErrNotExist
	}
	if err := archive.check(ctx, path); err != nil {
		return nil, fmt.Errorf("%s: %w; remove it to have it downloaded from %s", path, err, archive.URL)
	}
	lines, err := archived(ctx, path, text.Member).Collect()
	if err == nil && len(lines) != text.Lines {
		err = fmt.Errorf("%s: %s has %d sentences, not %d", path, text.Member, len(lines), text.Lines)
	}
	return lines, err
}
