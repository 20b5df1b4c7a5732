package chimera

import (
	"slices"
	"sync"
)

// A Link joins a source word to a target word, by their positions from 0.
type Link struct{ Source, Target int }

// An Aligned is a pair of sentences with the links between their words.
type Aligned struct {
	Source, Target []string
	Links          []Link
}

// Align links the words of each source with those of its target. One direction gives each target word one source
// at most, so it aligns both ways and joins the results.
func Align(sources, targets [][]string) []Aligned {
	var sourceOf, targetOf [][]int
	var both sync.WaitGroup
	both.Go(func() { sourceOf = alignOneWay(sources, targets) })
	both.Go(func() { targetOf = alignOneWay(targets, sources) })
	both.Wait()
	pairs := make([]Aligned, len(sources))
	for i := range pairs {
		pairs[i] = Aligned{sources[i], targets[i], growDiagFinalAnd(sourceOf[i], targetOf[i])}
	}
	return pairs
}

// growDiagFinalAnd starts from the links on which both directions agree (Koehn et al. 2005). Of the others it adds
// those that touch a kept link and have a free word, and at last those that have two free words.
func growDiagFinalAnd(sourceOf, targetOf []int) []Link {
	var kept, others []Link
	sourceTaken, targetTaken := make([]bool, len(targetOf)), make([]bool, len(sourceOf))
	keep := func(l Link) { kept, sourceTaken[l.Source], targetTaken[l.Target] = append(kept, l), true, true }
	for j, i := range sourceOf {
		if i >= 0 && targetOf[i] == j {
			keep(Link{i, j})
		} else if i >= 0 {
			others = append(others, Link{i, j})
		}
	}
	for i, j := range targetOf {
		if j >= 0 && sourceOf[j] != i {
			others = append(others, Link{i, j})
		}
	}
	for before := -1; before < len(kept); {
		before = len(kept)
		for _, l := range others {
			touches := func(k Link) bool { return max(abs(k.Source-l.Source), abs(k.Target-l.Target)) == 1 }
			if (!sourceTaken[l.Source] || !targetTaken[l.Target]) && slices.ContainsFunc(kept, touches) {
				keep(l)
			}
		}
	}
	for _, l := range others {
		if !sourceTaken[l.Source] && !targetTaken[l.Target] {
			keep(l)
		}
	}
	return kept
}

func abs(x int) int { return max(x, -x) }
