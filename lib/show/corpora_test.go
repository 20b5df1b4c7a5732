package show

import (
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
)

var (
	estonian  = eten.Reverse().Mono()
	english   = eten.Mono().WithWords(4, 4)
	synthetic = parent.Transfer(eten.Reverse()).With(brief).Backtranslate(english)
)

func TestCorpora(t *testing.T) {
	lines := must(english.Lines(lab).Collect())
	note := share(words(lines...), words(lines...)+words(text(eten, experiment.Train).Targets()...))
	equal(t, table(t, Corpora(fien, eten.Sample(0.25), eten.Plus(synthetic, experiment.All))).Rows, [][]string{cells("FIEN", 2000, 60, 60), cells("ETEN", 100, 60, 60),
		cells("ETEN, all: "+note+" of the target words are in synthetic pairs", 400+len(lines), 60, 60)})
}

func TestWMT18Sizes(t *testing.T) {
	equal(t, table(t, WMT18Sizes("", eten, []experiment.Corpus{eten.Reverse(), eten.Sample(0.25)}, estonian)).Rows, [][]string{
		cells("ETEN", "0.8M", 400, ""), cells("ENET", "", 400, "100.0%"), cells("ETEN", "0.8M", 100, "25.0%"), cells("monolingual ET", "2.6M", 600, "")})
}

func TestWMT20Sizes(t *testing.T) {
	longer := iuen.Map(func(p corpus.Pair) corpus.Pair { p.Source += " a"; return p }) // or both sides have as many words
	csen, paper := experiment.Pairs("cs", "en"), data.WMT20Table1()
	cs, iu := words(text(csen, experiment.Train).Targets()...), words(text(iuen, experiment.Train).Targets()...)
	row := func(label, key string, lines int, other any, english int) []string {
		return cells(label, lines, paper[key][0], other, paper[key][1], english, paper[key][2])
	}
	equal(t, table(t, WMT20Sizes("", csen, longer, iuen.Mono())).Rows, [][]string{row("CS-EN", "CSEN", 2000, cs, cs), row("IU-EN", "IUEN", 400, iu+400, iu),
		row("Mono EN", "en", 600, "", words(must(iuen.Mono().Lines(lab).Collect())...))})
}

func TestLengthFilter(t *testing.T) {
	all := text(eten, experiment.Train).Targets()
	kept := slices.DeleteFunc(slices.Clone(all), func(line string) bool { return words(line) < 5 || words(line) > 6 })
	equal(t, table(t, LengthFilter("", 5, 6, eten)).Rows, [][]string{cells("ETEN", 400, len(kept), share(len(kept), 400), words(all...), words(kept...))})
}

func TestMonoSizes(t *testing.T) {
	kept := len(slices.DeleteFunc(must(eten.Mono().Lines(lab).Collect()), func(line string) bool { return words(line) != 4 }))
	equal(t, table(t, MonoSizes(estonian, english)).Rows, [][]string{cells("monolingual ET", 600, "any", 600, "100.0%"), cells("monolingual EN", 600, "4–4", kept, share(kept, 600))})
}

func TestSynthetic(t *testing.T) {
	lines := []string{"my dog walks here", "this big dog helps my cat", "your old king calls that bird", "my cat helps that old king"}
	b := synthetic.Model.Backtranslate(eten.Mono(file(t, "news.txt", lines)))
	equal(t, table(t, Synthetic(b, 2)).Rows, [][]string{{lab.Translate(b.Model, lines[1]), lines[1]}, {lab.Translate(b.Model, lines[2]), lines[2]}})
}

func notMine(p corpus.Pair) bool { return !strings.HasPrefix(p.Target, "my ") }

func TestFiltered(t *testing.T) {
	pairs := must(synthetic.Pairs(lab).Collect())
	mine, loops, either := 0, 0, 0
	for _, p := range pairs {
		if corpus.Repeats(p.Source) {
			loops++
		}
		if !notMine(p) {
			mine++
		}
		if corpus.Repeats(p.Source) || !notMine(p) {
			either++
		}
	}
	authentic := share(len(slices.DeleteFunc(text(eten, experiment.Train), notMine)), 400)
	equal(t, table(t, Filtered("", synthetic.Filter(notMine))).Rows, [][]string{cells("repetition", loops, share(loops, len(pairs)), "0.0%"),
		cells("foreign script", 0, "0.0%", "0.0%"), cells("own filter 1", mine, share(mine, len(pairs)), authentic), cells("any", either, share(either, len(pairs)), authentic)})
}

func TestDropped(t *testing.T) {
	mine := slices.DeleteFunc(must(synthetic.Pairs(lab).Collect()), func(p corpus.Pair) bool { return notMine(p) || len([]rune(p.Source)) > 80 })
	got := slices.DeleteFunc(table(t, Dropped(synthetic.Filter(notMine), 2)).Rows, func(row []string) bool { return row[0] == "repetition" && corpus.Repeats(row[1]) })
	equal(t, got, [][]string{{"own filter 1", mine[0].Source}, {"own filter 1", mine[1].Source}})
}
