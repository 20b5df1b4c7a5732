package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
)

func TestOneParentServesALaterLanguage(t *testing.T) {
	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	t.Setenv("HEIRLOOM_SCALE", "smoke")
	first, iu := t.TempDir(), toy(t, "iu") // whose letters the parent has never seen
	succeed(t, "", "transfer", "--parent", pairFiles(t, toy(t, "cs").Train), "--child", pairFiles(t, toy(t, "et").Train), "--out", first, "--steps", "200")

	t.Setenv("HEIRLOOM_HOME", t.TempDir())
	later := []string{"transfer", "--child", pairFiles(t, iu.Train[:120]), "--dev", pairFiles(t, iu.Dev), "--test", pairFiles(t, iu.Test), "--parent-model"}
	out := t.TempDir()
	succeed(t, "", append(later, filepath.Join(first, "parent"), "--out", out)...)
	if bleu := scores(out, "transfer", 3); bleu["Transfer"] < bleu["Only Parent"]+10 {
		t.Errorf("got %v", bleu)
	}
	if table := read(out, "transfer.md"); !strings.Contains(table, "if it has seen these sentences") || strings.Contains(read(first, "transfer.md"), "if it has seen") {
		t.Errorf("only the table of a saved parent's child should have the caveat:\n%s", table)
	}
	// By the scale's search, as translate lets a hypothesis that repeats itself run on for longer.
	searcher := must(search.New(must(backend.Open()), must(train.LoadModel(filepath.Join(out, "model", train.ModelFile))), must(recipe.LoadScale("smoke")).Search))
	defer searcher.Close()
	if got := search.Best(must(searcher.TranslateText(t.Context(), iu.Test.Sources(), true))); lines(got) != read(out, "translations", "transfer.txt") {
		t.Error("the delivered model translates otherwise")
	}

	t.Run("an average will do, and so will backtranslation", func(t *testing.T) {
		_, log, status := heirloom(t, "", append(later, filepath.Join(first, "model"), "--out", t.TempDir(), "--steps", "10", "--mono", file(t, lines(iu.MonoEnglish[:20])))...)
		if status != 0 || !strings.Contains(log, "starts the learning rate again") {
			t.Errorf("status %d:\n%s", status, log)
		}
	})
	for want, args := range map[string][]string{"holds no model": {t.TempDir()}, "not a Heirloom model": {file(t, "text")}, "leave out": {first, "--size", "big"}} {
		if _, log, status := heirloom(t, "", append(append(later, args...), "--out", t.TempDir())...); status != 1 || !strings.Contains(log, want) {
			t.Errorf("status %d, and no %q in %s", status, want, log)
		}
	}
}
