package show

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/evaluate"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// Selection is a table of how much of each domain in the pool a selected corpus keeps.
func Selection(name string, selected experiment.Corpus) experiment.View {
	return view{needs(selected), func(lab *experiment.Lab) (report.Item, error) {
		selections := selected.Selections()
		if selections == nil {
			return nil, fmt.Errorf("the %s is not selected; make one with RankedBy and Best", selected)
		}
		shares, err := evaluate.Selected(lab, selections[0])
		table := report.Table{Name: name, Title: "What selection keeps", Header: []string{"Domain", "In the pool", "Kept", "Share"}, Caption: credit(lab, selected)}
		for _, s := range shares {
			table.Rows = append(table.Rows, []string{s.Domain, strconv.Itoa(s.Pairs), strconv.Itoa(s.Kept), percent(s.Kept, s.Pairs)})
		}
		return table, err
	}}
}

// Extremes shows the n short pairs that a ranking likes most, and the n that it likes least.
func Extremes(r experiment.Ranking, n int) experiment.View {
	return view{needs(r), func(lab *experiment.Lab) (report.Item, error) {
		scores, err := r.Ranks(lab)
		pairs, poolErr := sampleOf(lab.Stream(r.Pool, experiment.Train))
		if err = cmp.Or(err, poolErr); err != nil {
			return nil, err
		}
		order := short(corpus.Corpus(pairs).Sources(), math.MaxInt)
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(scores[i], scores[j]) })
		table := report.Table{Title: "The ends of the ranking", Header: []string{"Score", "Source", "Target"},
			Caption: "Bits a word under the domain's language model, less those under the pool's. Only the target is scored."}
		for _, i := range slices.Concat(order[:min(n, len(order)/2)], order[len(order)-min(n, len(order)/2):]) {
			table.Rows = append(table.Rows, []string{twoPlaces(float64(scores[i])), pairs[i].Source, pairs[i].Target})
		}
		return table, nil
	}}.atLeastOne(n, "pair")
}
