package experiment

import (
	"cmp"
	"slices"
	"time"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// Demands are a guess at what a stage takes, made without reading a corpus. Any may be left at zero.
type Demands struct {
	stage.Resources
	Bytes   int64   // on the disk
	Seconds float64 // besides those of training and decoding

	// Target tokens, for a model of Weights weights. MostTraining is at the step limit.
	Training, MostTraining, Decoding float64
	Weights                          int

	Reads     catalog.Entry  // the catalogue's corpus, if it reads one
	Downloads []catalog.File // those of its files that it needs
}

// Rough constants of real text.
const (
	bytesPerToken = 4
	batchFill     = 0.85 // of a batch's positions, the fraction that holds target tokens
)

// weightsOf is about the size of a model of a recipe.
func (lab *Lab) weightsOf(r train.Recipe) int {
	r.Model.Vocab = lab.Scale.Vocab
	return r.Model.Size()
}

// bytes is about the size of so many lines of a corpus's side.
func (c Corpus) bytes(lab *Lab, lines int) int64 {
	entry, _ := c.Entry(lab) // Settings reports the error
	return int64(lines) * int64(entry.LineBytes)
}

// demands fills in the cores and the memory that a stage leaves open, by the size of the work around it.
func (lab *Lab) demands(s Stage) (d Demands) {
	if demander, ok := s.(Demander); ok {
		d = demander.Demands(lab)
	}
	d.WholeGPU = d.WholeGPU || d.GPU && d.Weights >= transformer.Large
	if max(d.Weights, lab.weightsOf(lab.Scale.Recipe)) < transformer.Large {
		d.Cores, d.Megabytes = cmp.Or(d.Cores, 1), cmp.Or(d.Megabytes, 2000)
	}
	d.Cores, d.Megabytes = cmp.Or(d.Cores, 4), cmp.Or(d.Megabytes, 8000)
	return d
}

// Rates are the target tokens that a machine gets through in a second, with the scale's model.
// heirloom bench --json prints them.
type Rates struct {
	Train  float64 `json:"train_tokens_per_s"`
	Decode float64 `json:"decode_tokens_per_s"`
}

// A Cost is a guess at what some stages take.
type Cost struct {
	Bytes        int64
	Likely, Most float64 // seconds; Most is at the step limits
}

// Cost adds up the demands of some of a plan's steps.
func (p *Plan) Cost(rates Rates, steps ...stage.Step) (cost Cost) {
	for _, step := range steps {
		d := p.lab.demands(p.Stages[step.Key])
		usual := p.lab.weightsOf(p.lab.Scale.Recipe)
		seconds := func(tokens, rate float64) float64 {
			if tokens == 0 {
				return 0
			}
			return tokens / rate * float64(cmp.Or(d.Weights, usual)) / float64(usual)
		}
		fixed := d.Seconds + seconds(d.Decoding, rates.Decode)
		cost = Cost{cost.Bytes + d.Bytes, cost.Likely + fixed + seconds(d.Training, rates.Train), cost.Most + fixed + seconds(max(d.Training, d.MostTraining), rates.Train)}
	}
	return cost
}

// Measure times this machine for a few seconds, if the plan has yet to train or decode. It times the first model that is
// to be trained. On a CPU a deep one would take minutes and gigabytes, so one layer and its part of the vocabulary stand for all.
func (p *Plan) Measure() (rates Rates, err error) {
	lab, missing := p.lab, p.Steps.Missing()
	if p.Cost(Rates{1, 1}, missing...).Likely == p.Cost(Rates{2, 2}, missing...).Likely {
		return rates, nil
	}
	r := lab.Scale.Resolve(recipe.Facts{}, nil).Recipe
	size := Model{}.size(lab, r)
	for _, step := range slices.Backward(missing) {
		if m, ok := p.Stages[step.Key].(Model); ok {
			own, _ := lab.Recipe(m) // the plan has reported any error
			r, size = own.Recipe, m.size(lab, own.Recipe)
		}
	}
	b, err := lab.backend()
	if err != nil {
		return rates, err
	}
	if !b.IsGPU() && size.Layers > 2 {
		size.Vocab, size.Layers = size.Vocab/size.Layers, 1
	}
	ratio := float64(size.Size()) / float64(lab.weightsOf(lab.Scale.Recipe))
	state, sentence := train.Untrained(size, r), slices.Repeat(transformer.Sentence{2}, 32)

	rows := transformer.Rows{Length: len(sentence), Sentences: slices.Repeat([][]transformer.Sentence{{sentence}}, max(1, r.BatchTokens/len(sentence)))}
	err = backend.Try(func() {
		stepper := train.NewStepper(b, state, r)
		defer stepper.Close()
		rates.Train = ratio * rateOf(func() float64 {
			steps := min(stepper.Most(), 25)
			stepper.Run(slices.Repeat([]train.Update{stepper.Update(1, []train.Batch{{Source: rows, Target: rows}})}, steps))
			return batchFill * float64(steps*r.BatchTokens)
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
	rates.Decode = ratio * rateOf(func() float64 { // untrained weights go on to the limit, which is the source's length
		sentences, length := searcher.GroupSize()/32, 8
		_, err = searcher.Search(lab.ctx, slices.Repeat([]transformer.Sentence{sentence[:length]}, sentences))
		return float64(sentences * length)
	})
	return rates, err
}

// rateOf repeats some work for up to a second, after one turn that compiles it.
func rateOf(work func() (tokens float64)) float64 {
	work()
	start, tokens := time.Now(), 0.0
	for turn := 0; turn < 10 && time.Since(start) < time.Second; turn++ {
		tokens += work()
	}
	return tokens / time.Since(start).Seconds()
}
