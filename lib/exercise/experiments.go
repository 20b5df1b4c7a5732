package exercise

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/score"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

// A trial puts a student's function to work on a stage's result. Nothing of it is stored.
type trial struct {
	on  experiment.Stage
	run func(*experiment.Lab) (report.Item, error)
}

func (t trial) Needs(*experiment.Lab) []experiment.Stage        { return []experiment.Stage{t.on} }
func (t trial) Render(lab *experiment.Lab) (report.Item, error) { return t.run(lab) }

func twoPlaces(x float64) string { return strconv.FormatFloat(x, 'f', 2, 64) }

// CutShort scores a translation whose lines lose more and more of their ends, with and without a brevity penalty.
func CutShort(t experiment.Translation, penalty func(translation, reference int) float64) experiment.View {
	return trial{t, func(lab *experiment.Lab) (report.Item, error) {
		lines, err := lab.Lines(t)
		text, textErr := lab.Text(t.Corpus, t.Part)
		if err = cmp.Or(err, textErr); err != nil {
			return nil, err
		}
		table := report.Table{Title: "Saying less", Caption: "Cased BLEU of the " + t.String() + ".",
			Header: []string{"Words kept", "BLEU with no penalty", "Your penalty", "BLEU"}}
		for _, percent := range []int{100, 75, 50, 25} {
			var counts score.Counts
			for i, line := range lines {
				words := strings.Fields(line)
				counts.Add(new(score.Counter(text[i].Target)(strings.Join(words[:(len(words)*percent+99)/100], " "))), 1)
			}
			precision, factor := counts.BLEU()/max(brevityPenalty(counts.Lengths()), math.SmallestNonzeroFloat64), penalty(counts.Lengths())
			table.Rows = append(table.Rows, []string{fmt.Sprint(percent, "%"), twoPlaces(precision), twoPlaces(factor), twoPlaces(precision * factor)})
		}
		return table, nil
	}}
}

// LearnFrom learns a vocabulary of v's size from all lines of v's two corpora, and another from a sample of them, and
// tells how finely each cuts the dev sets.
func LearnFrom(v experiment.Vocab, sample func(parent, child []string) []string) experiment.View {
	return trial{v, func(lab *experiment.Lab) (report.Item, error) {
		like, err := lab.Wordpieces(v)
		parentPairs, parentErr := lab.Text(v.Parent, experiment.Train)
		childPairs, childErr := lab.Text(v.Child, experiment.Train)
		if err = cmp.Or(err, parentErr, childErr); err != nil {
			return nil, err
		}
		parent, child := append(parentPairs.Sources(), parentPairs.Targets()...), append(childPairs.Sources(), childPairs.Targets()...)
		table := report.Table{Title: "Tokens per word", Header: append([]string{"Learnt from", "Lines", "Size"}, evaluate.Languages(v)...)}
		for i, lines := range [][]string{slices.Concat(parent, child), sample(parent, child)} {
			vocab := wordpiece.Build(lines, like.Size())
			row := []string{[]string{"all lines", "your sample"}[i], strconv.Itoa(len(lines)), strconv.Itoa(vocab.Size())}
			for _, language := range evaluate.Languages(v) {
				ratio, devErr := evaluate.TokensPerWord{Vocab: v, Language: language}.With(lab, vocab)
				row, err = append(row, twoPlaces(ratio.Value)), cmp.Or(err, devErr)
			}
			table.Rows = append(table.Rows, row)
		}
		return table, err
	}}
}

// Rerank searches once for the n best translations of m's dev set, and lets a length penalty choose among them with each alpha.
func Rerank(m experiment.Model, penalty func(tokens int, alpha float64) float64, alphas ...float64) experiment.View {
	return trial{m, func(lab *experiment.Lab) (report.Item, error) {
		model, err := lab.Trained(m)
		dev, devErr := lab.Text(m.Corpus, experiment.Dev)
		if err = cmp.Or(err, devErr); err != nil {
			return nil, err
		}
		lists, err := nBest(lab, model, dev.Sources())
		metric := m.Corpus.Metric(lab)
		table := report.Table{Title: "Your penalty's choices", Header: []string{"Alpha", "Tokens a sentence", metric.Name()}}
		for _, alpha := range alphas {
			lines, tokens := make([]string, len(dev)), 0
			for i, list := range lists {
				best := slices.MaxFunc(list, func(g, h search.Hypothesis) int {
					return cmp.Compare(g.LogProb/penalty(len(g.IDs), alpha), h.LogProb/penalty(len(h.IDs), alpha))
				})
				lines[i], tokens = model.Vocab.DecodeLine(best.IDs), tokens+len(best.IDs)
			}
			value, scoreErr := metric.Corpus(lines, dev.Targets())
			table.Rows, err = append(table.Rows, []string{fmt.Sprint(alpha), twoPlaces(float64(tokens) / float64(len(dev))), twoPlaces(value)}), cmp.Or(err, scoreErr)
		}
		return table, err
	}}
}

// nBest returns as many translations of each line as the scale's beam holds.
func nBest(lab *experiment.Lab, model transformer.Trained, lines []string) ([][]search.Hypothesis, error) {
	b, err := lab.Backend()
	if err != nil {
		return nil, err
	}
	o := lab.Scale.Search
	o.NBest = o.Beam
	searcher, err := search.New(b, model, o)
	if err != nil {
		return nil, err
	}
	defer searcher.Close()
	sources := make([]transformer.Sentence, len(lines))
	for i, line := range lines {
		sources[i] = append(model.Vocab.Encode(line), wordpiece.EOS)
	}
	return searcher.SearchNBest(lab.Context(), sources)
}
