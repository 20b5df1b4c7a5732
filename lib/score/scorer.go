package score

import (
	"errors"
	"fmt"
	"slices"
)

// A Scorer is a metric with the references of one test set.
type Scorer struct {
	metric Metric
	refs   [][]string // by reference, then by sentence
}

// Against returns a scorer for one or more references. Each is a whole translation of the test set, with a line
// for each sentence. As in sacreBLEU, an empty line is a reference of no words, and not a missing one.
func (m Metric) Against(refs ...[]string) Scorer { return Scorer{m, refs} }

// Signature names the metric and all its settings, in sacreBLEU's notation.
func (s Scorer) Signature() string { return s.metric.signature(len(s.refs)) }

// Corpus scores hyps, line by line. An empty line counts as a sentence of no words.
func (s Scorer) Corpus(hyps []string) (float64, error) {
	if err := s.checkAligned(hyps); err != nil {
		return 0, err
	}
	return s.metric.score(s.tabulate(hyps)[0].sum(slices.Repeat([]int{1}, len(hyps)))), nil
}

// tabulate measures every sentence of every system.
func (s Scorer) tabulate(systems ...[]string) []table {
	m, orders := s.metric, bleuOrders
	if m.characters {
		orders = chrFOrders + m.wordOrders
	}
	tables, refs := make([]table, len(systems)), make([]segment, len(s.refs))
	for i := range s.refs[0] {
		for r, lines := range s.refs {
			refs[r] = m.cut(lines[i])
		}
		for k, hyps := range systems {
			tables[k].push(m.measure(m.cut(hyps[i]), refs...), orders)
		}
	}
	return tables
}

func (s Scorer) checkAligned(hyps []string) error {
	for r, refs := range s.refs {
		if len(refs) != len(s.refs[0]) {
			return fmt.Errorf("reference %d has %d lines and the first has %d; give each a line for every sentence", r+1, len(refs), len(s.refs[0]))
		}
		if len(hyps) != len(refs) {
			return fmt.Errorf("%d translations for %d references; give one line for each reference", len(hyps), len(refs))
		}
	}
	if len(s.refs) == 0 || len(hyps) == 0 {
		return errors.New("nothing to score; give at least one reference and its translation")
	}
	return nil
}
