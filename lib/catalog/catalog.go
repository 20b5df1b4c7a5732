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
	LibreOffice = "libreoffice" // human translations: cs, et and fi
	Toy         = "toy"         // generated languages, named cs, et, fi and iu after their roles
)

// A Catalog says where corpora are kept. Several processes may share its folders.
type Catalog struct {
	Cache string    // the folder for downloads and unpacked text
	Data  string    // $HEIRLOOM_DATA, for files put there by hand; may be empty
	Log   io.Writer // told about slow work; may be nil
}

// Splits is a language's text. In each pair, Source is the language and Target
// is English. The order is fixed but arbitrary, so any prefix is a fair sample.
type Splits struct {
	Train, Dev, Test corpus.Corpus
	Mono             []string // in the language
}

// Load returns the text of a language, and obtains it first if need be.
func (c Catalog) Load(ctx context.Context, source, lang string) (Splits, error) {
	if err := checkKnown(source, lang); err != nil {
		return Splits{}, err
	}
	if source == Toy {
		return toySplits(lang), nil
	}
	return c.loadLibreOffice(ctx, data.LibreOffice(), lang)
}

// Identity names what Load returns, without reading or downloading anything.
// It changes whenever the text does, and so can key a cache.
func Identity(source, lang string) (string, error) {
	if err := checkKnown(source, lang); err != nil {
		return "", err
	}
	if source == Toy {
		return fmt.Sprintf("%s/%s grammar:%d split:%d", Toy, lang, toyVersion, splitVersion), nil
	}
	return libreOfficeIdentity(data.LibreOffice(), lang), nil
}

// Describe returns a phrase for captions, with the licence.
// An unknown source is described by its name.
func Describe(source string) string {
	switch source {
	case LibreOffice:
		spec := data.LibreOffice()
		return fmt.Sprintf("%s (%s)", spec.Title, spec.Licence)
	case Toy:
		return "generated toy languages (Apache-2.0)"
	}
	return source
}

func checkKnown(source, lang string) error {
	var known []string
	switch source {
	case LibreOffice:
		known = slices.Sorted(maps.Keys(data.LibreOffice().Languages))
	case Toy:
		known = slices.Sorted(maps.Keys(toyLanguages()))
	default:
		return fmt.Errorf("no corpus is called %q; choose %s or %s", source, LibreOffice, Toy)
	}
	if !slices.Contains(known, lang) {
		return fmt.Errorf("corpus %s has no language %q; choose one of %s", source, lang, strings.Join(known, ", "))
	}
	return nil
}

func (c Catalog) logf(format string, args ...any) {
	if c.Log != nil {
		_, _ = fmt.Fprintf(c.Log, format+"\n", args...)
	}
}
