package experiment

import (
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
	MinWords, MaxWords int `json:",omitempty"`
}

// Mono describes the scale's monolingual text in c's target language.
func (c Corpus) Mono() Mono {
	return Mono{Of: Corpus{Source: c.Source, Target: c.Target, Share: 1, Apart: c.Apart}}
}

// WithWords keeps the lines that have from least to most words.
func (m Mono) WithWords(least, most int) Mono {
	m.MinWords, m.MaxWords = least, most
	return m
}

func (m Mono) String() string { return "monolingual " + strings.ToUpper(m.Of.Target) }

// Needs returns the corpus with which the text comes.
func (m Mono) Needs() []Stage { return []Stage{m.Of} }

func (m Mono) identify(*Lab) (identity, error) {
	return identity{Kind: "mono", Version: 1, Settings: map[string]any{"min_words": m.MinWords, "max_words": m.MaxWords}}, nil
}

func (m Mono) compute(lab *Lab, dir string, r *Record) error {
	splits, err := m.Of.load(lab)
	if err != nil {
		return err
	}
	lines := splits.Mono
	if m.Of.Target == "en" {
		lines = splits.MonoEnglish
	}
	if len(lines) == 0 {
		return fmt.Errorf("scale %s has none; where it can set pairs aside instead, start from ApartFromMono", lab.Scale.Name)
	}
	r.Counts = map[string]int{"unfiltered": len(lines)}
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
