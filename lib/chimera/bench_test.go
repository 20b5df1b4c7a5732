package chimera

import (
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// BenchmarkCapacity builds a system from as much text as the scales give it: 500,000 pairs and a million lines, of 15
// words on average. The words are drawn independently, which gives more different n-grams than a language has.
// peak-MB is all the memory that the process has taken from the system, so run it alone.
func BenchmarkCapacity(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	join := func(sentences [][]string) (lines []string) {
		for _, words := range sentences {
			lines = append(lines, strings.Join(words, " "))
		}
		return lines
	}
	sources := zipfian(r, 500_000, 30, 300_000)
	authentic := corpus.Zip(join(sources), join(translated(r, sources)))
	mono, inputs := join(translated(r, zipfian(r, 1_000_000, 30, 300_000))), join(zipfian(r, 9000, 30, 300_000))
	for b.Loop() {
		s, _ := Build(authentic, mono, inputs)
		b.ReportMetric(float64(len(s.LM.ngrams)), "n-grams")
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
}
