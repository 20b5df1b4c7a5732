package chimera

import (
	"cmp"
	"container/heap"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Candidate is one translation of a line.
type Candidate struct {
	Text     string
	Score    float64
	Features []float64
	Words    []int // of the target, how many came from each table
}

// pathsPerCandidate bounds the search for different texts, since many ways of cutting a sentence give the same.
const pathsPerCandidate = 20

// NBest returns up to n different translations of a line, the best first.
func (s *System) NBest(line string, n int) []Candidate {
	goal := s.decode(Tokenise(line))
	var candidates []Candidate
	seen, queue := map[string]bool{}, paths{{score: goal.score, at: goal}}
	for tries := 0; len(queue) > 0 && len(candidates) < n && tries < pathsPerCandidate*n; tries++ {
		arcs := queue.next()
		var words []string
		for _, a := range slices.Backward(arcs) {
			words = append(words, a.option.words...)
		}
		if text := Detokenise(words, line); !seen[text] {
			seen[text], candidates = true, append(candidates, s.candidate(text, arcs))
		}
	}
	return candidates
}

func (s *System) candidate(text string, arcs []*arc) Candidate {
	c := Candidate{Text: text, Features: make([]float64, len(s.Weights)), Words: make([]int, len(s.Tables))}
	for _, a := range arcs {
		floats.Add(c.Features, a.option.features)
		c.Features[LanguageModel] += a.logProb
		c.Features[Distortion] -= float64(a.jump)
		if a.option.table >= 0 {
			c.Words[a.option.table] += len(a.option.words)
		}
	}
	c.Score = floats.Dot(s.Weights, c.Features)
	return c
}

// A path runs back from the end: through some arcs, into a hypothesis by its arc of some rank, and on by the best arcs.
type path struct {
	score float64
	after []*arc
	at    *hypothesis
	rank  int
}

// paths is a heap with the best on top.
type paths []path

// next removes the best path and returns its arcs. It queues those that leave it once more, no later than it last
// left the best way, so that each path is reached exactly once.
func (q *paths) next() []*arc {
	p := heap.Pop(q).(path)
	arcs := slices.Clone(p.after)
	for h, rank := p.at, p.rank; len(h.arcs) > 0; h, rank = h.arcs[rank].from, 0 {
		if !h.sorted {
			slices.SortStableFunc(h.arcs, func(a, b arc) int { return cmp.Compare(b.score, a.score) })
			h.sorted = true
		}
		if rank+1 < len(h.arcs) {
			heap.Push(q, path{p.score - h.arcs[rank].score + h.arcs[rank+1].score, arcs, h, rank + 1})
		}
		arcs = append(arcs, &h.arcs[rank])
	}
	return arcs
}

func (q *paths) Len() int           { return len(*q) }
func (q *paths) Less(i, j int) bool { return (*q)[i].score > (*q)[j].score }
func (q *paths) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *paths) Push(p any)         { *q = append(*q, p.(path)) }

func (q *paths) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
