package search

import (
	"context"
	"fmt"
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
	lists, err := s.translate(ctx, lines)
	return Best(lists), err
}

// translate returns up to Options.NBest translations of each line.
func (s *Searcher) translate(ctx context.Context, lines []string) ([][]Scored, error) {
	var sources []transformer.Sentence
	var owners []int // the line of each source
	for i, line := range lines {
		for _, part := range s.parts(line) {
			sources, owners = append(sources, part), append(owners, i)
		}
	}
	found, err := s.SearchNBest(ctx, sources)
	if err != nil {
		return nil, err
	}
	parts := make([][][]Scored, len(lines))
	for i, hypotheses := range found {
		var list []Scored
		for _, h := range hypotheses {
			list = append(list, Scored{strings.TrimSpace(s.vocab.DecodeLine(h.IDs)), h.Score})
		}
		parts[owners[i]] = append(parts[owners[i]], list)
	}
	lists := make([][]Scored, len(lines))
	for i := range lines {
		lists[i] = combine(parts[i], s.options.NBest, func(texts []string) string { return strings.Join(texts, " ") })
	}
	return lists, nil
}

// parts encodes text, and halves it until each part is short enough. Each starts with any tag.
func (s *Searcher) parts(text string) []transformer.Sentence {
	tag, text := s.vocab.CutTag(strings.TrimSpace(text))
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	if ids := s.vocab.Encode(tag + text); len(ids) < MaxSource {
		return []transformer.Sentence{append(ids, wordpiece.EOS)}
	}
	at := middle(text)
	return append(s.parts(tag+text[:at]), s.parts(tag+text[at:])...)
}

// CheckVocabs refuses an ensemble of models, which have these names, unless an id means the same to all.
func CheckVocabs(models []transformer.Trained, names []string) error {
	for i := 1; i < len(models); i++ {
		if models[i].Vocab.Hash() != models[0].Vocab.Hash() {
			return fmt.Errorf("an ensemble needs one vocabulary, and %s and %s have different ones; "+
				"train its models with one command, and change only --set seed=N and --out", names[0], names[i])
		}
	}
	return nil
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
