package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/score"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/heirloom-mt/heirloom/lib/wordpiece"
)

const sourceFile, referenceFile, vocabFile = "source.txt", "references.json", "vocab.txt"

// prepareTranslation writes Estonian for the model in dir, as text for Heirloom and as ids for CTranslate2.
// The test and dev sets are small, so the rest is training text.
func prepareTranslation(lab *experiment.Lab, dir string) error {
	const lines, longest = 3000, 100
	model, err := train.LoadModel(filepath.Join(dir, train.ModelFile))
	if err != nil {
		return err
	}
	if model.Config.Variant != (transformer.Variant{}) {
		return errors.New("--translate takes only a model with the papers' layout, such as results/model after make")
	}
	var text corpus.Corpus
	for _, part := range []experiment.Part{experiment.Test, experiment.Dev, experiment.Train} {
		more, err := lab.Text(experiment.Pairs("et", "en"), part)
		if err != nil {
			return err
		}
		text = append(text, more.Sample(len(more), 2)...) // seed 1 would start with the child's own sample
	}
	text = slices.DeleteFunc(text, func(p corpus.Pair) bool { return len(train.Encode(corpus.Corpus{p}, model.Vocab, longest)) == 0 })
	text = text[:min(len(text), lines)]

	var vocab strings.Builder
	w := Workload{Config: model.Config, Sources: sourcesOf(train.Encode(text, model.Vocab, longest), 0, lines)}
	return cmp.Or(w.save(dir), writeJSON(dir, referenceFile, text.Targets()), model.Vocab.Write(&vocab),
		os.WriteFile(filepath.Join(dir, vocabFile), []byte(vocab.String()), 0o644),
		os.WriteFile(filepath.Join(dir, sourceFile), []byte(strings.Join(text.Sources(), "\n")+"\n"), 0o644))
}

// translation enters heirloom translate and CTranslate2, each as a whole process on one thread of the CPU.
func (f field) translation(ctx context.Context) (*Results, error) {
	path, err := filepath.Abs(f.Translate)
	if err == nil {
		err = os.Symlink(path, filepath.Join(f.dir, train.ModelFile))
	}
	if err == nil {
		_, _, err = f.ours(nil, "prepare-translation", f.Model).output(ctx)
	}
	if err != nil {
		return nil, err
	}
	j, err := readJudge(f.dir)
	if err != nil {
		return nil, err
	}

	results := &Results{Title: fmt.Sprintf("Translating %d lines on one thread, whole process", len(j.references)), Unit: "Tokens/CPU-s"}
	convert, types := f.converter(ctx, []string{"float32", "int8"})
	for _, beam := range cpuBeams {
		task, arg := fmt.Sprint("translate, beam ", beam), strconv.Itoa(beam)
		ours := command{slices.Concat(f.Heirloom, []string{"translate", "--model", f.dir, "--beam", arg, "--no-split", filepath.Join(f.dir, sourceFile)}),
			append([]string{"GOMLX_BACKEND=go"}, oneThread...)}
		results.Entries = append(results.Entries, &Entry{Task: task, Name: heirloom,
			whole: func(ctx context.Context, _ int) (Measurement, error) { return j.measure(ctx, ours, readText) }})
		for _, t := range types {
			results.Entries = append(results.Entries, &Entry{Task: task, Name: "CTranslate2, " + t, batches: cpuBatches, setUp: convert,
				whole: func(ctx context.Context, batch int) (Measurement, error) {
					return j.measure(ctx, f.python(oneThread, "ct2.py", "translate", t, arg, strconv.Itoa(batch)), j.readIDs)
				}})
		}
	}
	return results, nil
}

// A judge counts the tokens of every program's translations, and scores them, in the same way.
type judge struct {
	vocab      *wordpiece.Vocab
	references []string
}

func readJudge(dir string) (j judge, _ error) {
	text, err := os.ReadFile(filepath.Join(dir, vocabFile))
	if err == nil {
		j.vocab, err = wordpiece.Read(strings.NewReader(string(text)))
	}
	err = cmp.Or(err, readJSON(dir, referenceFile, &j.references))
	return j, err
}

func (j judge) measure(ctx context.Context, c command, read func(line string) (string, error)) (m Measurement, _ error) {
	out, cmd, err := c.output(ctx)
	if err != nil {
		return m, err
	}
	var translations []string
	tokens := 0
	for line := range strings.Lines(string(out)) {
		text, err := read(line)
		if err != nil {
			return m, err
		}
		translations, tokens = append(translations, text), tokens+len(j.vocab.Encode(text))+1 // for EOS
	}
	m.Rate, m.peakMB = float64(tokens)/(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds(), peakMB(cmd)
	m.bleu, err = score.BLEU(false).Corpus(translations, j.references)
	return m, err
}

func readText(line string) (string, error) { return strings.TrimSpace(line), nil }

func (j judge) readIDs(line string) (string, error) {
	var ids []int32
	err := json.Unmarshal([]byte(line), &ids)
	return strings.TrimSpace(j.vocab.DecodeLine(ids)), err
}
