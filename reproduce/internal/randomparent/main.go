// Randomparent writes an untrained Finnish to English model with the shape of OPUS-MT's, by which to measure the time and
// the memory that fine-tuning takes where the real one cannot be had:
//
//	go run ./reproduce/internal/randomparent FOLDER
package main

import (
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"

	"github.com/heirloom-mt/heirloom/lib/exchange"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/sentencepiece"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

const pieces = 32_000 // on each side

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: randomparent FOLDER")
	}
	lab, random := experiment.Notebook(), rand.New(rand.NewPCG(1, 0))
	text, err := lab.Text(experiment.Pairs("fi", "en"), experiment.Train)
	lab.Check(err)

	// The text has too few pieces, so the rest are made up, and never match.
	learnt := wordpiece.EmptyMarian().Adapt(wordpiece.Source, text.Sources(), pieces).Adapt(wordpiece.Target, text.Targets(), pieces)
	var models [2]*sentencepiece.Model
	var subwords []string
	for side := range models {
		list := slices.Clone(learnt.SentencePiece(wordpiece.Side(side)).Pieces())
		for len(list) < pieces {
			list = append(list, sentencepiece.Piece{Text: "x" + strconv.FormatUint(random.Uint64(), 36), Score: -15})
		}
		for _, p := range list {
			subwords = append(subwords, p.Text)
		}
		models[side] = sentencepiece.Empty().With(list)
	}
	slices.Sort(subwords)
	vocab, err := wordpiece.Marian(append([]string{wordpiece.MarianPad, wordpiece.MarianEOS, wordpiece.MarianUnknown}, slices.Compact(subwords)...), models[0], models[1])
	lab.Check(err)
	size, err := transformer.Preset("base", vocab.Size())
	lab.Check(err)
	size.Variant = transformer.Variant{Marian: true, Activation: "swish"}
	lab.Check(exchange.Export(os.Args[1], transformer.Trained{Config: size, Vocab: vocab, Weights: size.Init(1)}, exchange.Card{}))
}
