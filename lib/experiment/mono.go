package experiment

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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
	return Mono{Of: Corpus{Source: c.Source, Target: c.Target, Share: 1, Files: c.Files, Apart: c.Apart}}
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

// load returns the lines, and how many of a user's were removed for being held out.
func (m Mono) load(lab *Lab) ([]string, int, error) {
	if m.File != "" {
		lines, err := lab.readMono(m.File)
		kept, heldErr := lab.withoutHeldOut(lines, m.Of)
		if err = cmp.Or(err, heldErr); err == nil && len(kept) == 0 {
			err = fmt.Errorf("every line of %s is in the dev or test set; give other text", m.File)
		}
		return kept, len(lines) - len(kept), err
	}
	splits, _, err := m.Of.load(lab)
	lines := splits.Mono
	if m.Of.Target == "en" {
		lines = splits.MonoEnglish
	}
	if err == nil && len(lines) == 0 {
		err = fmt.Errorf("scale %s has none; where it can set pairs aside instead, start from ApartFromMono", lab.Scale.Name)
	}
	return lines, 0, err
}

func (m Mono) compute(lab *Lab, dir string, r *Record) error {
	lines, removed, err := m.load(lab)
	if err != nil {
		return err
	}
	r.Counts = map[string]int{"unfiltered": len(lines), "removed": removed}
	if m.MaxWords > 0 {
		lines = slices.DeleteFunc(lines, func(line string) bool {
			n := corpus.CountWords(line)
			return n < m.MinWords || n > m.MaxWords
		})
	}
	r.Counts["lines"] = len(lines)
	return writeLines(filepath.Join(dir, monoFile), lines)
}

// Monolingual returns a monolingual text.
func (lab *Lab) Monolingual(m Mono) ([]string, error) { return lab.readLines(m, monoFile) }
