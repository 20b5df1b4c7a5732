package inspect

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A scan is the state of one pass over a corpus.
type scan struct {
	Report
	seed    maphash.Seed
	seen    hashSet
	lengths lengths
	lines   []int32 // of each row
	sample  *sampler[corpus.Row]
	blocks  *sampler[corpus.Pair] // of consecutive rows, with what is unusable left empty
}

func newScan(name string, placeholders []string) *scan {
	return &scan{Report: Report{Name: name, Placeholders: placeholders}, seed: maphash.MakeSeed(),
		sample: newSampler[corpus.Row](1, sampleSize), blocks: newSampler[corpus.Pair](blockRows, mostBlocks)}
}

// add takes in the next row, and reports whether it is usable.
func (s *scan) add(row corpus.Row) bool {
	s.Pairs++
	s.lines = append(s.lines, int32(row.Line))
	// A side without a partner is kept for the alignment: after a shift, its partner is on another row.
	sides := corpus.Pair{Source: s.sentence(row.Source), Target: s.sentence(row.Target)}
	s.lengths.add(sides)
	s.blocks.add(sides)
	switch {
	case row.Source == "" || row.Target == "":
		s.Empty.add(row.Line)
	case row.Overlong():
		s.Overlong.add(row.Line)
	case sides != row.Pair:
		s.Placeholder.add(row.Line)
	default:
		s.Usable++
		if !s.seen.add(maphash.Comparable(s.seed, row.Pair)) {
			s.Duplicate.add(row.Line)
		} else if untranslated(row.Pair) {
			s.Untranslated.add(row.Line)
		}
		s.sample.add(row)
		return true
	}
	return false
}

// sentence returns line, or "" if it is overlong or a placeholder.
func (s *scan) sentence(line string) string {
	if (corpus.Pair{Source: line}).Overlong() || slices.Contains(s.Placeholders, line) {
		return ""
	}
	return line
}

// untranslated compares the starts first, which settles nearly every pair cheaply.
func untranslated(p corpus.Pair) bool {
	start := func(line string) string { return corpus.Normalise(line[:min(len(line), 8)]) }
	a, b := start(p.Source), start(p.Target)
	n := min(len(a), len(b))
	return a[:n] == b[:n] && corpus.Normalise(p.Source) == corpus.Normalise(p.Target)
}

func (s *scan) finish() Report {
	if s.Usable == 0 {
		return s.Report
	}
	s.seen = hashSet{}
	median := s.lengths.medianRatio()
	s.Ratio = math.Exp(median)
	for i, line := range s.lines {
		if source, target, ok := s.lengths.at(i, 0); ok && max(source, target) > math.Log(20) && math.Abs(target-source-median) > math.Log(3) {
			s.OddRatio.add(int(line))
		}
	}
	rows := s.sample.items()
	var pairs corpus.Corpus
	for _, row := range rows {
		pairs = append(pairs, row.Pair)
	}
	s.Source, s.Target = describe(pairs.Sources()), describe(pairs.Targets())
	if translated := slices.DeleteFunc(slices.Clone(rows), func(row corpus.Row) bool { return untranslated(row.Pair) }); len(translated) > 0 {
		rows = translated
	}
	s.Sample = typical(rows, func(row corpus.Row) string { return row.Source })
	s.Alignment = align(s.lengths, s.blocks, s.lines)
	return s.Report
}
