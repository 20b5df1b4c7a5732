// Package evaluate scores systems on a common test set, over one seed or several, and judges claims about them.
package evaluate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// An Output is a translation as it is scored.
type Output struct {
	Of     experiment.Translation
	Domain string        // unless "", the one part of the test set that counts
	Quotes bool          // its quotation marks are corrected to match the source's
	Metric *score.Metric // unless nil, that of its row
	Err    error         // unless nil, why there is no such output
}

// Needs returns the translation.
func (o Output) Needs(*experiment.Lab) []experiment.Stage {
	if o.Err != nil {
		return nil
	}
	return []experiment.Stage{o.Of}
}

func (o Output) output() Output { return o }

func (o Output) reseeded(n int) Output {
	if o.Err == nil {
		o.Of.By = o.Of.By.Reseed(uint64(n))
	}
	return o
}

// load returns what was translated with its references, and what the system made of it.
func (o Output) load(lab *experiment.Lab) (corpus.Corpus, []string, error) {
	if o.Err != nil {
		return nil, nil, o.Err
	}
	text, err := lab.Text(o.Of.Corpus, o.Of.Part)
	lines, linesErr := lab.Lines(o.Of)
	if err = cmp.Or(err, linesErr); err != nil {
		return nil, nil, err
	}
	for i := 0; o.Quotes && i < len(lines); i++ {
		lines[i] = corpus.MatchQuotes(text[i].Source, lines[i])
	}
	if o.Domain == "" {
		return text, lines, nil
	}
	entry, _ := o.Of.Corpus.Entry(lab) // Text has reported any error
	at := slices.IndexFunc(entry.Domains, func(d catalog.Domain) bool { return d.Name == o.Domain })
	if at < 0 || o.Of.Part != experiment.Test {
		return nil, nil, fmt.Errorf("the %s %s set has no domain called %q", o.Of.Corpus.Direction(), o.Of.Part, o.Domain)
	}
	if entry.Domains[len(entry.Domains)-1].To != len(text) {
		return nil, nil, fmt.Errorf("the %s has changed the size of its test set, so its domains are not known", o.Of.Corpus)
	}
	d := entry.Domains[at]
	return text[d.From:d.To], lines[d.From:d.To], nil
}

// metricOf returns the one metric for some outputs that are compared: their row's own, or else their test set's,
// which is cased if any of them is.
func metricOf(lab *experiment.Lab, outputs []Output) (metric score.Metric, _ error) {
	var asked, usual []score.Metric
	cased := slices.ContainsFunc(outputs, func(o Output) bool { return o.Of.Case })
	for _, o := range outputs {
		switch m := o.Of.Corpus.Metric(lab); {
		case o.Err != nil:
			return metric, o.Err
		case o.Metric != nil:
			asked = append(asked, *o.Metric)
		case cased && m.Name() == "BLEU":
			usual = append(usual, score.BLEU(false))
		default:
			usual = append(usual, m)
		}
	}
	if asked != nil {
		usual = asked
	}
	if usual = slices.Compact(usual); len(usual) > 1 {
		return metric, fmt.Errorf("scores by %s and by %s cannot be compared; give their rows one metric with By", usual[0].Signature(), usual[1].Signature())
	}
	return usual[0], nil
}
