package experiment

import (
	"cmp"
	"math"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// replay mixes a sample of a parent's pairs into its child's, against catastrophic forgetting. See train.Recipe.
type replay struct {
	parent Corpus
	ratio  float64
}

func (replay) String() string       { return "with replay" }
func (p replay) Needs(*Lab) []Stage { return []Stage{p.parent} }

func (p replay) Settings(lab *Lab) (any, error) {
	return map[string]any{"ratio": p.ratio, "seed": lab.Seed}, nil
}

func (p replay) resize(_ *Lab, _ Corpus, n int) int { return n + int(math.Round(p.ratio*float64(n))) }

func (p replay) Apply(lab *Lab, before Corpus, _ *stage.Record) (Splits, error) {
	splits, err := before.Splits(lab)
	own, ownErr := lab.Record(before)
	parent, parentErr := lab.Record(p.parent)
	drawn := corpus.Draw(p.resize(lab, before, own.Counts["train"])-own.Counts["train"], parent.Counts["train"], lab.Seed)
	splits.Train = corpus.Concat(splits.Train, lab.Stream(p.parent, Train).Pick(drawn))
	return splits, cmp.Or(err, ownErr, parentErr)
}

// sharesTarget reports whether m is the child of a parent from scratch that writes the same language. For users' files
// that is told from their text: the targets are alike, and more so than the sources.
func (m Model) sharesTarget(lab *Lab) bool {
	if m.Parent == nil || !m.Parent.Trains() || m.Parent.Role == recipe.Mix || m.Parent.Role == recipe.Child {
		return false
	}
	parent, child := m.Parent.Corpus.beforeWriting(), m.Corpus.beforeWriting()
	if parent.Files == nil || child.Files == nil {
		return parent.Target == child.Target
	}
	parents, err := parent.Files.Read(lab, Train)
	children, childErr := child.Files.Read(lab, Train)
	if cmp.Or(err, childErr) != nil || parent.reversed() != child.reversed() { // the corpora's Settings report an error
		return false
	}
	sources, targets := parents[0].Source.Profile.Similarity(children[0].Source.Profile), parents[0].Target.Profile.Similarity(children[0].Target.Profile)
	if child.reversed() {
		sources, targets = targets, sources
	}
	return targets > max(sources, 0.7)
}
