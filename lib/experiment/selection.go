package experiment

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/heirloom-mt/heirloom/lib/chimera"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

const scoresFile = "scores.txt"

// A Ranking scores each pair of a pool by how like an in-domain text its target is. See chimera.Selector.
type Ranking struct {
	Pool   Corpus
	Domain Mono
}

// RankedBy describes the ranking of c's training pairs by text in its target language.
func (c Corpus) RankedBy(domain Mono) Ranking { return Ranking{c, domain} }

func (r Ranking) String() string { return fmt.Sprintf("%s ranked by %s", r.Pool, r.Domain) }

// Needs returns the pool and the in-domain text.
func (r Ranking) Needs(*Lab) []Stage { return []Stage{r.Pool, r.Domain} }

// Settings are how the language models' text is sampled.
func (r Ranking) Settings(lab *Lab) (any, error) {
	return map[string]any{"lines": lab.Scale.Chimera.Lines, "seed": lab.Seed}, r.Domain.isTargetOf(r.Pool)
}

// Demands are a line for each pair.
func (r Ranking) Demands(lab *Lab) Demands { return Demands{Bytes: 8 * int64(r.Pool.size(lab))} }

// Compute stores the scores.
func (r Ranking) Compute(lab *Lab, dir string, _ *stage.Record) error {
	pool := corpus.Map(lab.Stream(r.Pool, Train), corpus.TargetOf)
	domain, err := r.Domain.sample(lab)
	lengths, poolErr := corpus.Map(pool, func(line string) int32 { return int32(corpus.CountWords(line)) }).Collect()
	if err = cmp.Or(err, poolErr); err != nil {
		return err
	}
	general, err := pool.Pick(corpus.DrawWords(corpus.Zip(domain, domain).TargetWords(), lengths, lab.Seed)).Collect()
	if err != nil {
		return err
	}
	selector, done := chimera.NewSelector(domain, general), 0
	bar := lab.Display.Progress(r.String(), len(lengths))
	defer bar.Close("")
	return streamTo(filepath.Join(dir, scoresFile), func(write func(string) error) error {
		return corpus.Chunks(pool, 1<<16)(func(lines []string) error {
			scores, err := selector.Scores(lab.ctx, lines)
			done += len(lines)
			bar.Update(done, 0)
			return cmp.Or(err, corpus.Map(corpus.StreamOf(scores), func(x float64) string { return strconv.FormatFloat(x, 'f', 4, 64) })(write))
		})
	})
}

// Ranks returns the score of each of the pool's pairs. Lower is better.
func (r Ranking) Ranks(lab *Lab) (scores []float32, err error) {
	err = lab.streamLines(r, scoresFile)(func(line string) error {
		x, err := strconv.ParseFloat(line, 32)
		scores = append(scores, float32(x))
		return err
	})
	return scores, err
}

// Best describes the pool's best pairs, as many as the scale selects. The dev and test sets stay the pool's.
func (r Ranking) Best() Corpus { return r.Pool.Then(Selection{Ranking: r}) }

// Selections returns those that made c.
func (c Corpus) Selections() []Selection { return opsOf[Selection](c) }

// A Selection is the operation that keeps the best pairs of a Ranking.
type Selection struct {
	Ranking    Ranking
	forPhrases bool // no more than the phrase-based system can hold
}

func (Selection) isSymmetric()   {}
func (Selection) String() string { return "selected" }

// Needs returns the ranking.
func (s Selection) Needs(*Lab) []Stage { return []Stage{s.Ranking} }

func (s Selection) limit(lab *Lab) int {
	if s.forPhrases {
		return min(lab.Scale.Chimera.Select, lab.Scale.Chimera.Pairs)
	}
	return lab.Scale.Chimera.Select
}

func (s Selection) resize(lab *Lab, _ Corpus, n int) int { return min(n, s.limit(lab)) }

// Settings are how many pairs are kept.
func (s Selection) Settings(lab *Lab) (any, error) { return map[string]any{"pairs": s.limit(lab)}, nil }

// Selected reports for each of the pool's pairs whether it is kept.
func (s Selection) Selected(lab *Lab) ([]bool, error) {
	scores, err := s.Ranking.Ranks(lab)
	if err != nil || len(scores) == 0 {
		return nil, err
	}
	best := slices.Sorted(slices.Values(scores))[:min(s.limit(lab), len(scores))]
	worst := best[len(best)-1]
	kept, ties := make([]bool, len(scores)), len(best)-slices.Index(best, worst) // of equal pairs, the first are kept
	for i, x := range scores {
		if kept[i] = x < worst || x == worst && ties > 0; x == worst {
			ties--
		}
	}
	return kept, nil
}

// Apply keeps the selected pairs, in the pool's order.
func (s Selection) Apply(lab *Lab, before Corpus, _ *stage.Record) (Splits, error) {
	splits, err := before.Splits(lab)
	kept, keptErr := s.Selected(lab)
	index := -1
	splits.Train = splits.Train.Keep(func(corpus.Pair) bool { index++; return index < len(kept) && kept[index] })
	return splits, cmp.Or(err, keptErr)
}
