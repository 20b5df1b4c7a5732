package chimera

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/score"
	"gonum.org/v1/gonum/floats"
)

// randomSystem has two tables for some phrases of source.
func randomSystem(r *rand.Rand, source []string) *System {
	s := &System{Tables: []Table{{}, {}}, LM: TrainLM(3, zipfian(r, 100, 6, 8)), Weights: FirstWeights(2), Limits: Limits{1 << 20, 1 + r.IntN(5), 20}}
	for f := copied + 1; f < len(s.Weights); f++ {
		s.Weights[f] *= 2 * r.Float64()
	}
	for range 2 * len(source) {
		from := r.IntN(len(source))
		phrase, table := strings.Join(source[from:from+1+r.IntN(min(3, len(source)-from))], " "), s.Tables[r.IntN(2)]
		target := slices.Concat(zipfian(r, 1, 1, 10)[0], []string{"w" + strconv.Itoa(r.IntN(9))})
		table[phrase] = append(table[phrase], Entry{strings.Join(target, " "), [4]float64{r.Float64(), r.Float64(), r.Float64(), r.Float64()}})
	}
	return s
}

// exhaust scores every translation from first principles, and returns the best score of each text.
func exhaust(s *System, source []string) map[string]float64 {
	best, w := map[string]float64{}, s.Weights
	var extend func(done []bool, end int, words []string, total float64)
	extend = func(done []bool, end int, words []string, total float64) {
		gap := slices.Index(done, false)
		if gap < 0 {
			text, total := strings.Join(words, " "), total+w[LanguageModel]*s.LM.Sentence(words)-w[WordPenalty]*float64(len(words))
			if old, seen := best[text]; !seen || total > old {
				best[text] = total
			}
			return
		}
		for from := range source {
			for to := from + 1; to <= len(source) && !done[to-1]; to++ {
				if abs(from-end) > s.Limits.Jump || from > gap && to-gap > s.Limits.Jump {
					continue
				}
				now := slices.Concat(done[:from], slices.Repeat([]bool{true}, to-from), done[to:])
				total, known := total-w[Distortion]*float64(abs(from-end)), false
				for i, table := range s.Tables {
					for _, e := range table[strings.Join(source[from:to], " ")] {
						logs := []float64{math.Log(e.Scores[0]), math.Log(e.Scores[1]), math.Log(e.Scores[2]), math.Log(e.Scores[3]), 1}
						extend(now, to, slices.Concat(words, strings.Fields(e.Target)), total+floats.Dot(w.OfTable(i), logs))
						known = true
					}
				}
				if !known && to == from+1 {
					extend(now, to, slices.Concat(words, source[from:to]), total-100)
				}
			}
		}
	}
	extend(make([]bool, len(source)), 0, nil, 0)
	return best
}

func TestTheDecoderEqualsExhaustiveSearch(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 150 {
		source := strings.Fields("a b c d e f")[:1+r.IntN(6)]
		s := randomSystem(r, source)
		all := exhaust(s, source)
		want := slices.SortedFunc(maps.Values(all), func(a, b float64) int { return cmp.Compare(b, a) })
		got := s.NBest(strings.Join(source, " "), 10)
		if len(got) != min(10, len(want)) {
			t.Fatalf("%v: got %d of %d translations", source, len(got), len(want))
		}
		for i, c := range got {
			if !near(c.Score, want[i]) || !near(c.Score, all[c.Text]) {
				t.Fatalf("%v: translation %d is %q at %g, want %g", source, i+1, c.Text, c.Score, want[i])
			}
		}
	}
}

func TestAnyLineIsTranslatedWithTheSmallestStack(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 1))
	for _, source := range append(zipfian(r, 30, 300, 50), nil) {
		s := randomSystem(r, source)
		s.Limits.Stack = 1
		if got := s.NBest(strings.Join(source, " "), 1); len(got) != 1 || (got[0].Text == "") != (len(source) == 0) {
			t.Fatalf("%d words: got %v", len(source), got)
		}
	}
}

func TestTheLineSearchEqualsAFineGrid(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 1))
	for range 20 {
		lists, scores := make([]list, 6), make([][]float64, 6)
		for i := range lists {
			count := score.Counter("w0 w1 w0 w0 w1 w0")
			for _, words := range zipfian(r, 8, 9, 2) { // whole slopes, many of them equal, as those of a penalty are
				lists[i].add([]float64{float64(r.IntN(5))}, count(strings.Join(words, " ")))
				scores[i] = append(scores[i], float64(r.IntN(1000))/100+r.Float64()/1e6)
			}
			lists[i].sort()
		}
		at := func(step float64) float64 {
			var total score.Counts
			for i, l := range lists {
				total.Add(&l.counts[floats.MaxIdx(floats.AddScaledTo(make([]float64, 8), scores[i], step, l.features[0]))], 1)
			}
			return total.BLEU()
		}
		want := 0.0
		for i := -13_000; i <= 13_000; i++ { // lines cross at multiples of 1/1200, and no further out than 10
			want = max(want, at((float64(i)+0.5)/1200))
		}
		if step, got := lineSearch(lists, scores, 0); !near(got, want) || !near(at(step), got) {
			t.Errorf("found %g at %g, where it is %g; the grid has %g", got, step, at(step), want)
		}
	}
}

func TestMERTLearnsWhomToTrust(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 1))
	var text corpus.Corpus
	var wrong []string
	for _, words := range zipfian(r, 240, 6, 400) {
		line := strings.Join(append(words, "w1", "w2", "w3"), " ")
		text, wrong = append(text, corpus.Pair{Source: line, Target: strings.ReplaceAll(line, "w", "ü")}), append(wrong, strings.ReplaceAll(line, "w", "x"))
	}
	// The language model likes the wrong member's words, so that the starting weights prefer them.
	dev := text[200:]
	s, _ := Build(text[:200], slices.Concat(wrong[200:], wrong[200:]), dev.Sources(), wrong[200:], dev.Targets())
	var iterations []float64
	must(0, s.Tune(t.Context(), dev, Tuning{Iterations: 20, NBest: 50, Restarts: 5}, 1, func(bleu float64) { iterations = append(iterations, bleu) }))
	var lines []string
	for _, best := range must(s.Translate(t.Context(), dev.Sources(), 1)) {
		lines = append(lines, best[0].Text)
	}
	if got := must(score.BLEU(false).Corpus(lines, dev.Targets())); iterations[0] > 50 || got < 95 || !near(got, slices.Max(iterations)) {
		t.Errorf("the iterations scored %.1f, and the kept weights %.1f", iterations, got)
	}
}
