package show

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// ofVocabs is a view of some vocabularies, each on the corpora that it is learnt from.
func ofVocabs(vocabs []experiment.Vocab, render func(*experiment.Lab) (report.Item, error)) experiment.View {
	if i := slices.IndexFunc(vocabs, func(v experiment.Vocab) bool { return v.Corpora() == nil }); i >= 0 {
		return refused("the %s comes with no corpus to cut; give a sentence to lab.Segment", vocabs[i])
	}
	return view{needs(vocabs...), render}.atLeastOne(len(vocabs), "vocabulary")
}

// eachCut visits the first short dev sentence of each of the vocabularies' languages that is wanted, or else the first,
// as each of them cuts it.
func eachCut(lab *experiment.Lab, vocabs []experiment.Vocab, wanted func(string) bool, visit func(language, kind string, tokens []string)) error {
	for _, language := range evaluate.Languages(vocabs[0]) {
		lines, err := evaluate.LinesIn(lab, vocabs[0], language, experiment.Dev).Collect()
		if err != nil {
			return err
		}
		if some := short(lines, 40); len(some) > 0 {
			line := lines[some[max(0, slices.IndexFunc(some, func(i int) bool { return wanted(lines[i]) }))]]
			for _, v := range vocabs {
				visit(language, v.Kind, lab.Segment(v, line))
			}
		}
	}
	return nil
}

// Pieces shows how each vocabulary cuts a dev sentence of each of its languages.
func Pieces(vocabs ...experiment.Vocab) experiment.View {
	return ofVocabs(vocabs, func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Title: "Subwords", Caption: "An underscore ends a word.", Header: []string{"Language", "Vocabulary", "Tokens"}}
		err := eachCut(lab, vocabs, func(string) bool { return true }, func(language, kind string, tokens []string) {
			table.Rows = append(table.Rows, []string{language, kind, strings.Join(tokens, " ")})
		})
		return table, err
	})
}

// PieceTiles is Pieces as a picture. It looks for sentences that fit, and that the first two vocabularies cut into different numbers of tokens.
func PieceTiles(name string, vocabs ...experiment.Vocab) experiment.View {
	return ofVocabs(vocabs, func(lab *experiment.Lab) (report.Item, error) {
		var cuts []Cut
		differ := func(line string) bool {
			return len(vocabs) > 1 && len(line) < 60 && len(lab.Segment(vocabs[0], line)) != len(lab.Segment(vocabs[1], line))
		}
		err := eachCut(lab, vocabs, differ, func(language, kind string, tokens []string) {
			cuts = append(cuts, Cut{language + ", " + kind, tokens})
		})
		return figure(name, "How each vocabulary cuts each language", tiles(cuts)), err
	})
}

// Cuts shows how each vocabulary cuts one sentence, as a source or as a target.
func Cuts(side wordpiece.Side, sentence string, vocabs ...experiment.Vocab) experiment.View {
	return view{needs(vocabs...), func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Title: "Subwords", Header: []string{"Vocabulary", "Size", "Tokens"}}
		for _, v := range vocabs {
			vocab, err := lab.Wordpieces(v)
			if err != nil {
				return nil, err
			}
			var tokens []string
			for _, id := range vocab.EncodeAs(side, corpus.Clean(sentence)) {
				tokens = append(tokens, vocab.Subword(id))
			}
			table.Rows = append(table.Rows, []string{v.Kind, strconv.Itoa(vocab.Size()), strings.Join(tokens, " ")})
		}
		return table, nil
	}}.atLeastOne(len(vocabs), "vocabulary")
}

// PiecesPerWord measures how many tokens a vocabulary cuts a word of a language's dev set into.
func PiecesPerWord(v experiment.Vocab, language string) evaluate.Measure {
	return evaluate.TokensPerWord{Vocab: v, Language: language}
}

// Segmentation is a table of each vocabulary's tokens per word in each language.
func Segmentation(name string, vocabs ...experiment.Vocab) experiment.View {
	return ofVocabs(vocabs, func(lab *experiment.Lab) (report.Item, error) {
		table := report.Table{Name: name, Title: "Tokens per word",
			Header:  append([]string{"Vocabulary", "Parent pairs", "Child pairs", "Size"}, evaluate.Languages(vocabs[0])...),
			Caption: credit(lab, vocabs[0].Corpora()...) + " On the dev sets. Punctuation counts as tokens but not as words."}
		for _, v := range vocabs {
			record, err := lab.Record(v)
			if err != nil {
				return nil, err
			}
			n := record.Counts
			row := []string{v.Kind, strconv.Itoa(n["parent_pairs"]), strconv.Itoa(n["child_pairs"]), strconv.Itoa(n["subwords"])}
			for _, language := range evaluate.Languages(vocabs[0]) {
				ratio, err := evaluate.Value(PiecesPerWord(v, language), 1).Test(lab)
				if err != nil {
					return nil, err
				}
				row = append(row, twoPlaces(ratio.Mean().Value))
			}
			table.Rows = append(table.Rows, row)
		}
		return table, nil
	})
}

// Overlap is a table of which languages use each vocabulary's subwords.
func Overlap(name string, vocabs ...experiment.Vocab) experiment.View {
	return ofVocabs(vocabs, func(lab *experiment.Lab) (report.Item, error) {
		all := evaluate.Languages(vocabs[0])
		table := report.Table{Name: name, Title: "Who uses the subwords", Header: []string{"Used by"},
			Caption: credit(lab, vocabs[0].Corpora()...) +
				" A language uses a subword that makes up at least 1 in 20,000 of its training tokens, which leaves out stray foreign words."}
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
			subwords, total, err := evaluate.Usage(lab, v, all)
			if err != nil {
				return nil, err
			}
			table.Header = append(table.Header, v.Kind)
			for set, n := range subwords {
				table.Rows[set] = append(table.Rows[set], percent(n, total))
			}
		}
		slices.SortStableFunc(table.Rows, func(a, b []string) int { return strings.Count(a[0], "+") - strings.Count(b[0], "+") })
		return table, nil
	})
}
