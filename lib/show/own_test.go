package show

import (
	"fmt"
	"slices"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// The views of a user's own files.

// own has 400 training pairs, then a copy of the first, an untranslated one, and one of the dev set.
func own(t *testing.T) experiment.Files {
	t.Helper()
	pairs := text(eten, experiment.Train)
	pairs = append(pairs, pairs[0], corpus.Pair{Source: "this line was not translated", Target: "this line was not translated"}, text(eten, dev)[0])
	return experiment.Files{Name: "child", Train: files(t, pairs), Dev: files(t, text(eten, dev)[:20]), Test: files(t, text(eten, test)[:30])}
}

func byCheck(findings report.Table) map[string][]string {
	found := map[string][]string{}
	for _, row := range findings.Rows {
		found[row[0]] = row[1:]
	}
	return found
}

func TestFindings(t *testing.T) {
	got := byCheck(table(t, Findings(experiment.Own(own(t)))))
	for check, want := range map[string][]string{
		"Pairs": {"403", ""}, "Empty on either side": {"0", ""}, "Duplicates": {"1", "line 401"}, "Untranslated": {"1", "line 402"}, "Source script": {"Latin 100%", ""},
		"Share a sentence with the dev set": {"1", "line 403"}, "Share a sentence with the test set": {"0", ""},
	} {
		equal(t, got[check], want)
	}
	got = byCheck(table(t, Findings(iuen)))
	equal(t, cells(got["Pairs"][0], got["Source script"][0]), cells(400, "Canadian Aboriginal 100%"))
}

func TestCheck(t *testing.T) {
	equal(t, byCheck(table(t, Check(experiment.Own(own(t)))))["Pairs"], cells(403, ""))
	swapped := experiment.Files{Name: "child", Train: files(t, text(iuen, experiment.Train)), Dev: files(t, text(iuen, dev).Reverse())}
	fails(t, Check(experiment.Own(swapped)), "--force")
	swapped.Force = true
	equal(t, byCheck(table(t, Check(experiment.Own(swapped))))["Pairs"], cells(400, ""))
}

func TestMonoSamples(t *testing.T) {
	path := file(t, "news.txt", slices.Repeat([]string{"один и тот же текст"}, 3))
	equal(t, table(t, MonoSamples(eten.Mono(path))).Rows, [][]string{cells(path, 3, "Cyrillic 100%", "один и тот же текст")})
}

func TestSplits(t *testing.T) {
	c := experiment.Own(own(t))
	rich := experiment.Own(experiment.Files{Name: "parent", NoTest: true, Dev: files(t, text(fien, dev)[:15]),
		Train: files(t, slices.Concat(text(fien, experiment.Train)[:200], text(eten, test)[:2]))})
	mono := file(t, "news.txt", slices.Concat(must(eten.Mono().Lines(lab).Collect())[:100], text(eten, dev)[:3].Targets()))
	childRow := cells("child", 402, 20, 30, 1)
	equal(t, table(t, Splits(experiment.NewMethod(rich, c, 0).WithMono(mono))).Rows, [][]string{cells("parent", 200, 15, 0, 2), childRow, cells("monolingual", 100, 0, 0, 3)})
	cold := table(t, Splits(experiment.NewColdStart(saved(), c)))
	equal(t, cold.Rows, [][]string{childRow})
	contains(t, cold.Caption, "trained elsewhere")
}

func TestChoice(t *testing.T) {
	poor, good := experiment.Baseline(eten, vocab).WithSteps(1).Named("poor"), child.Transfer(eten.Plus(synthetic, experiment.All)).With(brief).WithSteps(60).Named("good")
	onDev := func(m experiment.Model) float64 {
		return must(score.BLEU(true).Corpus(must(lab.Lines(m.On(dev))), text(eten, dev).Targets()))
	}
	const sentence = "The stage that is kept is “%s”. On the dev set it scores %.2f BLEU, and the baseline %.2f."
	m := experiment.Method{Baseline: poor, Parent: parent, Children: []experiment.Model{poor, good}}
	equal(t, string(shown[report.Text](t, Choice(m))), fmt.Sprintf(sentence, "good", onDev(good), onDev(poor)))
	var names []string
	for _, c := range scores(t, Outcome(m, dev)).Cells {
		names = append(names, c.Column)
	}
	equal(t, names, cells("Baseline", "Only Parent", "Transfer", "Synthetic + auth"))

	m.Baseline, m.Children = good, m.Children[:1]
	equal(t, string(shown[report.Text](t, Choice(m))), fmt.Sprintf(sentence, "poor", onDev(poor), onDev(good))+" The parent did not help: use the model in the folder baseline.")
}
