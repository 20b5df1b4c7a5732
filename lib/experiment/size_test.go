package experiment

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// writeCzEng writes pairs of invented words in CzEng 2.0's layout, about as long as its own: 15 words a side.
func writeCzEng(path string, pairs int) error {
	r, syllables := rand.New(rand.NewPCG(uint64(pairs), 1)), strings.Fields("a o po ne na pří ko ro te li stá vě ní ho ce mu the in er on st ly ed ma žu di ka")
	zipf, words := rand.NewZipf(r, 1.1, 3, 500_000), make([]string, 1<<20)
	for i := range words {
		for n := zipf.Uint64() + 1; n > 0; n /= uint64(len(syllables)) {
			words[i] += syllables[n%uint64(len(syllables))]
		}
	}
	return stage.WriteFile(path, func(file io.Writer) error {
		zipped := must(gzip.NewWriterLevel(file, gzip.BestSpeed))
		w := bufio.NewWriter(zipped)
		for range pairs {
			n := 2 + r.IntN(27)
			must(fmt.Fprintf(w, "id\t1\t1\t1\t%s.\t%s.\n", strings.Join(words[r.IntN(len(words)-n):][:n], " "), strings.Join(words[r.IntN(len(words)-n):][:n], " ")))
		}
		return cmp.Or(w.Flush(), zipped.Close())
	})
}

func czEngPart(lab *Lab, name string, pairs int) []data.Part {
	must(0, writeCzEng(filepath.Join(lab.Catalog.Data, name), pairs))
	return []data.Part{{File: name, Columns: 6}}
}

func folderSize(lab *Lab, s Stage) (size int64) {
	for _, file := range must(os.ReadDir(must(lab.Path(s, "")))) {
		size += must(file.Info()).Size()
	}
	return size
}

// BenchmarkSize takes a corpus from its archive to an epoch of batches, at paper scale.
// peak-MB is all the memory that the process has taken from the system, so run one size at a time.
func BenchmarkSize(b *testing.B) {
	for _, millions := range []int{1, 10} {
		b.Run(fmt.Sprint(millions, "M"), func(b *testing.B) {
			b.Setenv("HEIRLOOM_HOME", b.TempDir())
			lab := NewLab(b.Context(), must(recipe.LoadScale("paper")), 1, report.Display{})
			lab.Catalog.Data = b.TempDir()
			held := czEngPart(lab, "held.gz", 3000)
			lab.Catalog.Published = &data.Published{Texts: map[string]map[string]data.Text{"wmt18": {
				"cs": {Train: czEngPart(lab, "parent.gz", millions*1e6), Dev: held, Test: held}, "et": {Train: czEngPart(lab, "child.gz", 200_000), Dev: held, Test: held}}}}
			csen, eten := Pairs("cs", "en"), Pairs("et", "en")
			model := Parent(csen.Avoiding(eten), BalancedVocab(csen.Avoiding(eten), eten))
			must(0, lab.Resolve(eten))
			for i, stage := range []Stage{model.Corpus, model.Vocab, model.ids(lab)} {
				start := time.Now()
				must(0, lab.Resolve(stage))
				b.ReportMetric(time.Since(start).Seconds(), []string{"unpack-s", "vocab-s", "encode-s"}[i])
			}

			text, start, tokens := must(model.ids(lab).dataset(lab)), time.Now(), 0
			for batch, err := range (train.Recipe{BatchTokens: 4500, MaxLength: 100, Seed: 1}).Batches(text) {
				if tokens += must(batch, err).Tokens(); tokens >= text.Total.Target {
					break
				}
			}
			b.ReportMetric(time.Since(start).Seconds(), "epoch-s")
			b.ReportMetric(float64(tokens)/time.Since(start).Seconds()/1e6, "Mtokens/s")
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
			for name, stage := range map[string]Stage{"text-MB": model.Corpus, "ids-MB": model.ids(lab)} {
				b.ReportMetric(float64(folderSize(lab, stage))/1e6, name)
			}
		})
	}
}
