package experiment

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

const monoFile = "mono.txt"

// A Mono is text in a corpus's target language that has no translation.
type Mono struct {
	Of                 Corpus
	File               string `json:",omitempty"` // a user's, in place of the scale's text
	MinWords, MaxWords int    `json:",omitempty"`
}

// Mono describes the scale's monolingual text in c's target language.
func (c Corpus) Mono() Mono {
	return Mono{Of: Corpus{Source: c.Source, Target: c.Target, Share: 1, Edition: c.Edition, Files: c.Files, Apart: c.Apart}}
}

// WithWords keeps the lines that have from least to most words.
func (m Mono) WithWords(least, most int) Mono {
	m.MinWords, m.MaxWords = least, most
	return m
}

func (m Mono) String() string {
	if m.File != "" {
		return "monolingual text"
	}
	return "monolingual " + strings.ToUpper(m.Of.Target)
}

// Needs returns the corpus with which the text comes.
func (m Mono) Needs() []Stage { return []Stage{m.Of} }

func (m Mono) identify(lab *Lab) (identity, error) {
	settings := map[string]any{"min_words": m.MinWords, "max_words": m.MaxWords}
	var err error
	if m.File != "" {
		settings["text"], err = once(lab.readings, [2]string{"hash", m.File}, func() (string, error) {
			lines, err := lab.readMono(m.File)
			return corpus.Zip(lines, lines).Hash(), err
		})
	}
	return identity{Kind: "mono", Version: 1, Settings: settings}, err
}

// in picks m's language from an entry of the catalogue.
func (m Mono) in(entry catalog.Entry) catalog.MonoEntry {
	if m.Of.Target == "en" {
		return entry.MonoEnglish
	}
	return entry.Mono
}

// size is about the number of lines. It downloads nothing.
func (m Mono) size(lab *Lab) int {
	if m.File != "" {
		lines, _ := lab.readMono(m.File) // identify reports the error
		return len(lines)
	}
	entry, _ := lab.Entry(m.Of)
	if share := m.Of.setAside(lab.Scale); share > 0 {
		return int(share * float64(entry.Pairs))
	}
	return m.in(entry).Lines
}

// open returns the lines, and how many of a user's were removed for being held out.
func (m Mono) open(lab *Lab) (corpus.Stream[string], int, error) {
	if m.File != "" {
		lines, err := lab.readMono(m.File)
		kept, heldErr := lab.withoutHeldOut(lines, m.Of)
		if err = cmp.Or(err, heldErr); err == nil && len(kept) == 0 {
			err = fmt.Errorf("every line of %s is in the dev or test set; give other text", m.File)
		}
		return corpus.StreamOf(kept), len(lines) - len(kept), err
	}
	text, _, err := m.Of.open(lab)
	if m.Of.Target == "en" {
		return text.MonoEnglish, 0, err
	}
	return text.Mono, 0, err
}

func (m Mono) compute(lab *Lab, dir string, r *Record) error {
	lines, removed, err := m.open(lab)
	if err != nil {
		return err
	}
	all, kept := 0, 0
	lines = counted(lines, &all).Keep(func(line string) bool { return m.MaxWords == 0 || corpus.HasWords(line, m.MinWords, m.MaxWords) })
	if err = streamTo(filepath.Join(dir, monoFile), counted(lines, &kept)); err == nil && all == 0 {
		err = fmt.Errorf("scale %s has none; where it can set pairs aside instead, start from ApartFromMono", lab.Scale.Name)
	}
	r.Counts = map[string]int{"unfiltered": all, "removed": removed, "lines": kept}
	return err
}

// StreamMono returns a monolingual text, line by line.
func (lab *Lab) StreamMono(m Mono) corpus.Stream[string] { return lab.streamLines(m, monoFile) }

// Monolingual returns a monolingual text, in memory.
func (lab *Lab) Monolingual(m Mono) ([]string, error) { return lab.StreamMono(m).Collect() }
