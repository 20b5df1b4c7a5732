package experiment

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A Corpus is the scale's text for one direction of translation, with its dev and test sets.
type Corpus struct {
	Source, Target string  // language codes, one of them "en"
	Share          float64 // of the training pairs
}

// A Part is the training, dev or test set of a corpus.
type Part string

// Training learns from Train, and Dev decides when it stops. Test chooses nothing.
const (
	Train Part = "train"
	Dev   Part = "dev"
	Test  Part = "test"
)

// Pairs describes the corpus for translating from source to target, such as "fi" to "en".
func Pairs(source, target string) Corpus { return Corpus{source, target, 1} }

// Sample keeps a share of the training pairs. For one seed, a smaller sample lies within a larger.
func (c Corpus) Sample(share float64) Corpus {
	c.Share *= share
	return c
}

// Direction is the papers' label, such as FIEN.
func (c Corpus) Direction() string { return strings.ToUpper(c.Source + c.Target) }

func (c Corpus) String() string {
	if c.Share != 1 {
		return fmt.Sprintf("%s corpus (%.3g%%)", c.Direction(), 100*c.Share)
	}
	return c.Direction() + " corpus"
}

// Needs returns nothing: text is where experiments start.
func (c Corpus) Needs() []Stage { return nil }

// language is the side that is not English.
func (c Corpus) language() string {
	if c.Source == "en" {
		return c.Target
	}
	return c.Source
}

func (c Corpus) identify(lab *Lab) (identity, error) {
	if (c.Source == "en") == (c.Target == "en") {
		return identity{}, fmt.Errorf("exactly one of its languages must be %q", "en")
	}
	if !(c.Share > 0 && c.Share <= 1) {
		return identity{}, fmt.Errorf("a sample is a share of the pairs, above 0 and up to 1, not %g", c.Share)
	}
	text, err := catalog.Identity(lab.Scale.Corpora, c.language())
	settings := map[string]any{"text": text, "source": c.Source, "target": c.Target}
	if c.Share < 1 {
		settings["share"], settings["seed"] = c.Share, lab.Seed
	}
	return identity{Kind: "corpus", Version: 1, Settings: settings}, err
}

func (c Corpus) compute(lab *Lab, dir string, r *Record) error {
	splits, err := lab.Catalog.Load(lab.ctx, lab.Scale.Corpora, c.language())
	if err != nil {
		return err
	}
	if c.Share < 1 {
		splits.Train = splits.Train.Sample(max(1, int(math.Round(c.Share*float64(len(splits.Train))))), lab.Seed)
	}
	r.Hashes, r.Counts = map[string]string{}, map[string]int{}
	for part, pairs := range map[Part]corpus.Corpus{Train: splits.Train, Dev: splits.Dev, Test: splits.Test} {
		if c.Source == "en" {
			pairs = pairs.Reverse()
		}
		r.Hashes[string(part)], r.Counts[string(part)] = pairs.Hash(), len(pairs)
		stem := filepath.Join(dir, string(part)+".")
		if err := cmp.Or(writeLines(stem+c.Source, pairs.Sources()), writeLines(stem+c.Target, pairs.Targets())); err != nil {
			return err
		}
	}
	return nil
}

// Text returns one part of a corpus.
func (lab *Lab) Text(c Corpus, part Part) (corpus.Corpus, error) {
	stem, err := lab.Path(c, string(part)+".")
	if err != nil {
		return nil, err
	}
	return corpus.ReadParallel(stem+c.Source, stem+c.Target)
}
