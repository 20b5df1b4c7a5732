// Package show draws stages, and what package evaluate makes of them, as tables and figures. Each function returns a
// cheap description, which lab.Show computes and displays. One that takes a name also writes files of that name.
package show

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/score"
)

// A System is a translation under the name that a table gives it.
type System struct {
	Name string
	evaluate.Output

	papersName string
}

// As names a translation.
func As(name string, t experiment.Translation) System {
	return System{Name: name, Output: evaluate.Output{Of: t}}
}

// InPaper names the paper's system that s stands for. A table puts that name beside the paper's score, and into its CSV.
func (s System) InPaper(name string) System { s.papersName = name; return s }

// In keeps one domain of the test set: "Hansard" or "news" for Inuktitut, "WMT17" or "WMT18" for Czech,
// and a file's name for a user's.
func (s System) In(domain string) System { s.Domain = domain; return s }

// WithQuotes corrects the quotation marks to match the source's.
func (s System) WithQuotes() System { s.Quotes = true; return s }

// A Row is systems that translated one test set. One metric scores them all: the test set's, unless By sets another.
type Row struct {
	Label   string
	Systems []System

	papersLabel string
	counted     bool
	chained     bool
	method      *experiment.Method // whose checks a table must report on
}

// Side sets systems side by side. Each is tested against the first.
func Side(label string, systems ...System) Row {
	r := Row{Label: label, Systems: systems}
	for _, given := range systems { // what one asks for holds for all, so that a claim on any two agrees with the table
		r = r.each(func(s *System) { s.Of.Case, s.Metric = s.Of.Case || given.Of.Case, cmp.Or(s.Metric, given.Metric) })
	}
	return r
}

// Chain sets out the steps of a method. Each is tested against the one before it.
func Chain(label string, systems ...System) Row {
	r := Side(label, systems...)
	r.chained = true
	return r
}

// Compare is a row of the WMT18 paper's Table 2: a baseline, the child's parent with no training on the
// child's corpus, and the child.
func Compare(baseline, child experiment.Model, part experiment.Part) Row {
	parent, own := child, child.On(part)
	if child.Parent != nil {
		parent = *child.Parent
	}
	return Side(parent.Direction()+" - "+child.Direction(),
		As("Baseline", baseline.Translate(own.Corpus, part)), As("Only Parent", parent.Translate(own.Corpus, part)), As("Transfer", own))
}

// System returns the row's system of a name.
func (r Row) System(name string) System {
	var names []string
	for _, s := range r.Systems {
		if names = append(names, s.Name); s.Name == name {
			return s
		}
	}
	return System{Name: name, Output: evaluate.Output{Err: fmt.Errorf("the row %q has no system called %q; it has %q", r.Label, name, names)}}
}

// First returns the row's first system, which is its baseline.
func (r Row) First() System { return r.at(0) }

// Last returns the row's last system.
func (r Row) Last() System { return r.at(len(r.Systems) - 1) }

func (r Row) at(i int) System {
	if len(r.Systems) == 0 {
		return System{Output: evaluate.Output{Err: fmt.Errorf("the row %q needs at least one system", r.Label)}}
	}
	return r.Systems[i]
}

// In keeps one domain of the test set, and names the row after it.
func (r Row) In(domain string) Row {
	if r.Label += ", " + domain; r.papersLabel != "" {
		r.papersLabel += ", " + domain
	}
	return r.each(func(s *System) { s.Domain = domain })
}

// InPaper is System.InPaper for a row's label.
func (r Row) InPaper(label string) Row { r.papersLabel = label; return r }

// Counted has a table of scores name the row by its first system's training pairs, whose number depends on the scale.
func (r Row) Counted() Row { r.counted = true; return r }

// papersLabels are the row and the column in which a paper has one of r's systems.
func (r Row) papersLabels(paper data.Table, s System) (row, column string) {
	return oriented(paper, cmp.Or(r.papersLabel, r.Label), cmp.Or(s.papersName, s.Name))
}

func oriented(paper data.Table, label, system string) (row, column string) {
	if paper.SystemsInRows {
		return system, label
	}
	return label, system
}

// By sets the row's metric, such as score.ChrF().
func (r Row) By(metric score.Metric) Row { return r.each(func(s *System) { s.Metric = &metric }) }

func (r Row) each(change func(*System)) Row {
	r.Systems = slices.Clone(r.Systems)
	for i := range r.Systems {
		change(&r.Systems[i])
	}
	return r
}

// Needs returns the translations.
func (r Row) Needs(lab *experiment.Lab) []experiment.Stage { return needs(r.Systems...)(lab) }

func (r Row) load(lab *experiment.Lab) (evaluate.Row, error) {
	outputs := make([]evaluate.Output, len(r.Systems))
	for i, s := range r.Systems {
		outputs[i] = s.Output
	}
	return evaluate.Load(lab, outputs...)
}

// ends is the row's first system and its last.
func (r Row) ends() Row { return Side(r.Label, r.First(), r.Last()) }
