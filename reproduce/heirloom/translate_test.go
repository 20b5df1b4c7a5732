package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

func TestTranslateSplitsSentencesUnlessToldNotTo(t *testing.T) {
	pairs := corpus.StreamOf([]corpus.Pair{{Source: "पानी लाओ। वह आया।", Target: "Bring water. He came."}})
	vocab := must(wordpiece.Learn(80, 1, wordpiece.KeepMarks, wordpiece.Sample{Pairs: pairs}))
	c := transformer.Config{Vocab: vocab.Size(), Layers: 1, Width: 16, FeedForward: 32, Heads: 2}
	model := filepath.Join(t.TempDir(), train.ModelFile)
	if err := train.SaveModel(model, transformer.Trained{Config: c, Vocab: vocab, Weights: c.Init(1)}); err != nil {
		t.Fatal(err)
	}
	input := lines([]string{"पानी लाओ।", "वह आया।", "पानी लाओ। वह आया।", "\u200eवह आ\u00adया।", "\u200b", "https://example.org/a?B=1"})
	for flag, split := range map[string]bool{"--no-split=false": true, "--no-split": false} {
		got := strings.Split(succeed(t, input, "translate", "--model", model, "--beam", "1", flag), "\n")
		if len(got) != 7 || got[1] == "" || (got[2] == got[0]+" "+got[1]) != split || got[3] != got[1] || got[4] != "" || got[5] != "https://example.org/a?B=1" {
			t.Errorf("%s: got %q", flag, got)
		}
	}
}
