package show

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// languages lists the child's language, the parent's, and then the other side, which is mostly English.
func languages(v experiment.Vocab) (all []string) {
	if v.From != nil {
		return []string{v.Child.Source, v.Child.Target}
	}
	for _, language := range []string{v.Child.Language(), v.Parent.Language(), v.Child.Source, v.Child.Target, v.Parent.Source, v.Parent.Target} {
		all = appendNew(all, language)
	}
	return all
}

// textIn returns a vocabulary, and one part of its text in a language. English is the child's.
func textIn(lab *experiment.Lab, v experiment.Vocab, language string, part experiment.Part) (*wordpiece.Vocab, corpus.Stream[string], error) {
	if !slices.Contains(languages(v), language) {
		return nil, nil, fmt.Errorf("the %s has no text in %q", v, language)
	}
	c := v.Child
	if language != c.Source && language != c.Target {
		c = v.Parent
	}
	vocab, err := lab.Wordpieces(v)
	return vocab, side(lab, c, part, language), err
}

func devIn(lab *experiment.Lab, v experiment.Vocab, language string) (*wordpiece.Vocab, []string, error) {
	vocab, text, err := textIn(lab, v, language, experiment.Dev)
	if err != nil {
		return nil, nil, err
	}
	lines, err := text.Collect()
	return vocab, lines, err
}

// Pieces shows how each vocabulary cuts a dev sentence of each of its languages.
func Pieces(vocabs ...experiment.Vocab) experiment.View {
	return view{stages(vocabs), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Title: "Wordpieces", Caption: "An underscore ends a word.", Header: []string{"Language", "Vocabulary", "Pieces"}}
		for _, language := range languages(vocabs[0]) {
			for _, v := range vocabs {
				vocab, lines, err := devIn(lab, v, language)
				if err != nil {
					return nil, err
				}
				for _, i := range short(lines, 1) {
					table.Rows = append(table.Rows, []string{language, v.Kind, strings.Join(vocab.Pieces(lines[i]), " ")})
				}
			}
		}
		return table, nil
	}}
}

// PiecesPerWord measures how finely a vocabulary cuts a language's dev text.
func PiecesPerWord(v experiment.Vocab, language string) Measure { return piecesPerWord{v, language} }

type piecesPerWord struct {
	vocab    experiment.Vocab
	language string
}

func (p piecesPerWord) Needs() []experiment.Stage { return []experiment.Stage{p.vocab} }

func (p piecesPerWord) measure(lab *experiment.Lab) (score.Sampled, error) {
	vocab, lines, err := devIn(lab, p.vocab, p.language)
	if err != nil {
		return score.Sampled{}, err
	}
	pieces, words := make([]int, len(lines)), make([]int, len(lines))
	for i, line := range lines {
		pieces[i], words[i] = len(vocab.Encode(line)), corpus.CountWords(line)
	}
	return score.Ratio(pieces, words), nil
}

// Segmentation is a table of each vocabulary's pieces per word in each language.
func Segmentation(name string, vocabs ...experiment.Vocab) experiment.View {
	return view{stages(vocabs), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: "Pieces per word",
			Header:  append([]string{"Vocabulary", "Parent pairs", "Child pairs", "Size"}, languages(vocabs[0])...),
			Caption: credit(lab, vocabs[0].Parent, vocabs[0].Child) + " On the dev sets. Punctuation counts as pieces but not as words."}
		for _, v := range vocabs {
			record, err := lab.Record(v)
			if err != nil {
				return nil, err
			}
			n := record.Counts
			row := []string{v.Kind, strconv.Itoa(n["parent_pairs"]), strconv.Itoa(n["child_pairs"]), strconv.Itoa(n["pieces"])}
			for _, language := range languages(vocabs[0]) {
				ratio, err := PiecesPerWord(v, language).measure(lab)
				if err != nil {
					return nil, err
				}
				row = append(row, twoPlaces(ratio.Value))
			}
			table.Rows = append(table.Rows, row)
		}
		return table, nil
	}}
}

// Overlap is a table of which languages use each vocabulary's pieces.
func Overlap(name string, vocabs ...experiment.Vocab) experiment.View {
	return view{stages(vocabs), func(lab *experiment.Lab) (report.Item, error) {
		all := languages(vocabs[0])
		table := report.Table{Name: name, Title: "Who uses the pieces", Header: []string{"Used by"},
			Caption: credit(lab, vocabs[0].Parent, vocabs[0].Child) +
				" A language uses a piece that makes up at least 1 in 20,000 pieces of its training text, which leaves out stray foreign words."}
		for set := range 1 << len(all) { // a bit for each language
			var names []string
			for bit, language := range all {
				if set>>bit&1 == 1 {
					names = append(names, language)
				}
			}
			table.Rows = append(table.Rows, []string{cmp.Or(strings.Join(names, " + "), "none")})
		}
		for _, v := range vocabs {
			users, err := usersOfPieces(lab, v, all)
			if err != nil {
				return nil, err
			}
			pieces := make([]int, len(table.Rows))
			for _, set := range users {
				pieces[set]++
			}
			table.Header = append(table.Header, v.Kind)
			for set, n := range pieces {
				table.Rows[set] = append(table.Rows[set], percent(n, len(users)))
			}
		}
		slices.SortStableFunc(table.Rows, func(a, b []string) int { return strings.Count(a[0], "+") - strings.Count(b[0], "+") })
		return table, nil
	}}
}

// usersOfPieces gives for each piece a bit for each language that uses it.
func usersOfPieces(lab *experiment.Lab, v experiment.Vocab, languages []string) (users []int, err error) {
	for bit, language := range languages {
		vocab, lines, err := textIn(lab, v, language, experiment.Train)
		if err != nil {
			return nil, err
		}
		if users == nil {
			users = make([]int, vocab.Size())
		}
		counts, total := make([]int, vocab.Size()), 0
		err = lines.Each(func(line string) {
			for _, id := range vocab.Encode(line) {
				counts[id], total = counts[id]+1, total+1
			}
		})
		if err != nil {
			return nil, err
		}
		for id, n := range counts {
			if n*20_000 >= total {
				users[id] |= 1 << bit
			}
		}
	}
	return users, nil
}
