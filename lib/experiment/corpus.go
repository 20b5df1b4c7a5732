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

// A Corpus is the scale's text, or a user's, for one direction of translation, with its dev and test sets.
type Corpus struct {
	Source, Target string  // language codes, one of them "en"
	Share          float64 // of the training pairs

	Files *Files  `json:",omitempty"` // see Own
	Apart bool    `json:",omitempty"` // see ApartFromMono
	Avoid *Corpus `json:",omitempty"` // see Avoiding
	Mix   *Mix    `json:",omitempty"` // see Plus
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
	if c.Apart {
		notes = append(notes, "less monolingual")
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
	return int(math.Round(float64(entry.Pairs) * (1 - c.setAside(lab.Scale)) * c.Share))
}

func (c Corpus) setAside(s Scale) float64 {
	if !c.Apart {
		return 0
	}
	return s.SetAside[c.Language()]
}

// Needs returns the parts of a mix, or the corpus to avoid.
func (c Corpus) Needs() []Stage {
	switch {
	case c.Mix != nil:
		return []Stage{c.Authentic(), c.Mix.Synthetic}
	case c.Avoid != nil:
		return []Stage{*c.Avoid}
	}
	return nil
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
	return identity{Kind: "corpus", Version: 1, Settings: settings}, err
}

// load returns the text of c's language with any pairs set aside, and how many were removed for being held out.
func (c Corpus) load(lab *Lab) (catalog.Splits, int, error) {
	if c.Files != nil {
		r, err := lab.read(*c.Files)
		if err != nil {
			return catalog.Splits{}, 0, err
		}
		return r.Splits, r.removed, nil
	}
	s, err := lab.Catalog.Load(lab.ctx, lab.Scale.source(c), c.Language())
	if share := c.setAside(lab.Scale); share > 0 {
		kept := int(math.Round((1 - share) * float64(len(s.Train)))) // LibreOffice's order is that of a hash
		s.Train, s.Mono, s.MonoEnglish = s.Train[:kept], s.Train[kept:].Sources(), s.Train[kept:].Targets()
	}
	return s, 0, err
}

func (c Corpus) compute(lab *Lab, dir string, r *Record) error {
	if c.Mix != nil {
		return c.computeMix(lab, dir, r)
	}
	s, removed, err := c.load(lab)
	if err != nil {
		return err
	}
	if c.Avoid != nil {
		held, err := lab.heldOut(*c.Avoid)
		if err != nil {
			return err
		}
		kept := s.Train.Without(held)
		if s.Train, removed = kept, removed+len(s.Train)-len(kept); len(kept) == 0 {
			return fmt.Errorf("every pair has a sentence of the dev or test set of the %s, which leaves none to train on", c.Avoid)
		}
	}
	if c.Share < 1 {
		s.Train = s.Train.Sample(max(1, int(math.Round(c.Share*float64(len(s.Train))))), lab.Seed)
	}
	if c.reversed() {
		s.Train, s.Dev, s.Test = s.Train.Reverse(), s.Dev.Reverse(), s.Test.Reverse()
	}
	err = c.write(dir, r, map[Part]corpus.Corpus{Train: s.Train, Dev: s.Dev, Test: s.Test})
	r.Counts["removed"] = removed
	return err
}

func (c Corpus) write(dir string, r *Record, parts map[Part]corpus.Corpus) error {
	r.Hashes, r.Counts = map[string]string{}, map[string]int{}
	for part, pairs := range parts {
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
	text, err := corpus.ReadParallel(stem+c.Source, stem+c.Target)
	record, recordErr := lab.Record(c)
	if err = cmp.Or(err, recordErr); err == nil && text.Hash() != record.Hashes[string(part)] {
		err = fmt.Errorf("%s%s or its other side is damaged; delete its folder to compute it again", stem, c.Source)
	}
	return text, err
}
