package search

import (
	"context"
	"regexp"
	"strings"
	"unicode"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// TranslateText is [Searcher.Translate] for text as people have it. It cleans each line, and drops the invisible
// characters that the vocabulary lacks. A line that is only a number or an address is copied. With split, a line
// is translated sentence by sentence; without, only one that is too long to translate whole is. Each line gets up to
// Options.NBest translations, the best first; a copy scores 0.
func (s *Searcher) TranslateText(ctx context.Context, lines []string, split bool) ([][]Scored, error) {
	out, counts := make([][]Scored, len(lines)), make([]int, len(lines))
	var sources []string
	for i, line := range lines {
		_, visible := s.vocab.CutTag(corpus.Clean(without(line, corpus.Invisible)))
		if visible = strings.TrimSpace(visible); visible == "" || verbatim.MatchString(visible) {
			out[i] = []Scored{{Text: visible}}
			continue
		}
		sentences := sentencesFor(s.vocab, line, split)
		sources, counts[i] = append(sources, sentences...), len(sentences)
	}
	translations, err := s.translate(ctx, sources)
	if err != nil {
		return nil, err
	}
	// A model can spell any character, and a control character could steer a terminal.
	join := func(sentences []string) string { return withoutControls(joinSentences(sentences)) }
	for i, n := range counts {
		if n > 0 {
			out[i], translations = combine(translations[:n], s.options.NBest, join), translations[n:]
		}
	}
	return out, nil
}

// sentencesFor returns what a model with this vocabulary should read of a line.
func sentencesFor(vocab *wordpiece.Vocab, line string, split bool) []string {
	// Cleaning comes second, as an invisible character can stand between a letter and its accent, or between spaces.
	line = corpus.Clean(without(line, func(r rune) bool { return corpus.Invisible(r) && !vocab.Has(r) }))
	if !split && len(vocab.Encode(line)) < MaxSource {
		return []string{line}
	}
	tag, line := vocab.CutTag(line)
	sentences := splitSentences(line)
	for i := range sentences {
		sentences[i] = tag + sentences[i]
	}
	return sentences
}

func withoutControls(text string) string {
	return without(strings.ReplaceAll(text, "\t", " "), unicode.IsControl)
}

func without(text string, drop func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if drop(r) {
			return -1
		}
		return r
	}, text)
}

// verbatim matches a line that is only a number or an address, which a model would garble.
var verbatim = func() *regexp.Regexp {
	const (
		// Scripts without spaces are left out of names, or a sentence that touches an address would pass for part of it.
		name   = `[\p{Latin}\p{Cyrillic}\p{Greek}\d_%+'-]+`
		host   = name + `(?:\.` + name + `)*`
		url    = `(?i:[a-z][a-z\d+]*://|www\.)` + host + `(?::\d+)?(?:[/?#][^ ，。、]*)?`
		email  = `(?:mailto:)?` + host + `@` + name + `\.` + host
		number = `[\pP\pS ]*\pN[\pN\pP\pS ]*` // with dates, prices and telephone numbers
	)
	return regexp.MustCompile(`^(?:` + number + `|[\pP<]*(?:` + url + `|` + email + `)[\pP>]*)$`)
}()
