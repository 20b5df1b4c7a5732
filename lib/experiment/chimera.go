package experiment

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/chimera"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// A Chimera is a phrase-based system for one corpus's dev and test sources, tuned on the dev set.
type Chimera struct {
	Corpus  Corpus
	Mono    Mono // for the language model
	Members []Member
}

// PhraseBased describes a system with one table, from c's training pairs.
func PhraseBased(c Corpus, mono Mono) Chimera { return Chimera{Corpus: c, Mono: mono} }

// With adds members.
func (c Chimera) With(members ...Member) Chimera {
	c.Members = slices.Concat(c.Members, members)
	return c
}

// On describes c's translation of its dev or test set.
func (c Chimera) On(part Part) Translation {
	t := Translate(c, c.Corpus, part)
	if part == Train {
		t.invalid = errors.New("its tables hold only the phrases of the dev and test sets")
	}
	return t
}

func (c Chimera) String() string {
	name := c.Corpus.Direction() + " phrase-based system"
	if len(c.Members) > 0 {
		name += " with " + strings.Join(c.TableNames()[1:], " and ")
	}
	return name
}

// TableNames names the tables in their order.
func (c Chimera) TableNames() []string {
	names := []string{"authentic"}
	for _, m := range c.Members {
		names = append(names, m.Name)
	}
	return names
}

// Authentic describes the pairs of the first table: c's corpus, selected down to what the system can hold.
func (c Chimera) Authentic() Corpus {
	return c.Corpus.rewrite(func(op CorpusOp) CorpusOp {
		if s, selects := op.(Selection); selects {
			return Selection{s.Ranking, true}
		}
		return op
	})
}

// TrainedOn returns the corpus of the first table.
func (c Chimera) TrainedOn() []Corpus { return []Corpus{c.Authentic()} }

// Reseed reseeds the members.
func (c Chimera) Reseed(n uint64) Translator {
	c.Members = slices.Clone(c.Members)
	for i, m := range c.Members {
		if m.System != nil {
			c.Members[i].System = m.System.Reseed(n)
		}
	}
	return c
}

// Needs returns the corpora, and the members' translations.
func (c Chimera) Needs(*Lab) []Stage {
	stages := []Stage{c.Authentic(), c.Mono}
	for _, m := range c.Members {
		if m.System != nil {
			stages = append(stages, Translate(m.System, c.Corpus, Dev), Translate(m.System, c.Corpus, Test))
		}
	}
	return stages
}

// Settings are those of tuning, and the contents of any member's files.
func (c Chimera) Settings(lab *Lab) (any, error) {
	s := lab.Scale.Chimera
	if n := c.Authentic().size(lab); n > s.Pairs {
		return nil, fmt.Errorf("it holds up to %d pairs, and is given %d; select some with RankedBy and Best", s.Pairs, n)
	}
	files := make([]string, len(c.Members)) // a file's contents stand where a model's key would
	for i, m := range c.Members {
		for _, part := range []Part{Dev, Test} {
			if m.System == nil {
				lines, err := m.read(lab, part)
				if err != nil {
					return nil, err
				}
				files[i] += corpus.Zip(lines, lines).Hash()
			}
		}
	}
	return map[string]any{"lines": s.Lines, "tuning": s.Tuning, "files": files, "seed": lab.Seed}, c.Mono.isTargetOf(c.Corpus)
}

// Demands grow with its text. The disk is mostly the language model's, whose file is some 14 times its text. The memory at
// the scales' limit is over twice what chimera's BenchmarkCapacity takes, since real text and MERT's lists need more.
func (c Chimera) Demands(lab *Lab) Demands {
	lines := c.Authentic().size(lab) + min(c.Mono.size(lab), lab.Scale.Chimera.Lines)
	return Demands{Bytes: 14 * c.Corpus.bytes(lab, lines), Resources: stage.Resources{Megabytes: 2000 + lines/100}}
}

// In a Chimera's folder.
const weightsFile, lmFile, alignmentFile = "weights.json", "lm.arpa", "alignment.txt"

func tableFile(n int) string { return fmt.Sprintf("table-%d.txt", n) }

// Tuned is what MERT found.
type Tuned struct {
	Weights    chimera.Weights `json:"weights"`
	Iterations []float64       `json:"iterations"` // cased dev BLEU, the first with Moses' starting weights
}

