// Package score computes BLEU, chrF and chrF++ as sacreBLEU 2.6.0 does with one
// reference, and compares systems with Koehn's paired bootstrap.
package score

import (
	"errors"
	"fmt"
	"slices"
)

// version ends every signature. Raise it when a score can change.
const version = "heirloom-1"

// A Metric scores translations from 0 to 100. It is comparable and safe for
// concurrent use. The zero Metric is cased BLEU.
type Metric struct {
	lowercase  bool
	characters bool // chrF and not BLEU
	wordOrders int  // that chrF adds to its character orders
}

// BLEU returns BLEU with the 13a tokeniser and exponential smoothing.
func BLEU(lowercase bool) Metric { return Metric{lowercase: lowercase} }

// ChrF returns the F-score of character n-grams, with recall weighted double.
func ChrF() Metric { return Metric{characters: true} }

// ChrFPlusPlus returns chrF with single words and word pairs added.
func ChrFPlusPlus() Metric { return Metric{characters: true, wordOrders: chrFWordOrders} }

// Name returns "BLEU", "chrF" or "chrF++". The signature tells the case.
func (m Metric) Name() string {
	switch {
	case !m.characters:
		return "BLEU"
	case m.wordOrders == 0:
		return "chrF"
	}
	return "chrF++"
}

// Signature names the metric and all its settings, in sacreBLEU's notation.
func (m Metric) Signature() string {
	letterCase, settings := "mixed", "eff:no|tok:13a|smooth:exp"
	if m.lowercase {
		letterCase = "lc"
	}
	if m.characters {
		settings = fmt.Sprintf("eff:yes|nc:%d|nw:%d|space:no", chrFOrders, m.wordOrders)
	}
	return fmt.Sprintf("%s|nrefs:1|case:%s|%s|version:%s", m.Name(), letterCase, settings, version)
}

// Corpus scores hyps against refs, line by line. An empty line counts as a
// sentence of no words.
func (m Metric) Corpus(hyps, refs []string) (float64, error) {
	if err := checkAligned(hyps, refs); err != nil {
		return 0, err
	}
	return m.scoreWhole(&m.tabulate(refs, hyps)[0]), nil
}

// Sentence scores one translation. BLEU leaves out the n-gram orders that hyp is
// too short to have, as sacreBLEU's sentence_bleu does.
func (m Metric) Sentence(hyp, ref string) float64 {
	s := m.measure(m.cut(hyp), m.cut(ref))
	if m.characters {
		return chrF(&s)
	}
	return bleu(&s, min(bleuOrders, s[0].hyp))
}

// Caveat explains a corpus score that would be 0 even for perfect translations.
// It is empty if there is nothing to explain.
func (m Metric) Caveat(hyps []string) string {
	if m.characters {
		return ""
	}
	for _, hyp := range hyps {
		if m.bleuTokens(hyp).len() >= bleuOrders {
			return ""
		}
	}
	return "BLEU is 0 because no translation has four tokens; use chrF for text this short"
}

// A segment is a line cut into the units that a metric counts.
type segment struct{ words, characters sequence }

func (m Metric) cut(line string) segment {
	if m.characters {
		return m.chrFSegment(line)
	}
	return segment{words: m.bleuTokens(line)}
}

func (m Metric) measure(hyp, ref segment) statistics {
	var s statistics
	if m.characters {
		m.measureChrF(&s, hyp, ref)
	} else {
		countNgrams(s[:bleuOrders], hyp.words, ref.words)
	}
	return s
}

// tabulate measures every sentence of every system.
func (m Metric) tabulate(refs []string, systems ...[]string) []table {
	orders := bleuOrders
	if m.characters {
		orders = chrFOrders + m.wordOrders
	}
	tables := make([]table, len(systems))
	for i := range refs {
		ref := m.cut(refs[i])
		for k, hyps := range systems {
			tables[k].push(m.measure(m.cut(hyps[i]), ref), orders)
		}
	}
	return tables
}

func (m Metric) scoreWhole(t *table) float64 {
	return m.score(t.sum(slices.Repeat([]int{1}, len(t[0]))))
}

func (m Metric) score(total *statistics) float64 {
	if m.characters {
		return chrF(total)
	}
	return bleu(total, bleuOrders)
}

func checkAligned(hyps, refs []string) error {
	if len(hyps) != len(refs) {
		return fmt.Errorf("%d translations for %d references; give one line for each reference", len(hyps), len(refs))
	}
	if len(refs) == 0 {
		return errors.New("nothing to score; give at least one reference and its translation")
	}
	return nil
}
