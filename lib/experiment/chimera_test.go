package experiment

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/score"
)

func save(t *testing.T, lines []string) string {
	path := filepath.Join(t.TempDir(), "text")
	must(0, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	return path
}

func TestNoReferenceReachesATable(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	encs := Pairs("en", "cs")
	pairs := func(part Part, mark string) string {
		text := must(lab.Text(encs, part))
		for i := range text {
			text[i].Target += mark
		}
		return save(t, text.Sources()) + "," + save(t, text.Targets())
	}
	train, mono := pairs(Train, ""), save(t, must(encs.Mono().Lines(lab).Collect()))
	member := Outputs("copy", save(t, must(lab.Text(encs, Dev)).Sources()), save(t, must(lab.Text(encs, Test)).Sources()))
	var systems []Chimera
	for _, mark := range []string{"", " tajné"} { // two sets of references
		own := Own(Files{Name: "mine", Train: train, Dev: pairs(Dev, mark), Test: pairs(Test, mark)})
		text := own.Mono(mono)
		systems = append(systems, PhraseBased(own.RankedBy(text).Best(), text).With(member))
	}
	for _, file := range []string{tableFile(0), tableFile(1), lmFile} {
		first, second := must(lab.Path(systems[0], file)), must(lab.Path(systems[1], file))
		if text := must(os.ReadFile(second)); first == second || len(text) < 1000 || !bytes.Equal(must(os.ReadFile(first)), text) {
			t.Errorf("%s is empty, or depends on the references", file)
		}
	}
	references := must(lab.Text(systems[1].Corpus, Dev)).Targets()
	if got, want := must(score.BLEU(false).Corpus(must(lab.Lines(systems[1].On(Dev))), references)), slices.Max(must(systems[1].Tuned(lab)).Iterations); got != want {
		t.Errorf("the stored system scores %g, and MERT's %g", got, want)
	}
}

func TestAMembersFilesAreChecked(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	encs := Pairs("en", "cs").Sample(0.1)
	dev, test := must(lab.Text(encs, Dev)), save(t, must(lab.Text(encs, Test)).Sources())
	with := func(devFile string) Chimera {
		return PhraseBased(encs, encs.Mono()).With(Outputs("other", devFile, test))
	}
	for want, file := range map[string]string{"has 59 lines, and the dev set 60": save(t, dev.Sources()[1:]), "reference": save(t, dev.Targets()), "no such file": "absent"} {
		if err := lab.Resolve(with(file)); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), file) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	windows := save(t, []string{"\ufeff" + strings.Join(dev.Sources(), " \r\n") + "\r\n\r"})
	if got, want := must(lab.Lines(with(windows).On(Test))), must(lab.Lines(with(save(t, dev.Sources())).On(Test))); !slices.Equal(got, want) {
		t.Error("a file from Windows gives another translation")
	}
}

func TestChimeraAsksForMemoryByItsTextAndForNoGPU(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	lab.Scale = must(recipe.LoadScale("paper"))
	encs := Pairs("en", "cs")
	whole := PhraseBased(encs.RankedBy(encs.Mono()).Best(), encs.Mono())
	large, small, decoding := lab.demands(whole), lab.demands(PhraseBased(encs.Sample(1e-4), encs.Mono())), lab.demands(whole.On(Test))
	if large.Megabytes <= small.Megabytes || decoding.Megabytes != large.Megabytes || large.GPU || decoding.GPU {
		t.Errorf("all the pairs ask for %+v, a few for %+v, and decoding for %+v", large.Resources, small.Resources, decoding.Resources)
	}
}

func TestSelectionKeepsTheBestInEitherDirection(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	lab.Scale.Chimera.Pairs = 100
	pool := Pairs("en", "cs")
	ranking := pool.RankedBy(pool.Mono())
	all, scores, best := must(lab.Text(pool, Train)), must(ranking.Ranks(lab)), must(lab.Text(ranking.Best(), Train))
	fitted := must(lab.Text(PhraseBased(ranking.Best(), pool.Mono()).Authentic(), Train))
	for size, kept := range map[int]corpus.Corpus{1500: best, 100: fitted} {
		cut := slices.Sorted(slices.Values(scores))[size-1]
		if len(kept) != size || slices.ContainsFunc(kept, func(p corpus.Pair) bool { return scores[slices.Index(all, p)] > cut }) {
			t.Errorf("%d pairs are kept of %d, or not the best", len(kept), size)
		}
	}
	if !slices.Equal(must(lab.Text(ranking.Best().Reverse(), Train)), best.Reverse()) {
		t.Error("the opposite direction has other pairs")
	}
	if _, err := lab.Key(PhraseBased(pool, pool.Mono())); err == nil || !strings.Contains(err.Error(), "up to 100 pairs") {
		t.Errorf("too large a corpus: %v", err)
	}
}

func TestStoredTextIsReadAsItWasWritten(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	encs := Pairs("en", "cs").Sample(0.02)
	for _, start := range []string{"\x00", " \ufeff", "PK\x03\x04"} { // harmless in a file's middle, but the store reorders lines
		marked := func(lines []string, clean int) string {
			for i := clean; i < len(lines); i++ {
				lines[i] = start + strings.ReplaceAll(lines[i], " ", " "+start)
			}
			return save(t, lines)
		}
		text := must(lab.Text(Pairs("en", "cs"), Train))
		own := Own(Files{Name: "mine", Train: marked(text.Sources(), 2) + "," + save(t, text.Targets())})
		if test, err := lab.Text(own, Test); err != nil || !strings.HasPrefix(test[0].Source, strings.TrimSpace(start)) {
			t.Errorf("a corpus with %q: %v", start, err)
		}
		member := Outputs("other", marked(must(lab.Text(encs, Dev)).Sources(), 2), marked(must(lab.Text(encs, Test)).Sources(), 2))
		if _, err := lab.Lines(PhraseBased(encs, encs.Mono()).With(member).On(Test)); err != nil {
			t.Errorf("a member with %q: %v", start, err)
		}
	}
}