// Compute builds the tables and the language model, and tunes their weights.
func (c Chimera) Compute(lab *Lab, dir string, _ *stage.Record) error {
	splits, err := c.Authentic().Splits(lab)
	authentic, authenticErr := splits.Train.Collect()
	mono, monoErr := c.Mono.sample(lab)
	if err = cmp.Or(err, authenticErr, monoErr); err != nil {
		return err
	}
	var members [][]string
	for _, m := range c.Members {
		onDev, devErr := m.translation(lab, c.Corpus, Dev)
		onTest, testErr := m.translation(lab, c.Corpus, Test)
		if err = cmp.Or(devErr, testErr); err != nil {
			return err
		}
		members = append(members, slices.Concat(onDev, onTest))
	}
	lab.Display.Logf("%s: aligning %d pairs, and making the tables and the language model", c, len(authentic))
	system, aligned := chimera.Build(authentic, mono, slices.Concat(splits.Dev.Sources(), splits.Test.Sources()), members...)

	var tuned Tuned
	bar := lab.Display.Progress(c.String()+", MERT", lab.Scale.Chimera.Tuning.Iterations)
	defer bar.Close("")
	err = system.Tune(lab.ctx, splits.Dev, lab.Scale.Chimera.Tuning, lab.Seed, func(bleu float64) {
		tuned.Iterations = append(tuned.Iterations, bleu)
		bar.Update(len(tuned.Iterations), 0)
		bar.Point(float64(len(tuned.Iterations)), bleu)
	})
	tuned.Weights = system.Weights
	files := map[string]func(io.Writer) error{
		weightsFile:   func(w io.Writer) error { return json.NewEncoder(w).Encode(tuned) },
		lmFile:        system.LM.WriteARPA,
		alignmentFile: func(w io.Writer) error { return chimera.WriteAligned(w, aligned[:min(len(aligned), 1000)]) },
	}
	for i, table := range system.Tables {
		files[tableFile(i)] = table.Write
	}
	for name, write := range files {
		if err == nil {
			err = stage.WriteFile(filepath.Join(dir, name), write)
		}
	}
	return err
}

// Tuned returns the weights, and how they were reached.
func (c Chimera) Tuned(lab *Lab) (Tuned, error) {
	return readFrom(lab, c, weightsFile, func(r io.Reader, _ string) (t Tuned, err error) {
		err = json.NewDecoder(r).Decode(&t)
		return t, err
	})
}

// Alignment returns the first thousand authentic pairs with their links.
func (c Chimera) Alignment(lab *Lab) ([]chimera.Aligned, error) {
	return readFrom(lab, c, alignmentFile, chimera.ReadAligned)
}

// PhraseTables returns the tables, in the order of TableNames.
func (c Chimera) PhraseTables(lab *Lab) (tables []chimera.Table, err error) {
	for i := range c.TableNames() {
		table, err := readFrom(lab, c, tableFile(i), chimera.ReadTable)
		if err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, nil
}

// Decoder loads the tables, the language model and the weights. It has a search of its own.
func (c Chimera) Decoder(lab *Lab, _ search.Options) (Decoder, error) {
	tuned, err := c.Tuned(lab)
	tables, tablesErr := c.PhraseTables(lab)
	lm, lmErr := readFrom(lab, c, lmFile, chimera.ReadARPA)
	return phraseDecoder{&chimera.System{Tables: tables, LM: lm, Weights: tuned.Weights, Limits: chimera.DefaultLimits()}}, cmp.Or(err, tablesErr, lmErr)
}

type phraseDecoder struct{ system *chimera.System }

func (phraseDecoder) Close() {}

// Translate counts the words that came from each table.
func (d phraseDecoder) Translate(ctx context.Context, lines []string, _ func(int, int)) (Decoded, error) {
	found, err := d.system.Translate(ctx, lines, 1)
	if err != nil {
		return Decoded{}, err
	}
	decoded := Decoded{Counts: map[string]int{}}
	for _, best := range found {
		decoded.Lines = append(decoded.Lines, best[0].Text)
		for table, words := range best[0].Words {
			decoded.Counts[fmt.Sprint("table_", table)] += words
		}
	}
	return decoded, nil
}
