package experiment

import (
	"fmt"
	"math"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A Corpus is the scale's text, or a user's, for one direction of translation, with its dev and test sets.
type Corpus struct {
	Source, Target string  // language codes, one of them "en"
	Share          float64 // of the training pairs

	Edition  string     `json:",omitempty"` // where a scale has several texts of one language; see AsInWMT20
	Files    *Files     `json:",omitempty"` // see Own
	Apart    bool       `json:",omitempty"` // see ApartFromMono
	Avoid    *Corpus    `json:",omitempty"` // see Avoiding
	AvoidAll bool       `json:",omitempty"` // see Without
	Match    *Corpus    `json:",omitempty"` // see AsLargeAs
	Mix      *Mix       `json:",omitempty"` // see Plus
	Select   *Selection `json:",omitempty"` // see Ranking.Best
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
func Pairs(source, target string) Corpus { return Corpus{Source: source, Target: target, Share: 1} }

// Reverse describes the same pairs for the opposite direction.
func (c Corpus) Reverse() Corpus {
	c.Source, c.Target = c.Target, c.Source
	return c
}

// Sample keeps a share of the training pairs. For one seed, a smaller sample lies within a larger.
func (c Corpus) Sample(share float64) Corpus {
	c.Share *= share
	return c
}

// ApartFromMono leaves out the training pairs that stand in for monolingual text, if the scale has no other.
func (c Corpus) ApartFromMono() Corpus {
	c.Apart = true
	return c
}

// Avoiding leaves out the training pairs that hold a dev or test sentence of another corpus.
// Languages from one source are split together, and do not need it.
func (c Corpus) Avoiding(other Corpus) Corpus {
	c.Avoid = &other
	return c
}

// Without is Avoiding for all of another corpus's sentences, its training pairs' too.
func (c Corpus) Without(other Corpus) Corpus {
	c.Avoid, c.AvoidAll = &other, true
	return c
}

// AsLargeAs keeps a sample of the training pairs with as many as the catalogue gives another corpus.
func (c Corpus) AsLargeAs(other Corpus) Corpus {
	c.Match = &other
	return c
}

// AsInWMT20 picks the text of Kocmi (2020), where the scale has one for each paper.
func (c Corpus) AsInWMT20() Corpus {
	c.Edition = "wmt20"
	return c
}

// AsInChimera picks a pool of mixed domains with in-domain monolingual text, as the WMT18 paper's Czech is.
func (c Corpus) AsInChimera() Corpus {
	c.Edition = "chimera"
	return c
}

// Direction is the papers' label, such as FIEN.
func (c Corpus) Direction() string {
	switch {
	case c.Files == nil:
		return strings.ToUpper(c.Source + c.Target)
	case c.reversed():
		return "reverse " + c.Files.Name
	}
	return c.Files.Name
}

// reversed reports whether c runs against its loaded text, which goes into English or the way that a user gave it.
func (c Corpus) reversed() bool {
	return c.Source == "en" || c.Files != nil && c.Source != Own(*c.Files).Source
}

// Language is the side that is not English, or the source of a user's files.
func (c Corpus) Language() string {
	if c.reversed() {
		return c.Target
	}
	return c.Source
}

func (c Corpus) String() string { return c.Direction() + " corpus" + c.variant() }

// variant tells c from the whole authentic corpus, for names.
func (c Corpus) variant() string {
	var notes []string
	if c.Select != nil {
		notes = append(notes, "selected")
	}
	if c.Apart {
		notes = append(notes, "less monolingual")
	}
	if c.AvoidAll {
		notes = append(notes, "without "+c.Avoid.Direction())
	}
	if c.Match != nil {
		notes = append(notes, "as large as "+c.Match.Direction())
	}
	if c.Share != 1 {
		notes = append(notes, fmt.Sprintf("%.3g%%", 100*c.Share))
	}
	if c.Mix != nil {
		notes = append(notes, c.Mix.String())
	}
	if notes == nil {
		return ""
	}
	return " (" + strings.Join(notes, ", ") + ")"
}

// size is about the number of authentic training pairs. It downloads nothing, so that a recipe can depend on it.
func (c Corpus) size(lab *Lab) int {
	entry, _ := lab.Entry(c) // identify reports the error
	if c.Select != nil {
		entry.Pairs = min(c.Select.Pool.allPairs(lab), c.Select.limit(lab.Scale))
	}
	return c.sampled(lab, float64(entry.Pairs)*(1-c.setAside(lab.Scale)))
}

// sampled is how many of some pairs c keeps.
func (c Corpus) sampled(lab *Lab, pairs float64) int {
	if c.Match != nil {
		pairs = min(pairs, float64(c.Match.size(lab)))
	}
	return int(math.Round(pairs * c.Share))
}

// allPairs is size with any synthetic pairs.
func (c Corpus) allPairs(lab *Lab) int {
	switch {
	case c.Mix == nil:
		return c.size(lab)
	case c.Mix.Amount == EqualSize:
		return 2 * c.size(lab)
	}
	return c.size(lab) + c.Mix.Synthetic.Mono.size(lab)
}

// derived reports whether c is made from other stages, and not from the catalogue or a user's files.
func (c Corpus) derived() bool { return c.Mix != nil || c.Select != nil }

func (c Corpus) setAside(s Scale) float64 {
	if !c.Apart {
		return 0
	}
	return s.SetAside[c.Language()]
}

// Needs returns the parts of a mix, or else any ranking to select by and corpus to avoid.
func (c Corpus) Needs() (stages []Stage) {
	if c.Mix != nil {
		return []Stage{c.Authentic(), c.Mix.Synthetic}
	}
	if c.Select != nil {
		stages = append(stages, c.Select.Ranking)
	}
	if c.Avoid != nil {
		stages = append(stages, *c.Avoid)
	}
	return stages
}

func (c Corpus) identify(lab *Lab) (identity, error) {
	if c.Mix != nil {
		return c.identifyMix(lab)
	}
	if c.Files == nil && (c.Source == "en") == (c.Target == "en") {
		return identity{}, fmt.Errorf("exactly one of its languages must be %q", "en")
	}
	if !(c.Share > 0 && c.Share <= 1) {
		return identity{}, fmt.Errorf("a sample is a share of the pairs, above 0 and up to 1, not %g", c.Share)
	}
	entry, err := lab.Entry(c)
	settings := map[string]any{"text": entry.Identity, "source": c.Source, "target": c.Target}
	if c.Share < 1 {
		settings["share"], settings["seed"] = c.Share, lab.Seed
	}
	if share := c.setAside(lab.Scale); share > 0 {
		settings["set_aside"] = share
	}
	if c.Match != nil {
		settings["pairs"], settings["seed"] = c.Match.size(lab), lab.Seed
	}
	if c.AvoidAll {
		settings["avoid"] = "all"
	}
	if c.Select != nil {
		settings["select"] = c.Select.limit(lab.Scale)
	}
	return identity{Kind: "corpus", Version: 1, Settings: settings}, err
}

// open returns the text of c's language with any pairs set aside, and how many were removed for being held out.
func (c Corpus) open(lab *Lab) (catalog.Text, int, error) {
	if c.Select != nil {
		t, err := c.Select.open(lab)
		return t, 0, err
	}
	if c.Files != nil {
		r, err := lab.read(*c.Files)
		if err != nil {
			return catalog.Text{}, 0, err
		}
		return r.Text(), r.removed, nil
	}
	entry, _ := lab.Entry(c) // identify has reported any error
	t, err := lab.Catalog.Open(lab.ctx, entry)
	if share := c.setAside(lab.Scale); share > 0 && err == nil {
		var n int
		n, err = t.Train.Count()
		kept := int(math.Round((1 - share) * float64(n))) // LibreOffice's order is that of a hash
		spare := t.Train.Slice(kept, n)
		t.Train, t.Mono, t.MonoEnglish = t.Train.Slice(0, kept), corpus.Map(spare, corpus.SourceOf), corpus.Map(spare, corpus.TargetOf)
	}
	return t, 0, err
}

func (c Corpus) compute(lab *Lab, dir string, r *Record) error {
	if c.Mix != nil {
		return c.computeMix(lab, dir, r)
	}
	t, removed, err := c.open(lab)
	if err != nil {
		return err
	}
	avoided := 0
	if c.Avoid != nil {
		held, err := lab.heldOut(*c.Avoid)
		if c.AvoidAll && err == nil {
			err = lab.Stream(*c.Avoid, Train).Each(held.Add)
		}
		if err != nil {
			return err
		}
		t.Train = t.Train.Keep(func(p corpus.Pair) bool {
			shares := held.Shares(p)
			if shares {
				avoided++
			}
			return !shares
		})
	}
	if c.Share < 1 || c.Match != nil {
		n, err := t.Train.Count()
		if err != nil {
			return err
		}
		t.Train, avoided = t.Train.Pick(corpus.Draw(max(1, c.sampled(lab, float64(n))), n, lab.Seed)), 0
	}
	if c.reversed() {
		t = t.Reverse()
	}
	if err := c.write(lab, dir, r, t.Train, t.Dev, t.Test); err != nil {
		return err
	}
	if r.Counts["removed"] = removed + avoided; r.Counts["train"] == 0 && avoided > 0 {
		return fmt.Errorf("every pair has a sentence of the dev or test set of the %s, which leaves none to train on", c.Avoid)
	}
	return nil
}
