package experiment

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/score"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// A Corpus is the scale's pairs, or a user's, for one direction of translation, with its dev and test sets.
// Operations such as Sample, Filter and Plus apply in the order in which they are written.
type Corpus struct {
	Source, Target string // language codes, one of them "en"

	Edition string // where a scale has several corpora of one language; see AsInWMT20
	Files   *Files // see Own
	Apart   bool   // see ApartFromMono

	ops []CorpusOp
}

// A Part is the training, dev or test set of a corpus.
type Part string

// Training learns from Train, and validation on Dev decides when it stops. Test chooses nothing.
const (
	Train Part = "train"
	Dev   Part = "dev"
	Test  Part = "test"
)

// Pairs describes the corpus for translating from source to target, such as "fi" to "en".
func Pairs(source, target string) Corpus { return Corpus{Source: source, Target: target} }

// ApartFromMono leaves out the training pairs that stand in for monolingual text, if the scale has no other.
func (c Corpus) ApartFromMono() Corpus { c.Apart = true; return c }

// AsInWMT20 picks the corpus of Kocmi (2020), where the scale has one for each paper.
func (c Corpus) AsInWMT20() Corpus { c.Edition = "wmt20"; return c }

// AsInChimera picks a pool of mixed domains with in-domain monolingual text, as the WMT18 paper's Czech is.
func (c Corpus) AsInChimera() Corpus { c.Edition = "chimera"; return c }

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

// reversed reports whether c runs against its loaded pairs, which go into English or the way that a user gave them.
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
	for _, op := range c.ops {
		notes = append(notes, op.String())
	}
	if notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" }); len(notes) == 0 {
		return ""
	}
	return " (" + strings.Join(notes, ", ") + ")"
}

// Entry describes the pairs that c starts from. It reads a user's files, and no others.
func (c Corpus) Entry(lab *Lab) (catalog.Entry, error) {
	if c.Files != nil {
		return c.Files.entry(lab)
	}
	type entryKey struct{ source, language string }
	key := entryKey{cmp.Or(lab.Scale.Sources[c.Language()+"/"+c.Edition], lab.Scale.Sources[c.Language()], lab.Scale.Corpora), c.Language()}
	return once(lab, key, func() (catalog.Entry, error) { return lab.Catalog.Lookup(key.source, key.language) })
}

// Metric is the score by which translations of c's dev and test sets are judged. It is cased BLEU, but lowercased for
// the corpora of the WMT18 paper's Transformers, and chrF for a target language that has no spaces between its words.
func (c Corpus) Metric(lab *Lab) score.Metric {
	entry, _ := c.Entry(lab) // Settings reports the error
	if c.reversed() && entry.Unspaced[0] || !c.reversed() && entry.Unspaced[1] {
		return score.ChrF()
	}
	return score.BLEU(c.Files == nil && c.Edition == "" && slices.Contains([]string{"cs", "et", "fi"}, c.Language()))
}

func (c Corpus) setAside(lab *Lab) float64 {
	if !c.Apart {
		return 0
	}
	return lab.Scale.SetAside[c.Language()]
}

// size is about the number of training pairs. It downloads nothing, so that a recipe can depend on it.
func (c Corpus) size(lab *Lab) int {
	before, op := c.last()
	if op == nil {
		entry, _ := c.Entry(lab) // Settings reports the error
		return int(math.Round(float64(entry.Pairs) * (1 - c.setAside(lab))))
	}
	if op, resizes := op.(resizer); resizes {
		return op.resize(lab, before, before.size(lab))
	}
	return before.size(lab)
}

// Needs returns the corpus before the last operation, and what that operation needs; or with none, any TSV that it reads.
func (c Corpus) Needs(lab *Lab) []Stage {
	if before, op := c.last(); op != nil {
		return append([]Stage{before}, op.Needs(lab)...)
	}
	if c.Files != nil && c.Files.written != nil {
		return []Stage{*c.Files.written}
	}
	return nil
}

// Settings are the last operation, or with none the pairs that are read.
func (c Corpus) Settings(lab *Lab) (any, error) {
	if _, op := c.last(); op != nil {
		return plugin{op, "Apply"}, nil
	}
	if c.Files == nil && (c.Source == "en") == (c.Target == "en") {
		return nil, fmt.Errorf("exactly one of its languages must be %q", "en")
	}
	entry, err := c.Entry(lab)
	return map[string]any{"corpus": entry.Identity, "source": c.Source, "target": c.Target, "set_aside": c.setAside(lab)}, err
}

// Demands are its size, and any downloads.
func (c Corpus) Demands(lab *Lab) Demands {
	d := Demands{Bytes: 2 * c.bytes(lab, c.size(lab))}
	if c.ops == nil && c.Files == nil {
		d.Reads, _ = c.Entry(lab)
		d.Downloads = d.Reads.Files
	}
	return d
}

// Compute stores the three parts.
func (c Corpus) Compute(lab *Lab, dir string, r *stage.Record) error {
	before, op := c.last()
	if op != nil {
		record, err := lab.Record(before)
		if r.Counts["removed"] = record.Counts["removed"]; err != nil {
			return err
		}
		splits, err := op.Apply(lab, before, r)
		if err != nil {
			return err
		}
		return c.write(lab, dir, r, splits)
	}
	t, err := c.open(lab, r)
	if err != nil {
		return err
	}
	if c.reversed() {
		t = t.Reverse()
	}
	return c.write(lab, dir, r, Splits{t.Train, t.Dev, t.Test})
}

// open returns the pairs that c starts from, with any set aside as monolingual text.
func (c Corpus) open(lab *Lab, r *stage.Record) (catalog.Text, error) {
	if c.Files != nil {
		return c.Files.open(lab, r)
	}
	entry, _ := c.Entry(lab) // Settings has reported any error
	t, err := lab.Catalog.Open(lab.ctx, entry)
	if fraction := c.setAside(lab); fraction > 0 && err == nil {
		var n int
		n, err = t.Train.Count()
		kept := int(math.Round((1 - fraction) * float64(n))) // LibreOffice's order is that of a hash
		spare := t.Train.Slice(kept, n)
		t.Train, t.Mono, t.MonoEnglish = t.Train.Slice(0, kept), corpus.Map(spare, corpus.SourceOf), corpus.Map(spare, corpus.TargetOf)
	}
	return t, err
}
