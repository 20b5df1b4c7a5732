package show

import (
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

var small = experiment.ParentOnlyVocab(fien, eten).WithSize(150)

// sides are the text of each of the vocabularies' languages, in the order of their tables.
func sides(part experiment.Part) [][]string {
	return [][]string{text(eten, part).Sources(), text(fien, part).Sources(), text(eten, part).Targets()}
}

func TestPieces(t *testing.T) {
	var want [][]string
	for i, lines := range sides(dev) {
		line := readAtAGlance(corpus.Zip(lines, lines), 1)[0].Source
		for _, v := range []experiment.Vocab{vocab, small} {
			want = append(want, cells([]string{"et", "fi", "en"}[i], v.Kind, strings.Join(must(lab.Wordpieces(v)).Pieces(line), " ")))
		}
	}
	equal(t, table(t, Pieces(vocab, small)).Rows, want)
}

func TestCuts(t *testing.T) {
	marian := experiment.Saved("../exchange/testdata/marian").Vocab
	for side, want := range map[wordpiece.Side]bool{wordpiece.Source: false, wordpiece.Target: true} {
		rows := table(t, Cuts(side, "teacher", marian, small)).Rows
		equal(t, rows[0][2] == "▁teacher", want)
		equal(t, rows[1][2], strings.Join(must(lab.Wordpieces(small)).Pieces("teacher"), " "))
	}
}

func perWord(v experiment.Vocab, lines []string) float64 {
	subwords, tokens := must(lab.Wordpieces(v)), 0
	for _, line := range lines {
		tokens += len(subwords.Pieces(line))
	}
	return float64(tokens) / float64(words(lines...))
}

func TestSegmentation(t *testing.T) {
	got, lines := table(t, Segmentation("", vocab, small)), sides(dev)
	row := func(v experiment.Vocab, parent, child int) []string {
		return cells(v.Kind, parent, child, must(lab.Wordpieces(v)).Size(), perWord(v, lines[0]), perWord(v, lines[1]), perWord(v, lines[2]))
	}
	equal(t, got.Header[4:], cells("et", "fi", "en"))
	equal(t, got.Rows, [][]string{row(vocab, 400, 400), row(small, 2000, 0)})

	claim := table(t, Verdicts("", Above("finer", PiecesPerWord(small, "et"), PiecesPerWord(vocab, "et"))))
	equal(t, slices.Delete(claim.Rows[0], 2, 3), cells("finer", perWord(small, lines[0])-perWord(vocab, lines[0]), "holds"))
	contains(t, claim.Caption, "An effect is in tokens per word")
}

func TestOverlap(t *testing.T) {
	subwords, users := must(lab.Wordpieces(vocab)), map[string][]string{}
	for i, lines := range sides(experiment.Train) { // each has under 20,000 tokens, so that one use counts
		for _, subword := range slices.Compact(slices.Sorted(slices.Values(subwords.Pieces(strings.Join(lines, " "))))) {
			users[subword] = append(users[subword], []string{"et", "fi", "en"}[i])
		}
	}
	counts := map[string]int{"none": subwords.Size() - len(users)}
	for _, languages := range users {
		counts[strings.Join(languages, " + ")]++
	}
	var want [][]string
	for _, set := range []string{"none", "et", "fi", "en", "et + fi", "et + en", "fi + en", "et + fi + en"} {
		want = append(want, cells(set, share(counts[set], subwords.Size())))
	}
	equal(t, table(t, Overlap("", vocab)).Rows, want)
}
