package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/train"
)

func TestWhatIsNoSentenceIsReportedAndDropped(t *testing.T) {
	et := toy(t, "et")
	huge := corpus.Corpus{{Source: strings.Repeat("pikk ", 800_000), Target: strings.Repeat("long ", 800_000)}}
	child := slices.Concat(et.Train[:160], huge)
	for i := 0; i < 160; i += 8 {
		child[i].Target = "<range>"
	}
	args, _ := quickTransfer(t, child)
	printed := succeed(t, "", append(args, "--dev", pairFiles(t, slices.Concat(et.Dev[:20], huge)))...)
	hasRows(t, printed, "Placeholders, such as <range> | 20", "Too long to be a sentence | 1", "Left out of the dev set | 1 | line 21", "child | 126 | 20 | 14 | 0")
}

func TestTestSentencesAreRemovedInsideLinesAndWithOtherNumbers(t *testing.T) {
	et := toy(t, "et")
	report := func(n int) corpus.Pair {
		return corpus.Pair{Source: fmt.Sprintf("Esitati aruanne number %d eelarve kohta.", n), Target: fmt.Sprintf("Report %d on the budget was tabled.", n)}
	}
	inside := corpus.Pair{Source: "Koosolek algas täna väga hilja, ütles ta.", Target: "He said that the meeting began very late today."}
	test := slices.Concat(et.Test[:20], corpus.Corpus{report(7), {Source: "Koosolek algas täna väga hilja.", Target: "The meeting began very late today."}})
	args, _ := quickTransfer(t, append(et.Train[:120:120], report(12), report(2019), inside))
	printed := succeed(t, "", with(args, "--parent", pairFiles(t, append(toy(t, "fi").Train[:199:199], inside)), "--dev", pairFiles(t, et.Dev[:20]),
		"--test", pairFiles(t, test), "--mono", file(t, lines(append(et.MonoEnglish[:20:20], inside.Target, report(3).Target))))...)
	hasRows(t, printed, "Share a sentence with the test set | 3", "parent | 179 | 20 | 0 | 1", "child | 120 | 20 | 22 | 3", "monolingual | 20 | 0 | 0 | 2")
}

func TestALanguageKeepsItsBorrowedLettersAndItsMarks(t *testing.T) {
	et := toy(t, "et")
	child := slices.Clone(et.Train[:200])
	for i := range child {
		if child[i].Source = "q\u0303a " + child[i].Source; i%8 == 0 { // no letter is composed of these two
			child[i].Source = "bιig " + child[i].Source // Greek iota, as in Mooré
		}
	}
	args, out := quickTransfer(t, child)
	printed := succeed(t, "", append(args, "--mono", file(t, lines(et.MonoEnglish[:20])))...)
	hasRows(t, printed, `(?i:foreign)[^│]* | \d+ | [\d.]+% | 0(\.0)?%`)
	if vocab := must(train.LoadModel(filepath.Join(out, "model", train.ModelFile))).Vocab; len(vocab.Encode("q\u0303a")) != 1 {
		t.Errorf("the commonest word is cut into %q", vocab.Pieces("q\u0303a"))
	}
}

func TestAParentDoesNotValidateOnItsChildsTestSet(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	lab := experiment.NewLab(t.Context(), must(recipe.LoadScale("smoke")), 1, report.Display{})
	text := toy(t, "et").Train[:200]
	child := experiment.Own(experiment.Files{Name: "child", Train: pairFiles(t, text)})
	test := corpus.SetOf(must(lab.Text(child, experiment.Test)))
	for _, pairs := range []corpus.Corpus{text, slices.Concat(text, toy(t, "fi").Train)} {
		parent := experiment.Own(experiment.Files{Name: "parent", Train: pairFiles(t, pairs), NoTest: true}).Avoiding(child)
		dev, training := must(lab.Text(parent, experiment.Dev)), must(lab.Text(parent, experiment.Train))
		if len(dev) < 20 || slices.ContainsFunc(slices.Concat(dev, training), test.Shares) || slices.ContainsFunc(training, corpus.SetOf(dev).Shares) {
			t.Errorf("a parent of %d pairs: %d in its dev set, or its sets overlap", len(pairs), len(dev))
		}
	}
}
