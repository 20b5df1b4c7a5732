package search

import (
	"cmp"
	"slices"
)

// Scored is a translation with its Hypothesis.Score, or the sum of its parts' if it was translated in several.
type Scored struct {
	Text  string
	Score float64
}

// Best returns the first text of each list.
func Best(lists [][]Scored) []string {
	texts := make([]string, len(lists))
	for i, list := range lists {
		texts[i] = list[0].Text
	}
	return texts
}

// combine returns the n best ways to pick a translation of each part of a line, and at least one.
func combine(parts [][]Scored, n int, join func([]string) string) (list []Scored) {
	type pick struct {
		Scored
		before *pick
	}
	best := []*pick{{}}
	for _, part := range parts {
		var longer []*pick
		for _, before := range best {
			for _, next := range part {
				longer = append(longer, &pick{Scored{next.Text, before.Score + next.Score}, before})
			}
		}
		slices.SortStableFunc(longer, func(a, b *pick) int { return cmp.Compare(b.Score, a.Score) })
		best = longer[:min(len(longer), max(n, 1))]
	}
	for _, last := range best {
		texts := make([]string, len(parts))
		for i, p := len(parts)-1, last; i >= 0; i, p = i-1, p.before {
			texts[i] = p.Text
		}
		list = append(list, Scored{join(texts), last.Score})
	}
	return list
}
