package search

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// MaxSource is the most tokens that are translated as one sentence. It is twice what the papers train on.
const MaxSource = 200

// Translate returns one line for each line, in order. A blank line stays blank, and a line of more than
// MaxSource tokens is translated in parts. It is for test sets; [Searcher.TranslateText] is for users' text.
func (s *Searcher) Translate(ctx context.Context, lines []string) ([]string, error) {
	var sources []transformer.Sentence
	var owners []int // the line of each source
	for i, line := range lines {
		for _, part := range s.parts(line) {
			sources, owners = append(sources, part), append(owners, i)
		}
	}
	found, err := s.Search(ctx, sources)
	if err != nil {
		return nil, err
	}
	parts := make([][]string, len(lines))
	for i, h := range found {
		ids := h.IDs
		if n := len(ids); n > 0 && ids[n-1] == wordpiece.EOS {
			ids = ids[:n-1]
		}
		parts[owners[i]] = append(parts[owners[i]], strings.TrimSpace(s.vocab.DecodeLine(ids)))
	}
	translations := make([]string, len(lines))
	for i := range lines {
		translations[i] = strings.Join(parts[i], " ")
	}
	return translations, nil
}

// parts encodes text, and halves it until each part is short enough.
func (s *Searcher) parts(text string) []transformer.Sentence {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	if ids := s.vocab.Encode(text); len(ids) < MaxSource {
		return []transformer.Sentence{append(ids, wordpiece.EOS)}
	}
	at := middle(text)
	return append(s.parts(text[:at]), s.parts(text[at:])...)
}

// middle finds where to cut text, in its middle half: after a sentence if it can, else a clause, else a word.
func middle(text string) int {
	from, to := len(text)/4, len(text)*3/4
	for _, marks := range [][]string{{". ", "? ", "! ", "。"}, {"; ", ": ", ", "}, {" "}} {
		for _, mark := range marks {
			if i := strings.Index(text[from:to], mark); i >= 0 {
				return from + i + len(mark)
			}
		}
	}
	at := len(text) / 2
	for at < to && !utf8.RuneStart(text[at]) {
		at++
	}
	return at
}
