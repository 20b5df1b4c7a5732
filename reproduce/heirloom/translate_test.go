package main

import (
	"archive/zip"
	"io/fs"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

func untrained() transformer.Trained {
	pairs := corpus.StreamOf([]corpus.Pair{{Source: "पानी लाओ। वह आया।", Target: "Bring water. He came."}})
	vocab := must(wordpiece.Learn(80, 1, wordpiece.KeepMarks, wordpiece.Sample{Pairs: pairs}))
	c := transformer.Config{Vocab: vocab.Size(), Layers: 1, Width: 16, FeedForward: 32, Heads: 2}
	return transformer.Trained{Config: c, Vocab: vocab, Weights: c.Init(1)}
}

func saved(t *testing.T, m transformer.Trained) string {
	path := filepath.Join(t.TempDir(), train.ModelFile)
	must(0, train.SaveModel(path, m))
	return path
}

func TestTranslateSplitsSentencesUnlessToldNotTo(t *testing.T) {
	model := saved(t, untrained())
	input := lines([]string{"पानी लाओ।", "वह आया।", "पानी लाओ। वह आया।", "\u200eवह आ\u00adया।", "\u200b", "https://example.org/a?B=1"})
	for flag, split := range map[string]bool{"--no-split=false": true, "--no-split": false} {
		got := strings.Split(succeed(t, input, "translate", "--model", model, "--beam", "1", flag), "\n")
		if len(got) != 7 || got[1] == "" || (got[2] == got[0]+" "+got[1]) != split || got[3] != got[1] || got[4] != "" || got[5] != "https://example.org/a?B=1" {
			t.Errorf("%s: got %q", flag, got)
		}
	}
}

func TestEachScriptsFullStopEndsASentence(t *testing.T) {
	model := saved(t, untrained())
	for _, stop := range []string{".", "।", "።", "។", "؟", "۔"} {
		first, second := "Bring water"+stop, "He came"+stop
		got := strings.Split(succeed(t, lines([]string{first, second, first + " " + second}), "translate", "--model", model, "--beam", "1"), "\n")
		if got[0] == "" || got[2] != got[0]+" "+got[1] {
			t.Errorf("%s: got %q", stop, got)
		}
	}
}

func TestAnUnsoundModelIsRefused(t *testing.T) {
	diverged := untrained()
	diverged.Weights[0][0] = float32(math.NaN())
	models := []string{saved(t, diverged)}
	sound := must(zip.OpenReader(saved(t, untrained())))
	defer sound.Close()
	for _, change := range [][2]string{{`"layers":1`, `"layers":1000000`}, {`"width":16`, `"width":-16`}, {`"width":16`, `"width":4000000000`},
		{"(16, 32)", "(-1, 32)"}, {"(16, 32), }      ", "(16, 3200000000)}"}} {
		members := map[string]string{}
		for _, f := range sound.File {
			members[f.Name] = strings.Replace(string(must(fs.ReadFile(sound, f.Name))), change[0], change[1], 1)
		}
		models = append(models, named(t, train.ModelFile, zipOf(members)))
	}
	for i, model := range models {
		if out, log, status := heirloom(t, "He came.\n", "translate", "--model", model); status != 1 || out != "" || !strings.Contains(log, model) || strings.Count(log, "\n") != 1 {
			t.Errorf("model %d: status %d with %q:\n%s", i, status, out, log)
		}
	}
}
