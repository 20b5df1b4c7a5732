package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// A Translator is a system, such as a Model or a Chimera. It may be a stage, or be made of some.
type Translator interface {
	fmt.Stringer
	Needer
	// Decoder loads the system. The options are for any beam search.
	Decoder(lab *Lab, o search.Options) (Decoder, error)
	// TrainedOn returns its corpus, and then those of any parents.
	TrainedOn() []Corpus
	// Reseed returns the system as it would be with n added to its models' seeds.
	Reseed(n uint64) Translator
}

// A Decoder is a loaded system.
type Decoder interface {
	// Translate gives one line for each line, and may tell progress how far it is.
	Translate(ctx context.Context, lines []string, progress func(sentences, tokens int)) (Decoded, error)
	Close()
}

// Decoded is a system's output.
type Decoded struct {
	Lines   []string
	Counts  map[string]int // for the record
	Backend string
}

func needsOf(lab *Lab, t Translator) []Stage {
	if s, isStage := t.(Stage); isStage {
		return []Stage{s}
	}
	return t.Needs(lab)
}

// A Translation is a system's output for one part of a corpus.
type Translation struct {
	By     Translator
	Corpus Corpus
	Part   Part

	// These replace the scale's search where they are not nil.
	Beam  *int
	Alpha *float64
	Case  bool // see Cased

	invalid error
}

// Translate describes a system's translation of one part of a corpus, which need not be the one that it was trained on.
func Translate(by Translator, c Corpus, part Part) Translation {
	return Translation{By: by, Corpus: c, Part: part}
}

// WithBeam sets the number of hypotheses that the search keeps.
func (t Translation) WithBeam(beam int) Translation { t.Beam = &beam; return t }

// WithAlpha sets the strength of the length penalty.
func (t Translation) WithAlpha(alpha float64) Translation { t.Alpha = &alpha; return t }

// Cased has any row or claim with t in it scored with letter case, as the WMT18 paper's Table 6 is.
func (t Translation) Cased() Translation { t.Case = true; return t }

func (t Translation) String() string {
	return fmt.Sprintf("%s on the %s %s set", t.By, t.Corpus.Direction(), t.Part)
}

// Needs returns the system and the corpus.
func (t Translation) Needs(lab *Lab) []Stage { return append(needsOf(lab, t.By), t.Corpus) }

// Search is how the lab searches for t, and whether its system searches so at all.
func (t Translation) Search(lab *Lab) (o search.Options, used bool) {
	o = lab.Scale.Search
	o.Beam, o.Alpha = *cmp.Or(t.Beam, &o.Beam), *cmp.Or(t.Alpha, &o.Alpha)
	// To name the type Model here would put the code of training into the key of every stage that reads a text file.
	return o, slices.ContainsFunc(needsOf(lab, t.By), func(s Stage) bool { _, is := s.(interface{ searches() }); return is })
}

// Settings are the part, the system and the search.
func (t Translation) Settings(lab *Lab) (any, error) {
	if t.Part != Train && t.Part != Dev && t.Part != Test {
		return nil, fmt.Errorf("no part is called %q: choose train, dev or test", t.Part)
	}
	o, _ := t.Search(lab)
	return map[string]any{"part": t.Part, "translator": plugin{t.By, "Decoder"}, "search": o}, cmp.Or(t.invalid, o.Check())
}

// Demands are those of decoding a dev or test set.
func (t Translation) Demands(lab *Lab) Demands {
	entry, _ := t.Corpus.Entry(lab) // its Settings report the error
	return decodingDemands(lab, t.By, t.Corpus.bytes(lab, min(entry.Pairs/10, 3000)))
}

// Compute translates the sources.
func (t Translation) Compute(lab *Lab, dir string, r *stage.Record) error {
	record, err := lab.Record(t.Corpus)
	if r.Hashes[string(t.Part)] = record.Hashes[string(t.Part)]; err != nil {
		return err
	}
	o, _ := t.Search(lab)
	return decoding{t.String(), t.By, o, corpus.Map(lab.Stream(t.Corpus, t.Part), corpus.SourceOf), record.Counts[string(t.Part)], dir}.finish(lab, r)
}

// Lines returns a translation, one line for each source sentence.
func (lab *Lab) Lines(t Translation) ([]string, error) {
	return lab.streamLines(t, translationFile).Collect()
}
