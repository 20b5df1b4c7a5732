package experiment

import (
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
)

func hasShortTarget(p corpus.Pair) bool { return len(p.Target) <= 28 }

func doubleTarget(p corpus.Pair) corpus.Pair { p.Target += " " + p.Target; return p }

func where(pairs corpus.Corpus, keep func(corpus.Pair) bool) corpus.Corpus {
	return must(corpus.StreamOf(pairs).Keep(keep).Collect())
}

func doubled(pairs corpus.Corpus) corpus.Corpus {
	return must(corpus.Map(corpus.StreamOf(pairs), doubleTarget).Collect())
}

func TestOperationsApplyInOrder(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	all, dev := must(lab.Text(fien, Train)), must(lab.Text(fien, Dev))
	short, hashes := where(all, hasShortTarget), map[string]bool{}
	for i, c := range []struct {
		corpus     Corpus
		train, dev corpus.Corpus
	}{
		{fien.Filter(hasShortTarget), short, dev},
		{fien.Filter(hasShortTarget).Map(doubleTarget), doubled(short), dev},
		{fien.Map(doubleTarget).Reverse().Filter(hasShortTarget), where(doubled(all).Reverse(), hasShortTarget), dev.Reverse()},
		{fien.Filter(hasShortTarget).Reverse(), short.Reverse(), dev.Reverse()},
		{fien.Reverse().Filter(hasShortTarget), where(all.Reverse(), hasShortTarget), dev.Reverse()},
		{fien.Filter(hasShortTarget).Reverse().Map(doubleTarget).Reverse(), doubled(short.Reverse()).Reverse(), dev},
		{fien.Sample(0.5).Filter(hasShortTarget), where(all.Sample(len(all)/2, 1), hasShortTarget), dev},
		{fien.Filter(hasShortTarget).Sample(0.5), short.Sample((len(short)+1)/2, 1), dev},
		{fien.Sample(0.5).Reverse(), all.Sample(len(all)/2, 1).Reverse(), dev.Reverse()},
		{fien.MapAll(doubleTarget), doubled(all), doubled(dev)},
	} {
		got := must(lab.Text(c.corpus, Train))
		if hashes[got.Hash()] || !slices.Equal(got, c.train) || !slices.Equal(must(lab.Text(c.corpus, Dev)), c.dev) {
			t.Errorf("case %d, %s: got %d pairs and want %d, or other ones, or another case's, or another dev set", i, c.corpus, len(got), len(c.train))
		}
		hashes[got.Hash()] = true
	}
	if filtered := fien.Filter(hasShortTarget); must(lab.Key(filtered.Reverse().Reverse())) != must(lab.Key(filtered)) {
		t.Error("reversing twice gives another corpus")
	}
}

func TestEveryAvoidedCorpusStaysAvoided(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	all := must(lab.Text(fien, Train))
	files := func(c corpus.Corpus) string { return save(t, c.Sources()) + "," + save(t, c.Targets()) }
	own := func(name string, held corpus.Corpus) Corpus { // whose dev and test sets are among FIEN's training pairs
		return Own(Files{Name: name, Train: files(must(lab.Text(eten, Train))), Dev: files(held[:10]), Test: files(held[10:])})
	}
	first, second := own("first", all[:20]), own("second", all[20:40])
	for name, c := range map[string]Corpus{
		"twice":          fien.Avoiding(first).Avoiding(second),
		"round a filter": fien.Avoiding(first).Filter(func(corpus.Pair) bool { return true }).Reverse().Avoiding(second).Reverse(),
		"in a method":    NewMethod(fien.Avoiding(first), second, 0).Parent.Corpus,
	} {
		left := must(lab.Text(c, Train))
		if len(left) < len(all)*9/10 || slices.ContainsFunc(left, corpus.SetOf(all[:40]).Shares) || must(lab.Record(c)).Counts["removed"] != len(all)-len(left) {
			t.Errorf("%s: %d of %d pairs are left, with the counts %v, or one is held out", name, len(left), len(all), must(lab.Record(c)).Counts)
		}
	}
}

func TestAMappingLeavesOneSentenceOnEachSide(t *testing.T) {
	lab, _ := newLab(t.Context(), t, t.TempDir())
	all := must(lab.Text(eten, Train))
	broken := eten.Map(func(p corpus.Pair) corpus.Pair { p.Source = strings.ReplaceAll(p.Source, " ", "\n"); return p })
	emptyLong := func(p corpus.Pair) corpus.Pair {
		if !hasShortTarget(p) {
			p.Source = " "
		}
		return p
	}
	if !slices.Equal(must(lab.Text(broken, Train)), all) || !slices.Equal(must(lab.Text(eten.Map(emptyLong), Train)), where(all, hasShortTarget)) {
		t.Error("a line break or an empty side is kept")
	}
	wantError(t, lab.Resolve(eten.MapAll(emptyLong)), "must keep every pair")
}
