package exchange_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heirloom-mt/heirloom/lib/exchange"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

func TestAnExportedMarianModelStartsFromZeroAndIsTheSameModel(t *testing.T) {
	model, dir := must(open(t, fixture)), filepath.Join(t.TempDir(), "new", "folder")
	must(0, exchange.Export(dir, model, exchange.Card{}))
	again := must(open(t, dir))
	start := slices.IndexFunc(model.Config.Params(), func(p transformer.Param) bool { return p.Name == "start" })
	if zero := make([]float32, model.Config.Width); slices.Equal(model.Weights[start], zero) || !slices.Equal(again.Weights[start], zero) {
		t.Errorf("the start was %v, and is %v", model.Weights[start], again.Weights[start])
	}
	pair, size := toy(t, "fi").Dev[0], model.Config.Vocab
	if d := distance(fromEOS(logits(model, pair), size), fromEOS(logits(again, pair), size)); d > 1e-4 || again.Vocab.Hash() != model.Vocab.Hash() {
		t.Errorf("the vocabulary has changed, or the logits by %g", d)
	}
}

func papers() transformer.Trained {
	vocab := wordpiece.Build([]string{"kala ui meres"}, 100)
	c := transformer.Config{Vocab: vocab.Size(), Layers: 1, Width: 8, FeedForward: 16, Heads: 2}
	return transformer.Trained{Config: c, Vocab: vocab, Weights: c.Init(1)}
}

func TestExportReplacesNothing(t *testing.T) {
	dir := t.TempDir()
	write(dir, "notes.txt", []byte("mine"))
	wantError(t, exchange.Export(dir, papers(), exchange.Card{}), "is in use")
	wantError(t, exchange.Export(filepath.Join(dir, "notes.txt"), papers(), exchange.Card{}), "is in use")
	wantError(t, exchange.Export(filepath.Join(dir, "new"), papers(), exchange.Card{Data: [][]string{{"one cell"}}}), "card.json is damaged")
	own := papers()
	own.Positions = transformer.MarianPositionSignal
	wantError(t, exchange.Export(filepath.Join(dir, "new"), own, exchange.Card{}), "function of its own")
	if len(must(os.ReadDir(dir))) != 1 || string(read(dir, "notes.txt")) != "mine" {
		t.Error("the folder has changed")
	}
}

func TestTextInACardStaysText(t *testing.T) {
	dir, markup := t.TempDir(), "x\n---\n<img src=x> [a](b) | `c`"
	must(0, exchange.Export(dir, papers(), exchange.Card{Languages: []string{"et", markup}, Parent: markup, Licence: markup,
		Data: [][]string{{markup, markup, "1", "2"}}, Settings: [][]string{{markup, markup}}}))
	card := string(read(dir, "README.md"))
	if head, _, _ := strings.Cut(card, "\n---\n"); strings.Contains(head, "img") || strings.Count(card, "\n---\n") != 1 ||
		strings.Count(card, `\<img src=x\> \[a\](b) \|`) != 6 || strings.Count(card, "img") != 6 {
		t.Errorf("got\n%s", card)
	}
	for _, name := range []string{"config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json"} {
		if !json.Valid(read(dir, name)) {
			t.Errorf("%s is not JSON", name)
		}
	}
}
