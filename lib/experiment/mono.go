package experiment

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

const monoFile = "mono.txt"

// A Mono is monolingual text in a corpus's target language.
type Mono struct {
	Of                 Corpus
	Files              []string // a user's, in place of the scale's text
	MinWords, MaxWords int
}

// Mono describes the scale's monolingual text in c's target language, or that in a user's files.
func (c Corpus) Mono(files ...string) Mono {
	if files == nil {
		c.ops = nil
	}
	return Mono{Of: c, Files: files}
}

// WithWords keeps the lines that have from least to most words.
func (m Mono) WithWords(least, most int) Mono {
	m.MinWords, m.MaxWords = least, most
	return m
}

func (m Mono) String() string {
	if m.Files != nil {
		return "monolingual text"
	}
	return "monolingual " + strings.ToUpper(m.Of.Target)
}

// Read returns a user's files, as the lab first read them.
func (m Mono) Read(lab *Lab) (readings []*MonoReading, _ error) {
	for _, file := range m.Files {
		r, err := lab.readMono(file)
		if err != nil {
			return nil, err
		}
		readings = append(readings, r)
	}
	return readings, nil
}

// Needs returns the corpus with which the text comes.
func (m Mono) Needs(*Lab) []Stage { return []Stage{m.Of} }

// Settings are the limits, and the contents of any files.
func (m Mono) Settings(lab *Lab) (any, error) {
	if m.Files == nil && m.Of.Files != nil {
		return nil, fmt.Errorf("a user's corpus comes with none; name a file, as in Mono(%q)", "news.txt")
	}
	var hashes []string
	readings, err := m.Read(lab)
	for _, r := range readings {
		hashes = append(hashes, r.hash)
	}
	return map[string]any{"min_words": m.MinWords, "max_words": m.MaxWords, "files": hashes}, err
}

// in picks m's language from an entry of the catalogue.
func (m Mono) in(entry catalog.Entry) catalog.MonoEntry {
	if m.Of.Target == "en" {
		return entry.MonoEnglish
	}
	return entry.Mono
}

// size is about the number of lines. It downloads nothing.
func (m Mono) size(lab *Lab) (lines int) {
	readings, _ := m.Read(lab) // Settings reports the errors
	entry, _ := m.Of.Entry(lab)
	for _, r := range readings {
		lines += r.Lines
	}
	if fraction := m.Of.setAside(lab); fraction > 0 {
		return cmp.Or(lines, int(fraction*float64(entry.Pairs)))
	}
	return cmp.Or(lines, m.in(entry).Lines)
}

// Demands are its size, and any downloads.
func (m Mono) Demands(lab *Lab) Demands {
	d := Demands{Bytes: m.Of.bytes(lab, m.size(lab))}
	if m.Files == nil {
		d.Reads, _ = m.Of.Entry(lab)
		d.Downloads = m.in(d.Reads).Files
	}
	return d
}

// open returns the lines. A user's lose those that are held out, or are too long to be sentences.
func (m Mono) open(lab *Lab, r *stage.Record) (corpus.Stream[string], error) {
	if m.Files == nil {
		text, err := m.Of.open(lab, r)
		if m.Of.Target == "en" {
			return text.MonoEnglish, err
		}
		return text.Mono, err
	}
	var streams []corpus.Stream[string]
	readings, err := m.Read(lab)
	for _, reading := range readings {
		streams = append(streams, reading.stream)
	}
	splits, splitsErr := m.Of.Splits(lab)
	lines := dropping(corpus.Concat(streams...), func(line string) bool { return corpus.Pair{Source: line}.Overlong() }, r, "too_long")
	return dropping(lines, corpus.NewHeldOut(splits.Dev, splits.Test).Has, r, "removed"), cmp.Or(err, splitsErr)
}

// Compute stores the lines.
func (m Mono) Compute(lab *Lab, dir string, r *stage.Record) error {
	lines, err := m.open(lab, r)
	if err != nil {
		return err
	}
	err = streamTo(filepath.Join(dir, monoFile), lines.Keep(func(line string) bool {
		if r.Counts["unfiltered"]++; m.MaxWords > 0 && !corpus.HasWords(line, m.MinWords, m.MaxWords) {
			return false
		}
		r.Counts["lines"]++
		return true
	}))
	switch {
	case err != nil || r.Counts["unfiltered"] > 0:
		return err
	case m.Files != nil:
		return fmt.Errorf("every line of %s is in the dev or test set, or is too long to be a sentence; give other text", strings.Join(m.Files, " and "))
	}
	return fmt.Errorf("scale %s has none; where it can set pairs aside instead, start from ApartFromMono", lab.Scale.Name)
}

// Lines streams the text.
func (m Mono) Lines(lab *Lab) corpus.Stream[string] { return lab.streamLines(m, monoFile) }

func (m Mono) isTargetOf(c Corpus) error {
	if m.Of.Target != c.Target {
		return fmt.Errorf("the monolingual text is %q, and must be in the target language, %q", m.Of.Target, c.Target)
	}
	return nil
}

// sample returns as much of the text as a language model can hold.
func (m Mono) sample(lab *Lab) ([]string, error) {
	record, err := lab.Record(m)
	if err != nil {
		return nil, err
	}
	return m.Lines(lab).Pick(corpus.Draw(lab.Scale.Chimera.Lines, record.Counts["lines"], lab.Seed)).Collect()
}
