package experiment

import (
	"cmp"

	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// ids are a corpus's training pairs as tokens, on disk. Every model with that corpus and vocabulary reads them.
type ids struct {
	corpus    Corpus
	vocab     Vocab
	maxLength int
}

func (m Model) ids(lab *Lab) ids {
	r, _ := lab.Recipe(m) // m's Settings report the error
	if r.Replay > 0 && m.Parent != nil {
		m.Corpus = m.Corpus.Then(replay{m.Parent.Corpus, r.Replay})
	}
	return ids{m.Corpus, m.Vocab, r.MaxLength}
}

func (e ids) String() string             { return e.corpus.String() + " as ids" }
func (e ids) Needs(*Lab) []Stage         { return []Stage{e.corpus, e.vocab} }
func (e ids) Settings(*Lab) (any, error) { return map[string]any{"max_length": e.maxLength}, nil }

func (e ids) Demands(lab *Lab) Demands {
	return Demands{Bytes: 2 * e.corpus.bytes(lab, e.corpus.size(lab)) * 2 / bytesPerToken} // at most two bytes for most ids
}

func (e ids) Compute(lab *Lab, dir string, r *stage.Record) error {
	vocab, err := lab.Wordpieces(e.vocab)
	pairs, pairsErr := lab.Record(e.corpus)
	if err = cmp.Or(err, pairsErr); err != nil {
		return err
	}
	bar := lab.Display.Progress(e.String(), pairs.Counts["train"])
	defer bar.Close("")
	r.Hashes["train"] = pairs.Hashes["train"]
	r.Counts["shards"], err = train.WriteShards(lab.ctx, dir, lab.Stream(e.corpus, Train), vocab, e.maxLength, func(pairs int) { bar.Update(pairs, 0) })
	return err
}

func (e ids) dataset(lab *Lab) (train.Dataset, error) {
	dir, err := lab.Path(e, "")
	record, recordErr := lab.Record(e)
	if err = cmp.Or(err, recordErr); err != nil {
		return train.Dataset{}, err
	}
	data, err := train.OpenShards(dir, record.Counts["shards"])
	vocab, vocabErr := lab.Wordpieces(e.vocab)
	data.Hash, data.Vocab = record.Hashes["train"], vocab
	return data, cmp.Or(err, vocabErr)
}
