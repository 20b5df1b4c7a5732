// Package score computes BLEU, chrF and chrF++ as sacreBLEU 2.6.0 does,
// and compares systems with Koehn's paired bootstrap.
package score

import (
	"fmt"
	"slices"
	"strings"
)

// version ends every signature. Raise it when a score can change.
const version = "heirloom-1"

// A Metric scores translations from 0 to 100. It is comparable and safe for
// concurrent use. The zero Metric is cased BLEU.
type Metric struct {
	lowercase  bool
	tokeniser  Tokeniser
	characters bool // chrF and not BLEU
	wordOrders int  // that chrF adds to its character orders
}

// BLEU returns BLEU with the 13a tokeniser and exponential smoothing.
func BLEU(lowercase bool) Metric { return Metric{lowercase: lowercase} }

// ChrF returns the F-score of character n-grams, with recall weighted double.
func ChrF() Metric { return Metric{characters: true} }

// ChrFPlusPlus returns chrF with single words and word pairs added.
func ChrFPlusPlus() Metric { return Metric{characters: true, wordOrders: chrFWordOrders} }

// WithTokeniser returns BLEU with another tokeniser. chrF has none, and comes back as it is.
func (m Metric) WithTokeniser(t Tokeniser) Metric {
	if !m.characters {
		m.tokeniser = t
	}
	return m
}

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

// Signature is [Scorer.Signature] for one reference.
func (m Metric) Signature() string { return m.signature(1) }

func (m Metric) signature(references int) string {
	name, letterCase, settings := "BLEU", "mixed", fmt.Sprintf("eff:no|tok:%s|smooth:exp", m.tokeniser)
	if m.lowercase {
		letterCase = "lc"
	}
	if m.characters {
		name = fmt.Sprintf("chrF%d%s", chrFBeta, strings.Repeat("+", m.wordOrders))
		settings = fmt.Sprintf("eff:yes|nc:%d|nw:%d|space:no", chrFOrders, m.wordOrders)
	}
	return fmt.Sprintf("%s|nrefs:%d|case:%s|%s|version:%s", name, references, letterCase, settings, version)
}

// Corpus is [Scorer.Corpus] for one reference.
func (m Metric) Corpus(hyps, refs []string) (float64, error) { return m.Against(refs).Corpus(hyps) }

// Sentence scores one translation. BLEU leaves out the n-gram orders that hyp is
// too short to have, as sacreBLEU's sentence_bleu does.
func (m Metric) Sentence(hyp, ref string) float64 {
	s := m.measure(m.cut(hyp), m.cut(ref))
	if m.characters {
		return chrF(&s)
	}
	return bleu(&s, min(bleuOrders, s[0].hyp))
}

// Caveat explains a corpus score that would be low even for perfect translations, as they are too short
// or are tokenised. It is empty if there is nothing to explain.
func (m Metric) Caveat(hyps []string) string {
	if m.characters {
		return ""
	}
	if !slices.ContainsFunc(hyps, func(hyp string) bool { return m.bleuTokens(hyp).len() >= bleuOrders }) {
		return "BLEU is 0 because no translation has four tokens; use chrF for text this short"
	}
	tokenised := 0
	for _, hyp := range hyps {
		if strings.HasSuffix(hyp, " .") {
			tokenised++
		}
	}
	// sacreBLEU warns from 100 lines, which a small test set never reaches.
	if tokenised >= 100 || 2*tokenised > len(hyps) {
		return fmt.Sprintf(`a tokenised period (" .") ends %d of %d lines, which may hurt the score; detokenise the translations`, tokenised, len(hyps))
	}
	return ""
}

// A segment is a line cut into the units that a metric counts.
type segment struct{ words, characters sequence }

func (m Metric) cut(line string) segment {
	if m.characters {
		return m.chrFSegment(line)
	}
	return segment{words: m.bleuTokens(line)}
}

func (m Metric) measure(hyp segment, refs ...segment) statistics {
	if m.characters {
		return m.measureChrF(hyp, refs)
	}
	return measureBLEU(hyp, refs)
}

func (m Metric) score(total *statistics) float64 {
	if m.characters {
		return chrF(total)
	}
	return bleu(total, bleuOrders)
}
