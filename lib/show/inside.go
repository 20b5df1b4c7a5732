package show

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"gonum.org/v1/gonum/floats"
)

func ofBatch(m experiment.Model, render func(experiment.Batch) report.Item) view {
	if !m.Trains() {
		return refused("the %s was trained elsewhere, and has no batches; ask for those of a child", m)
	}
	return view{needs[experiment.Stage](m.Corpus, m.Vocab), func(lab *experiment.Lab) (report.Item, error) { return render(lab.Batch(m)), nil }}
}

// Batch is a table of the first rows of the first batch that a model is trained on. It trains nothing.
func Batch(m experiment.Model, rows int) experiment.View {
	return ofBatch(m, func(b experiment.Batch) report.Item {
		table := report.Table{Title: "A batch", Header: []string{"Row", "Side", "Tokens"},
			Caption: fmt.Sprintf("%d rows of %d source and %d target positions, with %d target tokens. Short pairs share a row, and masks keep them apart.",
				len(b.SourceTokens), b.Source.Length, b.Target.Length, b.Tokens())}
		for i := range min(rows, len(b.SourceTokens)) {
			table.Rows = append(table.Rows, []string{strconv.Itoa(i + 1), "source", strings.Join(b.SourceTokens[i], " ")},
				[]string{"", "target", strings.Join(b.TargetTokens[i], " ")})
		}
		return table
	}).atLeastOne(rows, "row")
}

// Masks draws the three masks of the row of that batch that has the most pairs.
func Masks(name string, m experiment.Model) experiment.View {
	return ofBatch(m, func(b experiment.Batch) report.Item {
		row := 0
		for i, pairs := range b.Source.Sentences {
			if len(pairs) > len(b.Source.Sentences[row]) {
				row = i
			}
		}
		source, target := b.SourceTokens[row], b.TargetTokens[row]
		pairs := fmt.Sprint(len(b.Source.Sentences[row]), " pairs")
		if len(b.Source.Sentences[row]) == 1 {
			pairs = "one pair"
		}
		return figure(name, "The keys that each query may see, in a row of "+pairs+" (pale: padding)",
			mask("Encoder self-attention", "Source", "Source", source, b.Encoder[row]),
			mask("Decoder self-attention", "Target", "Target", target, b.Causal[row]),
			mask("Cross-attention", "Target", "Source", target, b.Cross[row]))
	})
}

// mask draws the rows of padding pale, since their block would look like one more pair. Three maps have no room for tokens.
func mask(title, querySide, keySide string, queries []string, values [][]float64) report.HeatMap {
	for i, token := range queries {
		if token == "PAD" {
			floats.Scale(0.2, values[i])
		}
	}
	return report.HeatMap{Title: title, XLabel: keySide + " key", YLabel: querySide + " query",
		Columns: report.Numbered(len(values[0])), Rows: report.Numbered(len(values)), Values: values, Mask: true}
}

// Probabilities is a table of how likely a model finds each token of its translation of a sentence.
func Probabilities(m experiment.Model, sentence string) experiment.View {
	return view{needs(m), func(lab *experiment.Lab) (report.Item, error) {
		inside := lab.Inspect(m, sentence, "")
		table := report.Table{Title: "The tokens of “" + inside.Translation + "”", Header: []string{"Token", "Probability"},
			Caption: "Given the source and the tokens before it. The source: " + strings.Join(inside.Source, " ")}
		for i, token := range inside.Target {
			table.Rows = append(table.Rows, []string{token, fmt.Sprintf("%.3f", inside.Probabilities[i])})
		}
		return table, nil
	}}
}

// AttentionTo is a heat map of a model's cross-attention weights as it translates a sentence.
func AttentionTo(name string, m experiment.Model, sentence string) experiment.View {
	return view{needs(m), func(lab *experiment.Lab) (report.Item, error) {
		return crossAttention(lab, name, m, lab.Inspect(m, sentence, ""))
	}}
}

// Attention is that heat map as a model reads the reference of a short dev sentence.
func Attention(name string, m experiment.Model) experiment.View {
	return view{needs(m), func(lab *experiment.Lab) (report.Item, error) {
		if !m.Trains() {
			return nil, fmt.Errorf("the %s has no dev set; give a sentence to AttentionTo", m)
		}
		vocab, err := lab.Wordpieces(m.Vocab)
		dev, devErr := lab.Text(m.Corpus, experiment.Dev)
		if err = cmp.Or(err, devErr); err != nil {
			return nil, err
		}
		candidates := short(dev.Targets(), len(dev))
		at := slices.IndexFunc(candidates, func(i int) bool {
			return len(vocab.Encode(dev[i].Source)) < 20 && len(vocab.Encode(dev[i].Target)) < 13
		})
		if at < 0 {
			return nil, errors.New("no dev sentence is short enough for a picture of attention")
		}
		return crossAttention(lab, name, m, lab.Inspect(m, dev[candidates[at]].Source, dev[candidates[at]].Target))
	}}
}

func crossAttention(lab *experiment.Lab, name string, m experiment.Model, inside experiment.Inspection) (report.Item, error) {
	r, _ := lab.Recipe(m) // Inspect has reported any error
	mean := inside.MeanAttention(fmt.Sprintf("decoder/%d/cross", r.Model.Layers-1))
	if mean == nil {
		return nil, errors.New("the model's attention function returns no weights to draw")
	}
	return figure(name, "Cross-attention weights, "+m.Direction()+" (last layer, mean of the heads)",
		report.HeatMap{XLabel: "Source", YLabel: "Token being written", Columns: inside.Source, Rows: inside.Target, Values: mean}), nil
}
