package inspect

import (
	"cmp"
	"hash/crc32"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

const (
	repeatBuckets    = 1 << 13
	placeholderBytes = 100 // at most
	mostPartners     = 24  // that are kept of one string
	mostPlaceholders = 16  // since each pair is compared with all of them
)

// A repeat is a string that recurs on one side, with the first distinct lines that stood opposite it.
type repeat struct {
	text         string
	votes, count int
	partners     []string
	tried        int // occurrences that it took to gather the partners
}

// A repeatCounter finds frequent strings in bounded memory, by a Boyer–Moore majority vote in each hash bucket.
type repeatCounter struct{ sources, targets []repeat }

func newRepeatCounter() repeatCounter {
	return repeatCounter{make([]repeat, repeatBuckets), make([]repeat, repeatBuckets)}
}

func (c repeatCounter) add(p corpus.Pair) {
	vote(c.sources, p.Source, p.Target)
	vote(c.targets, p.Target, p.Source)
}

func vote(buckets []repeat, text, partner string) {
	if len(text) > placeholderBytes {
		return
	}
	r := &buckets[crc32.ChecksumIEEE([]byte(text))%repeatBuckets]
	if r.text != text {
		if r.votes > 0 {
			r.votes--
			return
		}
		*r = repeat{text: text, partners: r.partners[:0]}
	}
	r.votes++
	r.count++
	if len(r.partners) < mostPartners {
		if r.tried++; !slices.Contains(r.partners, partner) {
			r.partners = append(r.partners, partner)
		}
	}
}

// placeholders picks out the repeats that translate nothing, given a sample of the corpus.
func (c repeatCounter) placeholders(sample []corpus.Row) []string {
	var found []repeat
	collect := func(buckets []repeat, ratio float64, opposite func(corpus.Pair) string) {
		var usual map[string]float64
		for _, r := range buckets {
			if len(r.partners) < 5 || 2*len(r.partners) < r.tried {
				continue
			}
			if usual == nil {
				var lines []string
				for _, row := range sample {
					lines = append(lines, opposite(row.Pair))
				}
				usual = stemShares(lines)
			}
			if r.isPlaceholder(ratio, usual) {
				found = append(found, r)
			}
		}
	}
	ratio := ratioWithoutRepeats(sample)
	collect(c.sources, ratio, corpus.TargetOf)
	collect(c.targets, -ratio, corpus.SourceOf)
	slices.SortStableFunc(found, func(a, b repeat) int { return cmp.Compare(b.count, a.count) })
	var texts []string
	for _, r := range found {
		if len(texts) < mostPlaceholders && !slices.Contains(texts, r.text) {
			texts = append(texts, r.text)
		}
	}
	return texts
}

// ratioWithoutRepeats returns the median log length ratio of the pairs whose sides are unique, since placeholders
// may be most of a corpus.
func ratioWithoutRepeats(sample []corpus.Row) float64 {
	counts := map[string]int{}
	for _, row := range sample {
		counts[row.Source]++
		counts[row.Target]++
	}
	var l lengths
	for _, row := range sample {
		if counts[row.Source] == 1 && counts[row.Target] == 1 {
			l.add(row.Pair)
		}
	}
	return l.medianRatio()
}

var bracketed = regexp.MustCompile(`^(<.*>|\[.*\]|\{.*\})$`)

// isPlaceholder tells a placeholder from a stock phrase. The many translations of "Yes." are short too, or have a
// word in common, while the partners of a placeholder are ordinary sentences.
func (r repeat) isPlaceholder(ratio float64, usual map[string]float64) bool {
	expected, longer := float64(utf8.RuneCountInString(r.text))*math.Exp(ratio), 0
	for _, partner := range r.partners {
		if float64(utf8.RuneCountInString(partner)) > max(2*expected, expected+10) {
			longer++
		}
	}
	tooShort := 3*longer >= 2*len(r.partners)
	if bracketed.MatchString(r.text) || !strings.ContainsFunc(r.text, unicode.IsLetter) {
		return tooShort
	}
	for stem, share := range stemShares(r.partners) {
		// Among few partners a word may recur by chance, so it must be four standard errors above its usual share.
		p, n := usual[stem], float64(len(r.partners))
		if share >= max(0.35, 2.5/n) && share-p > 4*math.Sqrt(p*(1-p)/n) {
			return false
		}
	}
	// A notice such as "This verse is not translated" is as long as a sentence, and needs more evidence.
	return tooShort || corpus.CountWords(r.text) >= 3 && len(r.partners) == mostPartners
}
