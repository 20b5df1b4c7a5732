package experiment

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/chimera"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

const scoresFile = "scores.txt"

// A Ranking scores each pair of a pool by how like an in-domain text its target is. See chimera.Selector.
type Ranking struct {
	Pool   Corpus
	Domain Mono
}

// RankedBy describes the ranking of c's training pairs by text in its target language.
func (c Corpus) RankedBy(domain Mono) Ranking { return Ranking{c, domain} }

// Best describes the pool's best pairs, as many as the scale selects. The dev and test sets stay the pool's.
func (r Ranking) Best() Corpus {
	return Corpus{Source: r.Pool.Source, Target: r.Pool.Target, Share: 1, Edition: r.Pool.Edition, Files: r.Pool.Files, Select: &Selection{Ranking: r}}
}

// A Selection is the best part of a Ranking.
type Selection struct {
	Ranking
	ForPhrases bool `json:",omitempty"` // no more than the phrase-based system can hold
}

func (s Selection) limit(scale Scale) int {
	if s.ForPhrases {
		return min(scale.Chimera.Select, scale.Chimera.Pairs)
	}
	return scale.Chimera.Select
}

func (r Ranking) String() string { return fmt.Sprintf("%s ranked by %s", r.Pool, r.Domain) }

// Needs returns the pool and the in-domain text.
func (r Ranking) Needs() []Stage { return []Stage{r.Pool, r.Domain} }

func (r Ranking) identify(lab *Lab) (identity, error) {
	return identity{Kind: "ranking", Version: 1, Settings: map[string]any{"lines": lab.Scale.Chimera.Lines, "seed": lab.Seed}}, r.Domain.isTargetOf(r.Pool)
}

func (m Mono) isTargetOf(c Corpus) error {
	if m.Of.Target != c.Target {
		return fmt.Errorf("the monolingual text is %q, and must be in the target language, %q", m.Of.Target, c.Target)
	}
	return nil
}

// sampleMono returns as much of a monolingual text as a language model can hold.
func (lab *Lab) sampleMono(m Mono) ([]string, error) {
	record, err := lab.Record(m)
	if err != nil {
		return nil, err
	}
	return lab.StreamMono(m).Pick(corpus.Draw(lab.Scale.Chimera.Lines, record.Counts["lines"], lab.Seed)).Collect()
}

func (r Ranking) compute(lab *Lab, dir string, _ *Record) error {
	pool := corpus.Map(lab.Stream(r.Pool, Train), corpus.TargetOf)
	domain, err := lab.sampleMono(r.Domain)
	lengths, poolErr := corpus.Map(pool, func(line string) int32 { return int32(corpus.CountWords(line)) }).Collect()
	if err = cmp.Or(err, poolErr); err != nil {
		return err
	}
	sample, err := pool.Pick(corpus.DrawWords(corpus.Zip(domain, domain).TargetWords(), lengths, lab.Seed)).Collect()
	if err != nil {
		return err
	}
	selector, done := chimera.NewSelector(domain, sample), 0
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
func (lab *Lab) Ranks(r Ranking) (scores []float32, err error) {
	err = lab.streamLines(r, scoresFile)(func(line string) error {
		x, err := strconv.ParseFloat(line, 32)
		scores = append(scores, float32(x))
		return err
	})
	return scores, err
}

// Selected reports for each of the pool's pairs whether it is kept.
func (lab *Lab) Selected(s Selection) ([]bool, error) {
	scores, err := lab.Ranks(s.Ranking)
	if err != nil || len(scores) == 0 {
		return nil, err
	}
	best := slices.Sorted(slices.Values(scores))[:min(s.limit(lab.Scale), len(scores))]
	worst := best[len(best)-1]
	kept, ties := make([]bool, len(scores)), len(best)-slices.Index(best, worst) // of equal pairs, the first are kept
	for i, x := range scores {
		if kept[i] = x < worst || x == worst && ties > 0; x == worst {
			ties--
		}
	}
	return kept, nil
}

// open returns the selected text, into English as the catalogue has it.
func (s Selection) open(lab *Lab) (catalog.Text, error) {
	kept, err := lab.Selected(s)
	dev, devErr := lab.Text(s.Pool, Dev)
	test, testErr := lab.Text(s.Pool, Test)
	t := catalog.Text{Dev: dev, Test: test, Train: func(visit func(corpus.Pair) error) error {
		place := -1
		return lab.Stream(s.Pool, Train).Keep(func(corpus.Pair) bool { place++; return place < len(kept) && kept[place] })(visit)
	}}
	if s.Pool.reversed() {
		t = t.Reverse()
	}
	return t, cmp.Or(err, devErr, testErr)
}
