package catalog

import (
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func loadAll(t *testing.T, c Catalog, source string, langs ...string) map[string]Splits {
	t.Helper()
	all := map[string]Splits{}
	for _, lang := range langs {
		s, err := c.Load(t.Context(), source, lang)
		if err != nil {
			t.Fatal(err)
		}
		all[lang] = s
	}
	return all
}

// checkHeldOut looks for every dev and test line in all languages' training and monolingual text.
func checkHeldOut(t *testing.T, all map[string]Splits) {
	t.Helper()
	seenIn := map[string]string{}
	for lang, s := range all {
		lines := slices.Concat(s.Train.Sources(), s.Train.Targets(), s.Mono)
		for _, english := range s.Train.Targets() {
			lines = append(lines, slices.DeleteFunc(sentences(english), func(s string) bool { return corpus.CountWords(s) < 4 })...)
		}
		for _, line := range lines {
			seenIn[corpus.Normalise(line)] = lang
		}
	}
	for lang, s := range all {
		heldOut := slices.Concat(s.Dev, s.Test)
		if lang != "km" && len(heldOut.FilterLength(4, 35)) != len(heldOut) {
			t.Errorf("%s has held-out pairs outside 4 to 35 words", lang)
		}
		for _, line := range slices.Concat(heldOut.Sources(), heldOut.Targets()) {
			if other, ok := seenIn[corpus.Normalise(line)]; ok {
				t.Errorf("%q is held out in %s but trained on in %s", line, lang, other)
			}
		}
	}
}

func TestToy(t *testing.T) {
	all := loadAll(t, Catalog{}, Toy, "fi", "et", "cs", "iu")
	checkHeldOut(t, all)
	words := map[string]map[string]bool{}
	for lang, train := range map[string]int{"fi": 2000, "et": 400, "cs": 2000, "iu": 400} {
		s := all[lang]
		got := []int{len(s.Train.FilterLength(4, 8)), len(s.Dev), len(s.Test), len(s.Mono)}
		if want := []int{train, 60, 60, 600}; !slices.Equal(got, want) {
			t.Errorf("%s has splits of %v, want %v", lang, got, want)
		}
		if !cmp.Equal(s, toySplits(lang)) {
			t.Errorf("%s differs from one load to the next", lang)
		}
		words[lang] = map[string]bool{}
		for _, word := range corpus.Words(strings.Join(s.Train.Sources(), " ")) {
			words[lang][word] = true
		}
	}
	shared := func(a, b string) (n int) {
		for word := range words[a] {
			if words[b][word] {
				n++
			}
		}
		return n
	}
	if n := shared("et", "fi"); n < 20 || n > len(words["et"])/2 || shared("et", "cs") > 0 {
		t.Errorf("et shares %d words with fi and %d with cs", n, shared("et", "cs"))
	}
	for word := range words["iu"] {
		if strings.ContainsFunc(word, func(r rune) bool { return !unicode.Is(unicode.Canadian_Aboriginal, r) }) {
			t.Errorf("%q is not in syllabics", word)
		}
	}
}

// Two words with one form would make some sentences impossible to translate.
func TestToyWordsAreUnambiguous(t *testing.T) {
	for lang, l := range toyLanguages() {
		if stems := slices.Compact(slices.Sorted(slices.Values(sortedValues(l.stems)))); len(stems) != len(toyLexicon()) {
			t.Errorf("%s has %d stems for %d words", lang, len(stems), len(toyLexicon()))
		}
	}
}

func TestLibreOffice(t *testing.T) {
	cache := os.Getenv("HEIRLOOM_TEST_CATALOG")
	if cache == "" {
		t.Skip("HEIRLOOM_TEST_CATALOG does not name a folder that holds LibreOffice's packages")
	}
	// Unpack afresh, from packages known to be there, so that nothing is downloaded.
	c, spec := Catalog{Data: cache, Cache: t.TempDir()}, data.LibreOffice()
	for _, l := range spec.Languages {
		for _, p := range []data.DebianPackage{spec.English, l.Help, l.Interface} {
			if path, err := c.findPackage(t.Context(), packageFile(spec, p)); path == "" {
				t.Fatalf("%s lacks %s (%v)", cache, p.Name, err)
			}
		}
	}
	all := loadAll(t, c, LibreOffice, "et", "fi", "cs", "km")
	byDomain, want := loadAll(t, c, LibreOfficeHelp, "cs"), spec.Languages["cs"].ByDomain
	if s := byDomain["cs"]; len(s.Train) != want.Help+want.Interface || len(s.Mono) != want.Mono || len(s.Test) != want.Test {
		t.Errorf("by domain, cs has %d pairs, %d lines and a test set of %d", len(s.Train), len(s.Mono), len(s.Test))
	}
	checkHeldOut(t, byDomain)
	checkHeldOut(t, all)
	for lang, s := range all {
		if len(s.Train) != spec.Languages[lang].Pairs || len(s.Dev) < 400 || len(s.Test) < 400 || (len(s.Mono) > 0) != (lang == "et") {
			t.Errorf("%s has splits of %d, %d, %d and %d", lang, len(s.Train), len(s.Dev), len(s.Test), len(s.Mono))
		}
	}
}

func TestIdentity(t *testing.T) {
	seen := map[string]bool{}
	for source, langs := range map[string][]string{LibreOffice: {"et", "fi", "cs"}, WMT: {"iu"}, Toy: {"et", "fi", "cs", "iu"}} {
		for _, lang := range langs {
			entry, err := Lookup(source, lang)
			identity := entry.Identity
			if err != nil || seen[identity] {
				t.Errorf("%s/%s has the identity %q, %v", source, lang, identity, err)
			}
			seen[identity] = true
		}
	}
	if got, _ := Lookup(LibreOffice, "et"); !strings.Contains(got.Title, "MPL-2.0") {
		t.Errorf("%q lacks the licence", got.Title)
	}
}

func TestUnknownNamesListTheChoices(t *testing.T) {
	if _, err := Lookup("europarl", "et"); err == nil || !strings.Contains(err.Error(), "libreoffice, wmt, toy") {
		t.Errorf("unknown source: %v", err)
	}
	if _, err := (Catalog{}).Load(t.Context(), LibreOffice, "iu"); err == nil || !strings.Contains(err.Error(), "cs, et, fi") {
		t.Errorf("unknown language: %v", err)
	}
}
