package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// publishedEntries describes the languages of one paper.
func publishedEntries(spec data.Published, paper string) map[string]Entry {
	// No language is trained on what any other is scored on, since each may be another's parent.
	var held []data.Part
	for _, lang := range slices.Sorted(maps.Keys(spec.Texts[paper])) {
		held = slices.Concat(held, spec.Texts[paper][lang].Dev, spec.Texts[paper][lang].Test)
	}
	files := func(names []string, parts ...data.Part) (list []File) {
		for _, part := range slices.Concat(parts, held) {
			names = append(slices.Clip(names), part.File)
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			list = append(list, File{Name: name, File: spec.Files[name]})
		}
		return list
	}
	entries := map[string]Entry{}
	for lang, text := range spec.Texts[paper] {
		e := Entry{Title: text.Title, Pairs: text.Pairs, Domains: domains(text.TestDomains...), LineBytes: 110, Streamed: true,
			Files:       files(nil, text.Train...),
			Mono:        MonoEntry{text.MonoLines, files(text.Mono)},
			MonoEnglish: MonoEntry{text.MonoEnglishLines, files(text.MonoEnglish)}}
		pinned := fmt.Appendln(nil, text.Train, text.Dev, text.Test, text.Mono, text.MonoEnglish, text.MinWords, text.MaxWords, held)
		for _, f := range e.Files {
			pinned = append(pinned, f.SHA256+f.MD5...)
		}
		e.Identity = fmt.Sprintf("%s/%s files:%.8x", paper, lang, sha256.Sum256(pinned))
		e.open = func(ctx context.Context, c Catalog) (Text, error) { return c.openPublished(ctx, e, text, held) }
		entries[lang] = e
	}
	return entries
}

// openPublished reads the dev and test sets. The files of the rest are obtained when their stream is first read.
func (c Catalog) openPublished(ctx context.Context, e Entry, spec data.Text, heldParts []data.Part) (Text, error) {
	heldFiles := slices.DeleteFunc(slices.Clone(e.Files), func(f File) bool {
		return !slices.ContainsFunc(heldParts, func(p data.Part) bool { return p.File == f.Name })
	})
	if err := c.Obtain(ctx, heldFiles); err != nil {
		return Text{}, err
	}
	dev, devErr := c.pairs(ctx, spec.Dev).Collect()
	test, testErr := c.pairs(ctx, spec.Test).Collect()
	all, err := c.pairs(ctx, heldParts).Collect()
	if err = cmp.Or(devErr, testErr, err); err != nil {
		return Text{}, err
	}
	if n := len(e.Domains); n > 0 && e.Domains[n-1].To != len(test) {
		return Text{}, fmt.Errorf("the test set in %s has %d sentences, not %d", spec.Test[0].File, len(test), e.Domains[n-1].To)
	}
	held := corpus.SetOf(all)
	usable := func(line string) bool { return line != "" && utf8.ValidString(line) && !held.Has(line) }
	fits := func(line string) bool {
		return (spec.MaxWords == 0 || corpus.HasWords(line, spec.MinWords, spec.MaxWords)) && usable(line)
	}
	mono := func(names []string, files []File) corpus.Stream[string] {
		return obtained(ctx, c, files, func() corpus.Stream[string] {
			var years []corpus.Stream[string]
			for _, name := range names {
				years = append(years, corpus.Map(c.archived(ctx, c.find(name), ""), tidy).Keep(usable))
			}
			return corpus.Concat(years...)
		})
	}
	train := obtained(ctx, c, e.Files, func() corpus.Stream[corpus.Pair] { return c.pairs(ctx, spec.Train) })
	return Text{Train: train.Keep(func(p corpus.Pair) bool { return fits(p.Source) && fits(p.Target) }), Dev: dev, Test: test,
		Mono: mono(spec.Mono, e.Mono.Files), MonoEnglish: mono(spec.MonoEnglish, e.MonoEnglish.Files)}, nil
}

// obtained makes sure of some files before it opens a stream of them.
func obtained[T any](ctx context.Context, c Catalog, files []File, open func() corpus.Stream[T]) corpus.Stream[T] {
	return func(visit func(T) error) error {
		if err := c.Obtain(ctx, files); err != nil {
			return err
		}
		return open()(visit)
	}
}

// pairs streams some parts, whose files are at hand.
func (c Catalog) pairs(ctx context.Context, parts []data.Part) corpus.Stream[corpus.Pair] {
	var streams []corpus.Stream[corpus.Pair]
	for _, part := range parts {
		file := c.find(part.File)
		if part.Columns > 0 {
			streams = append(streams, lastColumns(c.archived(ctx, file, part.Pattern), part.Columns, file))
		} else {
			streams = append(streams, corpus.Beside(c.archived(ctx, file, part.Members[0]), c.archived(ctx, file, part.Members[1]),
				fmt.Errorf("%s: %s and %s differ in their number of lines; remove it, and fetch it again", file, part.Members[0], part.Members[1])))
		}
	}
	return corpus.Map(corpus.Concat(streams...), func(p corpus.Pair) corpus.Pair {
		return corpus.Pair{Source: tidy(p.Source), Target: tidy(p.Target)}
	})
}

// lastColumns passes over lines of another width, such as the blank ones between documents.
func lastColumns(lines corpus.Stream[string], columns int, file string) corpus.Stream[corpus.Pair] {
	return func(visit func(corpus.Pair) error) error {
		found := false
		err := lines(func(line string) error {
			fields := strings.Split(line, "\t")
			if len(fields) != columns {
				return nil
			}
			found = true
			return visit(corpus.Pair{Source: fields[columns-2], Target: fields[columns-1]})
		})
		if err == nil && !found {
			err = fmt.Errorf("%s has no line of %d columns, so it is some other file; fetch it again", file, columns)
		}
		return err
	}
}

// tidy leaves single spaces, and no zero bytes or byte order marks.
func tidy(line string) string {
	return oneLine(strings.ReplaceAll(strings.ReplaceAll(line, "\x00", ""), "\ufeff", ""))
}
