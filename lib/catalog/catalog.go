// Package catalog finds, downloads, checks, extracts and splits the corpora that
// package data describes, and generates the toy languages.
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

// The sources of corpora.
const (
	LibreOffice     = "libreoffice"      // human translations: cs, et, fi and km
	LibreOfficeHelp = "libreoffice-help" // the same, with the help pages as the domain: cs
	WMT             = "wmt"              // the Nunavut Hansard in WMT's dev set: iu
	Toy             = "toy"              // generated languages, named cs, et, fi, iu and km after their roles
	WMT18           = "wmt18"            // that paper's corpora: cs, et and fi
	WMT20           = "wmt20"            // and that one's: cs and iu
)

// Splits is a language's corpus, in memory. In each pair, Source is the language and Target is English.
type Splits struct {
	Train, Dev, Test  corpus.Corpus
	Mono, MonoEnglish []string // text with no translation, in the language and in English
}

// Text is Splits of any size.
type Text struct {
	Train             corpus.Stream[corpus.Pair]
	Dev, Test         corpus.Corpus
	Mono, MonoEnglish corpus.Stream[string]
}

// Text streams s.
func (s Splits) Text() Text {
	return Text{corpus.StreamOf(s.Train), s.Dev, s.Test, corpus.StreamOf(s.Mono), corpus.StreamOf(s.MonoEnglish)}
}

// Reverse swaps the sides of the pairs.
func (t Text) Reverse() Text {
	t.Train, t.Dev, t.Test = corpus.Map(t.Train, corpus.Pair.Reverse), t.Dev.Reverse(), t.Test.Reverse()
	return t
}

// An Entry is what is known of a language's corpus without reading or downloading anything.
type Entry struct {
	Identity     string   // names the files and settings that the text is made from, but not the code
	Title        string   // for captions, with the licence
	Pairs        int      // for training
	Domains      []Domain // of the test set
	TrainDomains []Domain // of the training pairs, where they are known
	Unspaced     [2]bool  // whether the source and the target are written without spaces

	Files             []File // that the pairs come from
	Mono, MonoEnglish MonoEntry
	LineBytes         int    // a rough mean, for estimates
	Unpacked          string // the file in Cache that holds the text once it is loaded, if there is one
	Streamed          bool   // from its files, which Obtain gets; other text is extracted once, by Load

	load func(context.Context, Catalog) (Splits, error)
	open func(context.Context, Catalog) (Text, error) // if it is streamed
}

// A MonoEntry is what is known of a monolingual corpus.
type MonoEntry struct {
	Lines int // about
	Files []File
}

// A Domain is the lines of a text, from From up to but not including To, that are of one kind.
type Domain struct {
	Name     string
	From, To int
}

func domains(runs ...data.Domain) (list []Domain) {
	from := 0
	for _, run := range runs {
		list, from = append(list, Domain{run.Name, from, from + run.Lines}), from+run.Lines
	}
	return list
}

func hansardThenNews(hansard, all int) []Domain {
	return []Domain{{"Hansard", 0, hansard}, {"news", hansard, all}}
}

// Lookup describes a language's corpus in a source.
func Lookup(source, lang string) (Entry, error) { return Catalog{}.Lookup(source, lang) }

// Lookup describes a language's corpus in a source, as c would load it.
func (c Catalog) Lookup(source, lang string) (Entry, error) {
	var entries map[string]Entry
	switch source {
	case LibreOffice:
		entries = libreOfficeEntries(data.LibreOffice())
	case LibreOfficeHelp:
		entries = helpEntries(data.LibreOffice())
	case WMT:
		entries = map[string]Entry{"iu": wmtEntry(data.WMT())}
	case Toy:
		entries = toyEntries()
	case WMT18, WMT20:
		if c.Published == nil {
			c.Published = new(data.PaperCorpora())
		}
		entries = publishedEntries(*c.Published, source)
	default:
		return Entry{}, fmt.Errorf("no corpus is called %q; choose %s", source, strings.Join([]string{LibreOffice, WMT, Toy, WMT18, WMT20, LibreOfficeHelp}, ", "))
	}
	entry, ok := entries[lang]
	if !ok {
		return entry, fmt.Errorf("corpus %s has no language %q; choose one of %s", source, lang, strings.Join(slices.Sorted(maps.Keys(entries)), ", "))
	}
	return entry, nil
}

// Load returns a language's corpus in memory, and obtains it first if need be.
func (c Catalog) Load(ctx context.Context, source, lang string) (Splits, error) {
	entry, err := c.Lookup(source, lang)
	if err != nil {
		return Splits{}, err
	}
	if entry.Streamed {
		return Splits{}, fmt.Errorf("corpus %s is too large to load; use Open", source)
	}
	return entry.load(ctx, c)
}

// Open returns a language's corpus as streams, and obtains it if need be.
func (c Catalog) Open(ctx context.Context, entry Entry) (Text, error) {
	if entry.Streamed {
		return entry.open(ctx, c)
	}
	splits, err := entry.load(ctx, c)
	return splits.Text(), err
}
