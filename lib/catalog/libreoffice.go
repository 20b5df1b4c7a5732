package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func libreOfficeEntries(spec data.DebianCorpus) map[string]Entry {
	entries := map[string]Entry{}
	for lang, l := range spec.Languages {
		e := Entry{Identity: libreOfficeIdentity(spec, lang), Title: spec.Title + " (" + spec.Licence + ")", Pairs: l.Pairs,
			Unspaced: [2]bool{l.Unspaced}, LineBytes: 45, Mono: MonoEntry{Lines: l.MonoLines}, MonoEnglish: MonoEntry{Lines: l.MonoLines},
			load: func(ctx context.Context, c Catalog) (Splits, error) { return c.loadLibreOffice(ctx, spec, lang) }}
		for _, p := range []data.DebianPackage{spec.English, l.Help, l.Interface} {
			e.Files = append(e.Files, packageFile(spec, p))
		}
		e.Unpacked = cacheName(LibreOffice, lang, e.Identity)
		entries[lang] = e
	}
	return entries
}

func libreOfficeIdentity(spec data.DebianCorpus, lang string) string {
	l := spec.Languages[lang]
	return fmt.Sprintf("%s/%s train:%d sha256:%s,%s,%s", LibreOffice, lang,
		l.TrainPairs, spec.English.SHA256, l.Help.SHA256, l.Interface.SHA256)
}

func (c Catalog) loadLibreOffice(ctx context.Context, spec data.DebianCorpus, lang string) (Splits, error) {
	return c.cached(ctx, cacheName(LibreOffice, lang, libreOfficeIdentity(spec, lang)), func(c Catalog) (Splits, error) {
		help, messages, err := c.extractLibreOffice(ctx, spec, lang)
		return split(append(help, messages...), spec.Languages[lang].TrainPairs, spec.Languages[lang].Unspaced), err
	})
}

// extractLibreOffice returns the translated pairs of the help pages and of the interface.
func (c Catalog) extractLibreOffice(ctx context.Context, spec data.DebianCorpus, lang string) (help, messages corpus.Corpus, err error) {
	l := spec.Languages[lang]
	debs, err := c.obtainPackages(ctx, spec, lang)
	if err != nil {
		return nil, nil, err
	}
	if help, err = helpPairs(ctx, debs[spec.English], debs[l.Help]); err != nil {
		return nil, nil, fmt.Errorf("extracting %s and %s: %w", spec.English.Name, l.Help.Name, err)
	}
	if messages, err = interfacePairs(ctx, debs[l.Interface]); err != nil {
		return nil, nil, fmt.Errorf("extracting %s: %w", l.Interface.Name, err)
	}
	return slices.DeleteFunc(help, untranslated), slices.DeleteFunc(messages, untranslated), nil
}

// untranslated reports whether more than half the words of the translation are
// in the English, or either side has none.
func untranslated(p corpus.Pair) bool {
	words := func(line string) []string {
		return strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return !corpus.InWord(r) })
	}
	translation, english := words(p.Source), words(p.Target)
	copied := 0
	for _, word := range translation {
		if slices.Contains(english, word) {
			copied++
		}
	}
	return len(translation) == 0 || len(english) == 0 || 2*copied > len(translation)
}

// oneLine turns each run of white space into a space, and trims the ends.
func oneLine(text string) string { return strings.Join(corpus.Words(text), " ") }

// sortedValues lists a map's values by their keys, so that the pair kept for a
// repeated English side does not depend on chance.
func sortedValues[V any](m map[string]V) []V {
	var values []V
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}
