package experiment

import (
	"math"
	"slices"
	"time"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// Rates are the target pieces that a machine gets through in a second. heirloom bench --json prints them.
type Rates struct {
	Train  float64 `json:"train_tokens_per_s"`
	Decode float64 `json:"decode_tokens_per_s"`
}

// A Cost is a guess at what some stages take.
type Cost struct {
	Bytes        int64
	Likely, Most float64 // seconds of training and decoding; Most is at the step limits
}

// Plus adds two costs.
func (c Cost) Plus(d Cost) Cost { return Cost{c.Bytes + d.Bytes, c.Likely + d.Likely, c.Most + d.Most} }

// Rough constants of real text.
const (
	bytesPerPiece = 4
	batchFill     = 0.85 // of a batch's places, the share that holds target pieces
)

// Cost guesses what a stage takes. It reads no text.
func (lab *Lab) Cost(s Stage, rates Rates) Cost {
	text := func(c Corpus, lines int) int64 {
		entry, _ := lab.Entry(c) // Plan has reported any error
		return int64(lines) * int64(entry.LineBytes)
	}
	decoding := func(bytes int64) Cost {
		seconds := float64(bytes) / bytesPerPiece / rates.Decode
		return Cost{bytes, seconds, seconds}
	}
	switch s := s.(type) {
	case Corpus:
		return Cost{Bytes: 2 * text(s, s.allPairs(lab))}
	case encoding:
		return Cost{Bytes: 2 * text(s.Corpus, s.Corpus.allPairs(lab)) * 2 / bytesPerPiece} // at most two bytes for most ids
	case Mono:
		return Cost{Bytes: text(s.Of, s.size(lab))}
	case Backtranslation:
		return decoding(text(s.Mono.Of, s.Mono.size(lab)))
	case Ranking:
		return Cost{Bytes: 8 * int64(s.Pool.allPairs(lab))}
	case Chimera: // mostly the language model, whose file is some 14 times its text
		return Cost{Bytes: 14 * text(s.Corpus, s.Authentic().size(lab)+min(s.Mono.size(lab), lab.Scale.Chimera.Lines))}
	case Translation:
		if s.Chimera != nil {
			break
		}
		entry, _ := lab.Entry(s.Corpus)
		return decoding(text(s.Corpus, min(entry.Pairs/10, 3000)))
	case Model:
		r := lab.Recipe(s)
		if s.File != "" {
			return Cost{Bytes: lab.modelBytes(r)}
		}
		step, steps := batchFill*float64(r.BatchTokens*r.Accumulate)/rates.Train, r.MaxSteps
		if r.Patience > 0 { // a rough fit to the runs in figures/
			steps = min(steps, max(int(80*math.Sqrt(float64(s.Corpus.size(lab)))), (r.Patience+1)*r.Snapshots*r.SnapshotEvery))
		}
		return Cost{lab.modelBytes(r), float64(steps) * step, float64(r.MaxSteps) * step}
	}
	return Cost{}
}

// modelBytes bounds a finished model's folder: the weights, the moments, and the kept average twice.
func (lab *Lab) modelBytes(r train.Recipe) int64 {
	copies := 3.1 // Adafactor's moments and the names of the tensors are small
	if r.Optimizer.Name == "adam" {
		copies += 2
	}
	return int64(copies*4*float64(lab.Scale.Model.Size())) + 1e5
}

// Measure times the scale's model on this machine, for a few seconds. On a CPU a deep model would take minutes
// and gigabytes, so one layer and its share of the vocabulary stand for all.
func (lab *Lab) Measure() (rates Rates, err error) {
	b, err := lab.backend()
	if err != nil {
		return rates, err
	}
	size, r := lab.Scale.Model, lab.Scale.RecipeFor(Model{}, 0)
	if !b.IsGPU() && size.Layers > 2 {
		size.Vocab, size.Layers = size.Vocab/size.Layers, 1
	}
	share := float64(size.Size()) / float64(lab.Scale.Model.Size())
	state, sentence := train.Untrained(size, r), slices.Repeat(transformer.Sentence{2}, 32)

	rows := transformer.Rows{Length: len(sentence), Sentences: slices.Repeat([][]transformer.Sentence{{sentence}}, max(1, r.BatchTokens/len(sentence)))}
	err = backend.Try(func() {
		stepper := train.NewStepper(b, state, r)
		defer stepper.Close()
		rates.Train = share * rateOf(func() float64 {
			backend.Download[float32](b, stepper.Step(stepper.Upload(1, []train.Batch{{Source: rows, Target: rows}})))
			return batchFill * float64(r.BatchTokens)
		})
	})
	if err != nil {
		return rates, err
	}
	searcher, err := search.New(b, state.Trained, search.Options{Beam: lab.Scale.Search.Beam, Alpha: 1})
	if err != nil {
		return rates, err
	}
	defer searcher.Close()
	rates.Decode = share * rateOf(func() float64 { // untrained weights go on to the limit, which is the source's length
		const sentences, length = 32, 8
		_, err = searcher.Search(lab.ctx, slices.Repeat([]transformer.Sentence{sentence[:length]}, sentences))
		return sentences * length
	})
	return rates, err
}

// rateOf repeats some work for up to a second, after one turn that compiles it.
func rateOf(work func() (pieces float64)) float64 {
	work()
	start, pieces := time.Now(), 0.0
	for turn := 0; turn < 10 && time.Since(start) < time.Second; turn++ {
		pieces += work()
	}
	return pieces / time.Since(start).Seconds()
}

// chimeraMegabytes is over twice what chimera's BenchmarkCapacity takes, since real text and MERT's lists need more.
const chimeraMegabytes = 16000

// Resources returns the cores and the host's memory that a step should be given on a cluster.
func (lab *Lab) Resources(step Step) (cores, megabytes int) {
	weights := lab.Scale.Model.Size()
	if weights < 10_000_000 {
		return 1, 2000
	}
	switch stage := step.Stage.(type) {
	case Model:
		return 4, 4000 + 100*weights/1e6 // some ten copies of the weights, and as much again for the garbage collector
	case Chimera:
		return 4, chimeraMegabytes
	case Translation:
		if stage.Chimera != nil {
			return 4, chimeraMegabytes
		}
	}
	return 4, 8000
}
