// Package bench times training and search, alone and beside the peers in peers/: PyTorch, Transformers and CTranslate2.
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
	Model  string             `json:"model"`
	GPU    bool               `json:"gpu"`
	Config transformer.Config `json:"config"`
	Recipe train.Recipe       `json:"recipe"`
	// Pairs have a file of their own, so that they add nothing to the memory of a process that only decodes.
	Pairs []train.Pair `json:"-"`
	// Steps are timed, after Warmup where nothing needs compiling.
	Warmup      int     `json:"warmup"`
	Steps       int     `json:"steps"`
	StepTokens  int     `json:"step_tokens"`  // real target tokens in a peer's batch: what ours would hold with no padding
	SourceRatio float64 `json:"source_ratio"` // source tokens for each target token

	Dev     []transformer.Sentence `json:"dev"`
	Sources []transformer.Sentence `json:"sources"`
}

// newLab returns a lab at the scale whose text a benchmark model is given.
func newLab(ctx context.Context, model string, display report.Display) (*experiment.Lab, error) {
	name, known := map[string]string{"smoke": "smoke", "laptop": "laptop", "base": "laptop", "big": "laptop"}[model]
	if !known {
		return nil, fmt.Errorf("no benchmark model is called %q: choose smoke, laptop, base or big", model)
	}
	scale, err := recipe.LoadScale(name)
	if err != nil {
		return nil, err
	}
	return experiment.NewLab(ctx, scale, 1, display), nil
}

// newWorkload trains on the quick start's parent corpus, and translates some of it.
// The base and big models have the papers' recipe and vocabulary size, of which the text uses only a part.
func newWorkload(lab *experiment.Lab, model string, gpu bool) (*Workload, error) {
	fien := experiment.Pairs("fi", "en")
	vocab, err := lab.Wordpieces(experiment.BalancedVocab(fien, experiment.Pairs("et", "en").Sample(0.25)))
	if err != nil {
		return nil, err
	}
	text, err := lab.Text(fien, experiment.Train)
	dev, devErr := lab.Text(fien, experiment.Dev)
	paper, scaleErr := recipe.LoadScale("paper")
	if err = cmp.Or(err, devErr, scaleErr); err != nil {
		return nil, err
	}

	parent := recipe.Facts{Role: recipe.Parent, Pairs: len(text)}
	w := &Workload{Model: model, GPU: gpu, Recipe: lab.Scale.Resolve(parent, nil).Recipe, Warmup: 10, Steps: 100}
	w.Config, w.Config.Vocab = w.Recipe.Model, vocab.Size()
	sentences := 512
	if published, err := transformer.Preset(model, paper.Vocab); err == nil {
		w.Config, w.Recipe = published, paper.Resolve(parent, nil).Recipe
		w.Warmup, w.Steps, sentences = 1, 5, 32
	} else if model == "smoke" {
		w.Warmup, w.Steps, sentences = 2, 10, 16
	}
	w.Pairs = train.Encode(text, vocab, w.Recipe.MaxLength)
	devSources := sourcesOf(train.Encode(dev.Sample(len(dev), 1), vocab, w.Recipe.MaxLength), 0, len(dev))
	w.Sources = devSources[:min(sentences, len(devSources))]
	w.Dev = w.Sources
	if gpu && model != "smoke" { // a GPU is filled only by a large file, and the papers' is news, whose sentences are seldom short
		w.Steps, w.Sources = min(500, w.Recipe.ValidateEvery), sourcesOf(w.Pairs, 16, 4096)
		if w.Dev = devSources; w.Config.Vocab == paper.Vocab {
			w.Dev = sourcesOf(w.Pairs, 16, 2000) // the size of newsdev2018
		}
	}
	total := train.InMemory(w.Pairs).Total
	w.SourceRatio = float64(total.Source) / float64(total.Target)
	w.StepTokens = int(float64(w.Recipe.BatchTokens) / max(1, w.SourceRatio))
	return w, nil
}

// sourcesOf returns the first n sources that have at least so many tokens.
func sourcesOf(pairs []train.Pair, shortest, n int) (sources []transformer.Sentence) {
	for _, p := range pairs {
		if len(p.Source) >= shortest && len(sources) < n {
			sources = append(sources, p.Source)
		}
	}
	return sources
}

// toSourceLength is a search that stops at the source's length, which is about where a trained model would.
func toSourceLength(beam int) search.Options {
	o := search.Paper()
	o.Beam, o.Extra = beam, 0
	return o
}

// flops counts the operations in products with weights that one target token needs, in training and in a search.
// Padding and attention's own products do not count.
func (w *Workload) flops(beam int) (training, searching float64) {
	d, ff, layers := float64(w.Config.Width), float64(w.Config.FeedForward), float64(w.Config.Layers)
	perSource := 2 * layers * (6*d*d + 2*d*ff) // the encoder, and the decoder's keys and values of it
	perTarget := perSource + 2*d*float64(w.Config.Vocab)
	return 3 * (perSource*w.SourceRatio + perTarget), perSource + float64(beam)*perTarget
}

const workloadFile, pairsFile = "workload.json", "pairs.json"

func (w *Workload) save(dir string) error {
	return cmp.Or(writeJSON(dir, workloadFile, w), writeJSON(dir, pairsFile, w.Pairs))
}

func writeJSON(dir, file string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, file), text, 0o644)
}

func readJSON(dir, file string, value any) error {
	text, err := os.ReadFile(filepath.Join(dir, file))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}
