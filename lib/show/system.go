// Package show turns stages into tables, figures and verdicts. Each function returns a cheap description,
// which lab.Show computes and displays. One that takes a name also writes files of that name.
package show

import (
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// A System is a translation under the name that a table gives it.
type System struct {
	Name string
	Of   experiment.Translation

	domain string
	quotes bool
}

// As names a translation.
func As(name string, t experiment.Translation) System { return System{Name: name, Of: t} }

// In keeps one domain of the test set: "Hansard" or "news" for Inuktitut, and "WMT17" or "WMT18" for Czech.
func (s System) In(domain string) System { s.domain = domain; return s }

// WithQuotes corrects the quotation marks to match the source's.
func (s System) WithQuotes() System { s.quotes = true; return s }

// Needs returns the translation.
func (s System) Needs() []experiment.Stage { return []experiment.Stage{s.Of} }

// load returns what was translated with its references, and what the system made of it.
func (s System) load(lab *experiment.Lab) (corpus.Corpus, []string, error) {
	text, err := lab.Text(s.Of.Corpus, s.Of.Part)
	if err != nil {
		return nil, nil, err
	}
	lines, err := lab.Lines(s.Of)
	if err != nil {
		return nil, nil, err
	}
	if len(lines) != len(text) {
		return nil, nil, fmt.Errorf("the stored %s has %d lines for %d; delete its folder to compute it again", s.Of, len(lines), len(text))
	}
	for i := 0; s.quotes && i < len(lines); i++ {
		lines[i] = corpus.MatchQuotes(text[i].Source, lines[i])
	}
	if s.domain == "" {
		return text, lines, nil
	}
	entry, err := lab.Entry(s.Of.Corpus)
	at := slices.IndexFunc(entry.Domains, func(d catalog.Domain) bool { return d.Name == s.domain })
	if at < 0 || s.Of.Part != experiment.Test {
		return nil, nil, fmt.Errorf("the %s %s set has no domain called %q", s.Of.Corpus.Direction(), s.Of.Part, s.domain)
	}
	d := entry.Domains[at]
	return text[d.From:d.To], lines[d.From:d.To], err
}

// measure is the system's score: see Lab.Metric.
func (s System) measure(lab *experiment.Lab) (score.Sampled, error) {
	text, lines, err := s.load(lab)
	if err != nil {
		return score.Sampled{}, err
	}
	scores, err := lab.Metric(s.Of).Resample(text.Targets(), lines)
	if err != nil {
		return score.Sampled{}, err
	}
	return scores[0], nil
}

func (s System) reseeded(n uint64) System {
	s.Of.Model = s.Of.Model.Reseeded(n)
	return s
}

// A Row is systems that translated the same text, and so can be compared.
type Row struct {
	Label   string
	Systems []System

	chained bool
}

// Side sets systems side by side. Each is tested against the first.
func Side(label string, systems ...System) Row { return Row{Label: label, Systems: systems} }

// Chain sets out the steps of a method. Each is tested against the one before it.
func Chain(label string, systems ...System) Row { return Row{label, systems, true} }

// Compare is a row of the WMT18 paper's Table 2: a baseline, the child's parent with no training on the
// child's corpus, and the child.
func Compare(baseline, child experiment.Model, part experiment.Part) Row {
	parent := child
	if child.Parent != nil {
		parent = *child.Parent
	}
	return Side(parent.Corpus.Direction()+" - "+child.Corpus.Direction(),
		As("Baseline", baseline.Translate(child.Corpus, part)),
		As("Only Parent", parent.Translate(child.Corpus, part)),
		As("Transfer", child.On(part)))
}

// First returns the row's first system, which is its baseline.
func (r Row) First() System { return r.Systems[0] }

// Last returns the row's last system.
func (r Row) Last() System { return r.Systems[len(r.Systems)-1] }

// In keeps one domain of the test set, and names the row after it.
func (r Row) In(domain string) Row {
	r.Label, r.Systems = r.Label+", "+domain, slices.Clone(r.Systems)
	for i, s := range r.Systems {
		r.Systems[i] = s.In(domain)
	}
	return r
}

// Needs returns the translations.
func (r Row) Needs() []experiment.Stage { return needs(r.Systems) }

// gain is the last system's lead over the first, with the BLEU of both.
func (r Row) gain(lab *experiment.Lab) (gain, first, last score.Sampled, err error) {
	if first, err = r.First().measure(lab); err != nil {
		return
	}
	if last, err = r.Last().measure(lab); err != nil {
		return
	}
	return last.Minus(first), first, last, nil
}
