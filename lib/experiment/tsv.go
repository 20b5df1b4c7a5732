package experiment

import (
	"path/filepath"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// A TSV is the first training pairs of a corpus in one file with a header, as a user might bring them.
type TSV struct {
	Of    Corpus
	Pairs int // at most
}

const tsvFile = "pairs.tsv"

// Own is the function Own for this file, which is read, checked and split as a user's is. Its key comes from the corpus
// and not from the file, so it can be planned before anything is downloaded.
func (t TSV) Own(name string) Corpus { return Own(Files{Name: name, Train: tsvFile, written: &t}) }

func (t TSV) String() string { return t.Of.String() + " as TSV" }

// Needs returns the corpus.
func (t TSV) Needs(*Lab) []Stage { return []Stage{t.Of} }

// Settings are the number of pairs.
func (t TSV) Settings(*Lab) (any, error) { return t.Pairs, nil }

// Compute writes the file.
func (t TSV) Compute(lab *Lab, dir string, _ *stage.Record) error {
	pairs := corpus.Concat(corpus.StreamOf([]corpus.Pair{{Source: t.Of.Source, Target: t.Of.Target}}), lab.Stream(t.Of, Train).Slice(0, t.Pairs))
	return streamTo(filepath.Join(dir, tsvFile), corpus.Map(pairs, func(p corpus.Pair) string { return p.Source + "\t" + p.Target }))
}

// Lines returns the file's lines.
func (t TSV) Lines(lab *Lab) ([]string, error) { return lab.streamLines(t, tsvFile).Collect() }

func (t TSV) read(lab *Lab, part Part) ([]*Reading, error) {
	if part != Train {
		return nil, nil
	}
	path, err := lab.Path(t, tsvFile)
	if err != nil {
		return nil, err
	}
	r, err := lab.readPairs(path)
	return []*Reading{r}, err
}

func (t TSV) entry(lab *Lab) (catalog.Entry, error) {
	of, err := t.Of.Entry(lab)
	if t.Of.reversed() {
		of.Unspaced[0], of.Unspaced[1] = of.Unspaced[1], of.Unspaced[0]
	}
	pairs := min(t.Pairs, t.Of.size(lab))
	return catalog.Entry{Title: of.Title, Identity: tsvFile, LineBytes: of.LineBytes, Unspaced: of.Unspaced, Pairs: pairs - 2*heldOut(pairs)}, err
}

// beforeWriting is the corpus that c's file was written from, whose languages are known, or else c.
func (c Corpus) beforeWriting() Corpus {
	switch {
	case c.Files == nil || c.Files.written == nil:
		return c
	case c.reversed():
		return c.Files.written.Of.Reverse()
	}
	return c.Files.written.Of
}
