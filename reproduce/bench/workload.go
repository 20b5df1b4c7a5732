// Package bench times training and search, alone and beside the PyTorch peers in peers/.
// docs/performance.md gives the method and the figures.
package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Workload is what Heirloom and its peers are all given. Each draws its own weights: their values do not
// change the work, since translations are made as long as their sources.
type Workload struct {
	Config transformer.Config `json:"config"`
	Recipe train.Recipe       `json:"recipe"`
	Pairs  []train.Pair       `json:"pairs"`
	// Training is timed for Steps updates after Warmup. The peer's batches get StepTokens real tokens, like ours.
	Warmup     int `json:"warmup"`
	Steps      int `json:"steps"`
	StepTokens int `json:"step_tokens"`

	Search  search.Options         `json:"search"`
	Sources []transformer.Sentence `json:"sources"`
}

// NewWorkload trains on the quick start's parent corpus, and translates its dev set.
// The base and big models have their published dropout, batch and vocabulary size, of which the text uses only a part.
func NewWorkload(ctx context.Context, model string, display report.Display) (*Workload, error) {
	scaleName := "laptop"
	if model == "smoke" {
		scaleName = "smoke"
	}
	scale, err := recipe.LoadScale(scaleName)
	if err != nil {
		return nil, err
	}
	lab := experiment.NewLab(ctx, scale, 1, display)
	w := &Workload{Config: scale.Recipe.Model, Recipe: scale.Resolve(recipe.Facts{Role: recipe.Parent}, nil).Recipe, Search: search.Paper()}
	w.Search.Extra = 0
	var sentences int
	switch model {
	case "smoke":
		w.Warmup, w.Steps, sentences = 2, 5, 16
	case "laptop":
		w.Warmup, w.Steps, sentences = 10, 100, 512
	case "base":
		w.Warmup, w.Steps, sentences, w.Recipe.BatchTokens = 2, 4, 32, 2048
	case "big":
		w.Warmup, w.Steps, sentences, w.Recipe.BatchTokens = 10, 100, 512, 2300
	default:
		return nil, fmt.Errorf("no benchmark model is called %q: choose smoke, laptop, base or big", model)
	}

	fien := experiment.Pairs("fi", "en")
	vocab, err := lab.Wordpieces(experiment.BalancedVocab(fien, experiment.Pairs("et", "en").Sample(0.25)))
	if err != nil {
		return nil, err
	}
	w.Config.Vocab = vocab.Size()
	if published, err := transformer.Preset(model, 32768); err == nil {
		w.Config, w.Recipe.Dropout = published, transformer.Dropout{Residual: 0.1, Attention: 0.1, ReLU: 0.1}
		w.Recipe.Optimizer = train.Optimizer{Name: "adam", Warmup: 32000, Rate: 0.2, Beta2: 0.998}
	}
	text, err := lab.Text(fien, experiment.Train)
	dev, devErr := lab.Text(fien, experiment.Dev)
	if err = cmp.Or(err, devErr); err != nil {
		return nil, err
	}
	w.Pairs = train.Encode(text, vocab, w.Recipe.MaxLength)
	for _, p := range train.Encode(dev.Sample(sentences, 1), vocab, w.Recipe.MaxLength) {
		w.Sources = append(w.Sources, p.Source)
	}
	for _, batch := range w.batches(100) {
		w.StepTokens += batch.Tokens()
	}
	w.StepTokens /= 100
	return w, nil
}

// batches returns the first n training batches.
func (w *Workload) batches(n int) []train.Batch {
	var batches []train.Batch
	for batch, err := range w.Recipe.Batches(train.InMemory(w.Pairs)) {
		if batches = append(batches, batch); len(batches) == n || err != nil { // text in memory has no errors
			break
		}
	}
	return batches
}

// flops counts the operations in products with weights that one target token needs, in training and in search.
// Padding and attention's own products do not count.
func (w *Workload) flops() (training, searching float64) {
	var source, target float64
	for _, p := range w.Pairs {
		source, target = source+float64(len(p.Source)), target+float64(len(p.Target))
	}
	d, ff, layers := float64(w.Config.Width), float64(w.Config.FeedForward), float64(w.Config.Layers)
	perSource := 2 * layers * (6*d*d + 2*d*ff) // the encoder, and the decoder's keys and values of it
	perTarget := perSource + 2*d*float64(w.Config.Vocab)
	return 3 * (perSource*source/target + perTarget), perSource + float64(w.Search.Beam)*perTarget
}

const workloadFile = "workload.json"

func (w *Workload) save(dir string) error {
	text, err := json.Marshal(w)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, workloadFile), text, 0o644)
}

func loadWorkload(dir string) (*Workload, error) {
	text, err := os.ReadFile(filepath.Join(dir, workloadFile))
	if err != nil {
		return nil, err
	}
	w := new(Workload)
	return w, json.Unmarshal(text, w)
}
