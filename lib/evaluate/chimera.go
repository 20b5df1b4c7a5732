package evaluate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/chimera"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
)

// CommonestTrigram returns the most frequent three words without punctuation, the first in order among equals, or "".
func CommonestTrigram(lines []string) (commonest string) {
	counts := map[string]int{}
	for _, line := range lines {
		for words := chimera.Tokenise(line); len(words) >= 3; words = words[1:] {
			if !strings.ContainsFunc(strings.Join(words[:3], ""), func(r rune) bool { return !corpus.InWord(r) }) {
				counts[strings.Join(words[:3], " ")]++
			}
		}
	}
	for _, phrase := range slices.Sorted(maps.Keys(counts)) {
		if counts[phrase] > counts[commonest] {
			commonest = phrase
		}
	}
	return commonest
}

// Supplied counts the words of a system's dev translation that come from each of its tables.
func Supplied(lab *experiment.Lab, c experiment.Chimera) (words []int, total int, _ error) {
	record, err := lab.Record(c.On(experiment.Dev))
	for table := range c.TableNames() {
		n := record.Counts[fmt.Sprint("table_", table)]
		words, total = append(words, n), total+n
	}
	return words, total, err
}

// A Share is how many of a domain's pairs are kept.
type Share struct {
	Domain      string
	Kept, Pairs int
}

// Selected counts what a selection keeps of each domain of its pool, and last of all of it.
func Selected(lab *experiment.Lab, s experiment.Selection) ([]Share, error) {
	kept, err := s.Selected(lab)
	entry, _ := s.Ranking.Pool.Entry(lab) // Selected has reported any error
	return sharesOf(kept, entry), err
}

func sharesOf(kept []bool, pool catalog.Entry) (shares []Share) {
	add := func(domain string, kept []bool) {
		shares = append(shares, Share{domain, len(slices.DeleteFunc(slices.Clone(kept), func(is bool) bool { return !is })), len(kept)})
	}
	if pool.Pairs == len(kept) { // in a part of the pool, the domains lie elsewhere
		for _, d := range pool.TrainDomains {
			add(d.Name, kept[d.From:d.To])
		}
	}
	add("all", kept)
	return shares
}
