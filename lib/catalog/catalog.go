// Package catalog finds, downloads, checks, unpacks and splits the corpora that
// package data describes, and generates the toy languages.
package catalog

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// The sources of text.
const (
	LibreOffice = "libreoffice" // human translations: cs, et, fi and km
	WMT         = "wmt"         // the Nunavut Hansard in WMT's dev set: iu
	Toy         = "toy"         // generated languages, named cs, et, fi, iu and km after their roles
)

// A Catalog says where corpora are kept. Several processes may share its folders.
type Catalog struct {
	Cache string    // the folder for downloads and unpacked text
	Data  string    // $HEIRLOOM_DATA, for files put there by hand; may be empty
	Log   io.Writer // told about slow work; may be nil
}

// Splits is a language's text. In each pair, Source is the language and Target is English.
type Splits struct {
	Train, Dev, Test  corpus.Corpus
	Mono, MonoEnglish []string // text with no translation, in the language and in English
}

// An Entry is what is known of a language's text without reading or downloading anything.
type Entry struct {
	Identity string // changes whenever the text does, and so can key a cache
	Title    string // for captions, with the licence
	Pairs    int    // for training
	Domains  []Domain
	Unspaced [2]bool // whether the source and the target are written without spaces

	load func(context.Context, Catalog) (Splits, error)
}

// A Domain is the lines of a test set, from From up to but not including To, that have one kind of text.
type Domain struct {
	Name     string
	From, To int
}

func hansardThenNews(hansard, all int) []Domain {
	return []Domain{{"Hansard", 0, hansard}, {"news", hansard, all}}
}

// Lookup describes a language's text in a source.
func Lookup(source, lang string) (Entry, error) {
	entries := map[string]Entry{}
	switch source {
	case LibreOffice:
		spec := data.LibreOffice()
		for lang, l := range spec.Languages {
			entries[lang] = Entry{Identity: libreOfficeIdentity(spec, lang), Title: spec.Title + " (" + spec.Licence + ")", Pairs: l.Pairs,
				Unspaced: [2]bool{l.Unspaced},
				load:     func(ctx context.Context, c Catalog) (Splits, error) { return c.loadLibreOffice(ctx, spec, lang) }}
		}
	case WMT:
		spec := data.WMT()
		entries["iu"] = Entry{Identity: wmtIdentity(spec), Title: spec.Title + " (" + spec.Licence + ")", Pairs: spec.Pairs,
			Domains: hansardThenNews(spec.TestHansard, spec.Test[0].Lines),
			load:    func(ctx context.Context, c Catalog) (Splits, error) { return c.loadWMT(ctx, spec) }}
	case Toy:
		for lang, l := range toyLanguages() {
			entries[lang] = Entry{Identity: fmt.Sprintf("%s/%s grammar:%d split:%d", Toy, lang, toyVersion, splitVersion),
				Title: "generated toy languages (Apache-2.0)", Pairs: l.trainPairs, Domains: hansardThenNews(toyHeldOut/2, toyHeldOut),
				Unspaced: [2]bool{l.unspaced},
				load:     func(context.Context, Catalog) (Splits, error) { return toySplits(lang), nil }}
		}
	default:
		return Entry{}, fmt.Errorf("no corpus is called %q; choose %s, %s or %s", source, LibreOffice, WMT, Toy)
	}
	entry, ok := entries[lang]
	if !ok {
		return entry, fmt.Errorf("corpus %s has no language %q; choose one of %s", source, lang, strings.Join(slices.Sorted(maps.Keys(entries)), ", "))
	}
	return entry, nil
}

// Load returns the text of a language, and obtains it first if need be.
func (c Catalog) Load(ctx context.Context, source, lang string) (Splits, error) {
	entry, err := Lookup(source, lang)
	if err != nil {
		return Splits{}, err
	}
	return entry.load(ctx, c)
}

func (c Catalog) logf(format string, args ...any) {
	if c.Log != nil {
		_, _ = fmt.Fprintf(c.Log, format+"\n", args...)
	}
}
