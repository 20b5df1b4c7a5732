package wordpiece

import (
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// varied returns n lines like those of a real text. A small text repeated would
// have far too few distinct words, so one word in every few takes the ending of
// another.
func varied(lines []string, n, every int, random *rand.Rand) []string {
	words := corpus.Words(strings.Join(lines, " "))
	out := make([]string, n)
	for i := range out {
		sentence := corpus.Words(lines[i%len(lines)])
		for j, word := range sentence {
			if random.IntN(every) == 0 {
				other := []rune(words[random.IntN(len(words))])
				sentence[j] = word + string(other[max(0, len(other)-3):])
			}
		}
		out[i] = strings.Join(sentence, " ")
	}
	return out
}

// BenchmarkBalanced32k builds a vocabulary at the papers' scale: 800k pairs each
// of a parent and a child. peak-MB is all the memory that the process has taken
// from the system, the text included, so run it alone.
func BenchmarkBalanced32k(b *testing.B) {
	const pairs = 800_000
	random := rand.New(rand.NewPCG(1, 0))
	var corpora []corpus.Corpus
	distinct := 0
	for _, names := range [][2]string{
		{"newstest2018.en-cs.cs", "newstest2018.en-cs.en"},
		{"newsdev2018.en-et.et", "newsdev2018.en-et.en"},
	} {
		sources := varied(sharedLines(b, "corpora/wmt/"+names[0]), pairs, 15, random)
		targets := varied(sharedLines(b, "corpora/wmt/"+names[1]), pairs, 100, random)
		c := make(corpus.Corpus, pairs)
		for i := range c {
			c[i] = corpus.Pair{Source: sources[i], Target: targets[i]}
		}
		corpora = append(corpora, c)
		distinct += len(countPretokens(append(sources, targets...)))
	}
	var v *Vocab
	for b.Loop() {
		v = Balanced(32000, 1, corpora...)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
	b.ReportMetric(float64(distinct), "words") // distinct in each corpus, summed
	b.ReportMetric(float64(v.Size()), "subwords")
}
