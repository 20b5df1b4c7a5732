package experiment

import (
	"cmp"

	"github.com/heirloom-mt/heirloom/lib/train"
)

// An encoding is a corpus's training pairs as ids, on disk. Every model with that text and vocabulary reads it.
// It follows from what a model's key covers, so it is no part of the key, and may be pruned at any time.
type encoding struct {
	Corpus    Corpus
	Vocab     Vocab
	MaxLength int
}

func (lab *Lab) encoding(m Model) encoding {
	return encoding{m.Corpus, m.Vocab, lab.Recipe(m).MaxLength}
}

func (e encoding) String() string { return e.Corpus.String() + " as ids" }

func (e encoding) Needs() []Stage { return []Stage{e.Corpus, e.Vocab} }

func (e encoding) identify(*Lab) (identity, error) {
	return identity{Kind: "ids", Version: 1, Settings: map[string]any{"max_length": e.MaxLength}}, nil
}

func (e encoding) compute(lab *Lab, dir string, r *Record) error {
	vocab, err := lab.Wordpieces(e.Vocab)
	text, textErr := lab.Record(e.Corpus)
	if err = cmp.Or(err, textErr); err != nil {
		return err
	}
	bar := lab.Display.Progress(e.String(), text.Counts["train"])
	defer bar.Close("")
	shards, err := train.WriteShards(lab.ctx, dir, lab.Stream(e.Corpus, Train), vocab, e.MaxLength, func(pairs int) { bar.Update(pairs, 0) })
	r.Hashes, r.Counts = map[string]string{"train": text.Hashes["train"]}, map[string]int{"shards": shards}
	return err
}

// trainingText returns the pairs that m is trained on.
func (lab *Lab) trainingText(m Model) (train.Text, error) {
	dir, err := lab.Path(lab.encoding(m), "")
	record, recordErr := lab.Record(lab.encoding(m))
	if err = cmp.Or(err, recordErr); err != nil {
		return train.Text{}, err
	}
	text, err := train.OpenShards(dir, record.Counts["shards"])
	text.Hash = record.Hashes["train"]
	return text, err
}
