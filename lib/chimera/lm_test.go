package chimera

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-4 }

// zipfian returns sentences whose words are as unequally frequent as a language's.
func zipfian(r *rand.Rand, sentences, longest int, words uint64) [][]string {
	zipf, text := rand.NewZipf(r, 1.2, 2, words), make([][]string, sentences)
	for i := range text {
		for range r.IntN(longest + 1) {
			text[i] = append(text[i], "w"+strconv.FormatUint(zipf.Uint64(), 10))
		}
	}
	return text
}

func TestEveryDistributionSumsToOne(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, sentences := range []int{0, 3, 400} {
		for order := 1; order <= 5; order++ {
			lm := TrainLM(order, zipfian(r, sentences, 8, 200))
			for _, history := range zipfian(r, 40, 5, 300) { // with unknown words
				c, total := lm.Start(), 0.0
				for _, word := range history {
					_, c = lm.Next(c, lm.ID(word))
				}
				for id := range lm.words {
					logProb, _ := lm.Next(c, int32(id))
					total += math.Exp(logProb)
				}
				if !near(total, 1) {
					t.Fatalf("order %d, %d sentences: the words after %v sum to %g", order, sentences, history, total)
				}
			}
		}
	}
}

// textbook is Chen and Goodman's recursion, with no tree and no backoff weights.
type textbook struct {
	order  int
	counts map[string]float64 // plain ones
	words  []string           // all but <s>
}

func (m textbook) adjusted(ngram []string) (n float64) {
	if len(ngram) == m.order || ngram[0] == startWord {
		return m.counts[strings.Join(ngram, " ")]
	}
	for _, before := range append(slices.Clip(m.words), startWord) {
		n += min(1, m.counts[before+" "+strings.Join(ngram, " ")])
	}
	return n
}

func (m textbook) discounts(order int) []float64 {
	var n [5]float64
	for text := range m.counts {
		if ngram := strings.Fields(text); len(ngram) == order && text != startWord && m.adjusted(ngram) < 5 {
			n[int(m.adjusted(ngram))]++
		}
	}
	y := n[1] / (n[1] + 2*n[2])
	return []float64{0, 1 - 2*y*n[2]/n[1], 2 - 3*y*n[3]/n[2], 3 - 4*y*n[4]/n[3]}
}

func (m textbook) p(history []string, word string, discounts [][]float64) float64 {
	lower := 1 / float64(len(m.words))
	if len(history) > 0 {
		lower = m.p(history[1:], word, discounts)
	}
	d, total, spare := discounts[len(history)], 0.0, 0.0
	for _, next := range m.words {
		n := m.adjusted(append(slices.Clip(history), next))
		total, spare = total+n, spare+d[int(min(n, 3))]
	}
	if total == 0 {
		return lower
	}
	n := m.adjusted(append(slices.Clip(history), word))
	return (n - d[int(min(n, 3))] + spare*lower) / total
}

func TestProbabilitiesAreTheTextbooks(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 1))
	text := zipfian(r, 600, 8, 400)
	lm, book := TrainLM(3, text), textbook{order: 3, counts: map[string]float64{}}
	book.words = slices.DeleteFunc(slices.Clone(lm.words), func(word string) bool { return word == startWord })
	padded := func(sentence []string) []string {
		return slices.Concat([]string{startWord}, sentence, []string{endWord})
	}
	for _, sentence := range text {
		for words := padded(sentence); len(words) > 0; words = words[1:] {
			for n := range min(3, len(words)) {
				book.counts[strings.Join(words[:n+1], " ")]++
			}
		}
	}
	discounts := [][]float64{book.discounts(1), book.discounts(2), book.discounts(3)}
	t.Log("discounts:", discounts)
	for _, sentence := range slices.Concat(text[:4], zipfian(r, 4, 6, 150)) {
		want, words := 0.0, padded(sentence)
		for i := 1; i < len(words); i++ {
			want += math.Log(book.p(words[max(0, i-2):i], words[i], discounts))
		}
		if got := lm.Sentence(sentence); !near(got, want) {
			t.Errorf("%v: got %g, want %g", sentence, got, want)
		}
	}
}

func TestAnARPAFileGivesTheSameModel(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 1))
	lm := TrainLM(4, zipfian(r, 300, 8, 100))
	var file bytes.Buffer
	must(0, lm.WriteARPA(&file))
	read := must(ReadARPA(&file, "lm.arpa"))
	for _, sentence := range zipfian(r, 100, 8, 150) {
		if got, want := read.Sentence(sentence), lm.Sentence(sentence); math.Abs(got-want) > 1e-6 {
			t.Fatalf("%v: got %g, want %g", sentence, got, want)
		}
	}
}

// It is pruned: "a b" has a backoff but no longer n-gram, and "<s> b a" lacks "b a".
const pruned = `written by hand
\data\
ngram 1=5
ngram 2=2
ngram 3=1

\1-grams:
-99 <s> -0.5
-1 </s>
-2 <unk>
-0.3	a	-0.2
-0.6 b -0.1

\2-grams:
-0.4 a b -0.7
-0.8 <s> b -0.05

\3-grams:
-0.25 <s> b a

\end\
`

func TestAnotherToolkitsARPAFile(t *testing.T) {
	lm := must(ReadARPA(strings.NewReader(strings.ReplaceAll(pruned, "\n", "\r\n")), "f"))
	for sentence, want := range map[string]float64{"a b": -0.5 - 0.3 - 0.4 - 0.7 - 0.1 - 1, "b a": -0.8 - 0.25 - 0.2 - 1, "c": -0.5 - 2 - 1} {
		if got := lm.Sentence(strings.Fields(sentence)) / math.Ln10; !near(got, want) {
			t.Errorf("%s: got %g, want %g", sentence, got, want)
		}
	}
	for want, text := range map[string]string{
		"cut short":          strings.TrimSuffix(pruned, "\\end\\\n"),
		"line 15: not a":     strings.Replace(pruned, "-0.4 a b", "x a b", 1),
		"line 19: the n-gra": strings.Replace(pruned, "<s> b a", "b b a", 1),
	} {
		if _, err := ReadARPA(strings.NewReader(text), "f"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSelectionPrefersTheDomain(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 1))
	sentences := func(n int, topic string) (lines []string) {
		for _, words := range zipfian(r, n, 4, 30) {
			lines = append(lines, strings.Join(words, " ")+" "+topic)
		}
		return lines
	}
	in, out := sentences(50, "in the help"), sentences(50, "on the menu")
	s := NewSelector(sentences(200, "in the help"), slices.Concat(sentences(100, "in the help"), sentences(100, "on the menu")))
	if worst, best := slices.Max(must(s.Scores(t.Context(), in))), slices.Min(must(s.Scores(t.Context(), out))); worst >= best {
		t.Errorf("a line of the domain scores %g, and another %g", worst, best)
	}
}
