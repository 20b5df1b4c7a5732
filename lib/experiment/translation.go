package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/score"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

const translationFile = "translation.txt"

// A Translation is a system's output for one part of a corpus.
type Translation struct {
	Model   Model
	Chimera *Chimera `json:",omitempty"` // unless nil, the system in place of Model
	Corpus  Corpus
	Part    Part

	// These replace the scale's search where they are not nil.
	Beam  *int     `json:",omitempty"`
	Alpha *float64 `json:",omitempty"`
	Raw   bool     `json:",omitempty"` // see Unaveraged
	Case  bool     `json:",omitempty"` // see Cased
}

// Translate describes m's translation of one part of a corpus, which need not be the one that m was trained on.
func (m Model) Translate(c Corpus, part Part) Translation {
	return Translation{Model: m, Corpus: c, Part: part}
}

// On describes m's translation of one part of its own corpus.
func (m Model) On(part Part) Translation { return m.Translate(m.Corpus.Authentic(), part) }

// WithBeam sets the number of hypotheses that the search keeps.
func (t Translation) WithBeam(beam int) Translation { t.Beam = &beam; return t }

// WithAlpha sets the strength of the length penalty.
func (t Translation) WithAlpha(alpha float64) Translation { t.Alpha = &alpha; return t }

// Unaveraged translates with the weights of the last step, in place of the mean of a round's snapshots.
func (t Translation) Unaveraged() Translation { t.Raw = true; return t }

// Cased has t scored with its letter case, as in the WMT18 paper's Table 6.
func (t Translation) Cased() Translation { t.Case = true; return t }

func (t Translation) system() Stage {
	if t.Chimera != nil {
		return *t.Chimera
	}
	return t.Model
}

// TrainedOn returns the system's corpus, and then those of its parents.
func (t Translation) TrainedOn() (corpora []Corpus) {
	if t.Chimera != nil {
		return []Corpus{t.Chimera.Authentic()}
	}
	for m := &t.Model; m != nil && m.File == ""; m = m.Parent {
		corpora = append(corpora, m.Corpus)
	}
	return corpora
}

func (t Translation) String() string {
	return fmt.Sprintf("%s on the %s %s set", t.system(), t.Corpus.Direction(), t.Part)
}

// Needs returns the system and the corpus.
func (t Translation) Needs() []Stage { return []Stage{t.system(), t.Corpus} }

// Search is how the lab searches for t.
func (lab *Lab) Search(t Translation) search.Options {
	o := lab.Scale.Search
	o.Beam, o.Alpha = *cmp.Or(t.Beam, &o.Beam), *cmp.Or(t.Alpha, &o.Alpha)
	return o
}

// Metric is the score by which t is judged. It is BLEU, lowercased for the WMT18 paper's Transformers,
// but chrF for a target language that has no spaces for BLEU to find its words by.
func (lab *Lab) Metric(t Translation) score.Metric {
	entry, _ := lab.Entry(t.Corpus) // identify reports the error
	unspaced := entry.Unspaced[1]
	if t.Corpus.reversed() {
		unspaced = entry.Unspaced[0]
	}
	if unspaced {
		return score.ChrF()
	}
	return score.BLEU(!t.Model.WMT20 && !t.Model.ForUse && !t.Case && t.Chimera == nil)
}

// Score returns t's Metric.
func (lab *Lab) Score(t Translation) (float64, error) {
	text, textErr := lab.Text(t.Corpus, t.Part)
	lines, err := lab.Lines(t)
	if err = cmp.Or(textErr, err); err != nil {
		return 0, err
	}
	return lab.Metric(t).Corpus(lines, text.Targets())
}

func (t Translation) identify(lab *Lab) (identity, error) {
	if t.Part != Train && t.Part != Dev && t.Part != Test {
		return identity{}, fmt.Errorf("no part is called %q: choose train, dev or test", t.Part)
	}
	if t.Chimera != nil {
		if t.Part == Train {
			return identity{}, errors.New("its tables hold only the phrases of the dev and test sets")
		}
		return identity{Kind: "translation", Version: 1, Settings: map[string]any{"part": t.Part}}, nil
	}
	settings := map[string]any{"part": t.Part, "search": lab.Search(t), "unaveraged": t.Raw}
	return identity{Kind: "translation", Version: 1, Settings: settings}, lab.Search(t).Check()
}

func (t Translation) compute(lab *Lab, dir string, r *Record) error {
	text, err := lab.Text(t.Corpus, t.Part)
	if err != nil {
		return err
	}
	if t.Chimera != nil {
		return t.Chimera.translate(lab, text.Sources(), dir, r)
	}
	model, err := lab.Trained(t.Model)
	if err != nil {
		return err
	}
	if t.Raw {
		state, err := lab.lastState(t.Model)
		if err != nil {
			return err
		}
		model = state.Trained
	}
	r.Hashes = map[string]string{string(t.Part): text.Hash()}
	return lab.translate(t.String(), model, lab.Search(t), corpus.StreamOf(text.Sources()), len(text), dir, r)
}

// shardLines is the most work that an interruption can lose.
const shardLines = 1024

// translate writes the translation of lines into dir. It goes shard by shard, and skips those that an
// earlier attempt finished.
func (lab *Lab) translate(label string, model transformer.Trained, o search.Options, lines corpus.Stream[string], total int, dir string, r *Record) error {
	b, err := lab.backend()
	if err != nil {
		return err
	}
	searcher, err := search.New(b, model, o)
	if err != nil {
		return err
	}
	defer searcher.Close()
	bar := lab.Display.Progress(label, total)
	defer bar.Close("")

	var shards []string
	pieces := 0
	err = corpus.Chunks(lines, shardLines)(func(shard []string) error {
		path, linesBefore, piecesBefore := filepath.Join(dir, fmt.Sprintf("shard-%d.txt", len(shards))), len(shards)*shardLines, pieces
		shards = append(shards, path)
		done, err := corpus.StreamStored(path).Collect()
		if errors.Is(err, fs.ErrNotExist) || err == nil && len(done) != len(shard) {
			searcher.Progress = func(sentences, found int) {
				pieces = piecesBefore + found
				bar.Update(linesBefore+min(sentences, len(shard)), pieces)
			}
			if done, err = searcher.Translate(lab.ctx, shard); err == nil {
				err = writeLines(path, done)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	r.Backend = b.String()
	err = streamTo(filepath.Join(dir, translationFile), func(visit func(string) error) error {
		return corpus.StreamOf(shards)(func(path string) error { return corpus.StreamStored(path)(visit) })
	})
	r.scraps = shards
	return err
}

// Lines returns a translation, one line for each source sentence.
func (lab *Lab) Lines(t Translation) ([]string, error) {
	return lab.streamLines(t, translationFile).Collect()
}
