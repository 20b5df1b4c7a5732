package experiment

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/chimera"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// A Chimera is a phrase-based system for one corpus's dev and test sources, tuned on the dev set.
type Chimera struct {
	Corpus  Corpus
	Mono    Mono     // for the language model
	Members []Member `json:",omitempty"`
}

// A Member is a system whose translations of the dev and test sources become one of a Chimera's tables.
type Member struct {
	Name      string
	Model     *Model `json:",omitempty"`
	Dev, Test string `json:",omitempty"` // files, if it is not a model
}

// PhraseBased describes a system with one table, from c's training pairs.
func PhraseBased(c Corpus, mono Mono) Chimera { return Chimera{Corpus: c, Mono: mono} }

// With adds members.
func (c Chimera) With(members ...Member) Chimera {
	c.Members = slices.Concat(c.Members, members)
	return c
}

// Neural makes a member of a model.
func Neural(name string, m Model) Member { return Member{Name: name, Model: &m} }

// Outputs makes a member of any system, from files with its translations of the dev and test sources, line by line.
func Outputs(name, devFile, testFile string) Member {
	return Member{Name: name, Dev: devFile, Test: testFile}
}

// On describes c's translation of its dev or test set.
func (c Chimera) On(part Part) Translation {
	return Translation{Chimera: &c, Corpus: c.Corpus, Part: part}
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
	if c.Corpus.Select != nil {
		c.Corpus.Select = &Selection{c.Corpus.Select.Ranking, true}
	}
	return c.Corpus
}

// Needs returns the text, and the neural members' translations.
func (c Chimera) Needs() []Stage {
	stages := []Stage{c.Authentic(), c.Mono}
	for _, m := range c.Members {
		if m.Model != nil {
			stages = append(stages, m.Model.Translate(c.Corpus, Dev), m.Model.Translate(c.Corpus, Test))
		}
	}
	return stages
}

func (c Chimera) identify(lab *Lab) (identity, error) {
	s := lab.Scale.Chimera
	if n := c.Authentic().allPairs(lab); n > s.Pairs {
		return identity{}, fmt.Errorf("it holds up to %d pairs, and is given %d; select some with RankedBy and Best", s.Pairs, n)
	}
	files := make([]string, len(c.Members)) // a file's contents stand where a model's key would
	for i, m := range c.Members {
		for _, part := range []Part{Dev, Test} {
			if m.Model == nil {
				lines, err := m.lines(lab, c.Corpus, part)
				if err != nil {
					return identity{}, err
				}
				files[i] += corpus.Zip(lines, lines).Hash()
			}
		}
	}
	settings := map[string]any{"lines": s.Lines, "tuning": s.Tuning, "limits": chimera.DefaultLimits(), "files": files, "seed": lab.Seed}
	return identity{Kind: "chimera", Version: 1, Settings: settings}, c.Mono.isTargetOf(c.Corpus)
}

func (m Member) file(part Part) string { return map[Part]string{Dev: m.Dev, Test: m.Test}[part] }

func (m Member) lines(lab *Lab, c Corpus, part Part) ([]string, error) {
	if m.Model != nil {
		return lab.Lines(m.Model.Translate(c, part))
	}
	return once(lab.readings, [2]string{"outputs", m.file(part)}, func() ([]string, error) {
		lines, err := corpus.ReadLines(m.file(part))
		for i := range lines {
			lines[i] = corpus.Clean(lines[i])
		}
		return lines, err
	})
}

// translation returns a member's line for each of text's sources.
func (m Member) translation(lab *Lab, c Corpus, part Part, text corpus.Corpus) ([]string, error) {
	lines, err := m.lines(lab, c, part)
	for len(lines) > len(text) && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	switch {
	case err != nil || m.Model != nil:
		return lines, err
	case len(lines) != len(text):
		source, _ := lab.Path(c, string(part)+"."+c.Source)
		return nil, fmt.Errorf("%s has %d lines, and the %s set %d; it must translate each line of %s", m.file(part), len(lines), part, len(text), source)
	case slices.EqualFunc(lines, text.Targets(), func(a, b string) bool { return corpus.Normalise(a) == corpus.Normalise(b) }):
		return nil, fmt.Errorf("%s is the %s set's reference; give a system's translation", m.file(part), part)
	}
	return lines, nil
}

// In a Chimera's folder.
const weightsFile, lmFile, alignmentFile = "weights.json", "lm.arpa", "alignment.txt"

func tableFile(n int) string { return fmt.Sprintf("table-%d.txt", n) }

// Tuned is what MERT found.
type Tuned struct {
	Weights chimera.Weights `json:"weights"`
	Rounds  []float64       `json:"rounds"` // cased dev BLEU, the first with Moses' starting weights
}

func (c Chimera) compute(lab *Lab, dir string, _ *Record) error {
	authentic, err := lab.Text(c.Authentic(), Train)
	dev, devErr := lab.Text(c.Authentic(), Dev)
	test, testErr := lab.Text(c.Authentic(), Test)
	mono, monoErr := lab.sampleMono(c.Mono)
	if err = cmp.Or(err, devErr, testErr, monoErr); err != nil {
		return err
	}
	var members [][]string
	for _, m := range c.Members {
		onDev, devErr := m.translation(lab, c.Corpus, Dev, dev)
		onTest, testErr := m.translation(lab, c.Corpus, Test, test)
		if err = cmp.Or(devErr, testErr); err != nil {
			return err
		}
		members = append(members, slices.Concat(onDev, onTest))
	}
	lab.Display.Logf("%s: aligning %d pairs, and making the tables and the language model", c, len(authentic))
	system, aligned := chimera.Build(authentic, mono, slices.Concat(dev.Sources(), test.Sources()), members...)

	var tuned Tuned
	bar := lab.Display.Progress(c.String()+", MERT", lab.Scale.Chimera.Tuning.Rounds)
	defer bar.Close("")
	err = system.Tune(lab.ctx, dev, lab.Scale.Chimera.Tuning, lab.Seed, func(bleu float64) {
		tuned.Rounds = append(tuned.Rounds, bleu)
		bar.Update(len(tuned.Rounds), 0)
		bar.Point(float64(len(tuned.Rounds)), bleu)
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
			err = writeTo(filepath.Join(dir, name), write)
		}
	}
	return err
}

func readFrom[T any](lab *Lab, s Stage, file string, read func(r io.Reader, name string) (T, error)) (value T, err error) {
	path, err := lab.Path(s, file)
	if err != nil {
		return value, err
	}
	f, err := os.Open(path)
	if err == nil {
		defer func() { _ = f.Close() }()
		value, err = read(f, path)
	}
	if err != nil {
		err = fmt.Errorf("%w; delete %s to compute it again", err, filepath.Dir(path))
	}
	return value, err
}

// Tuned returns a system's weights, and how they were reached.
func (lab *Lab) Tuned(c Chimera) (Tuned, error) {
	return readFrom(lab, c, weightsFile, func(r io.Reader, _ string) (t Tuned, err error) {
		if err = json.NewDecoder(r).Decode(&t); err == nil && len(t.Weights) != len(chimera.FirstWeights(1+len(c.Members))) {
			err = errors.New("the weights are for other tables")
		}
		return t, err
	})
}

// Alignment returns the first thousand authentic pairs with their links.
func (lab *Lab) Alignment(c Chimera) ([]chimera.Aligned, error) {
	return readFrom(lab, c, alignmentFile, chimera.ReadAligned)
}

// Tables returns a system's phrase tables, in the order of its TableNames.
func (lab *Lab) Tables(c Chimera) (tables []chimera.Table, err error) {
	for i := range c.TableNames() {
		table, err := readFrom(lab, c, tableFile(i), chimera.ReadTable)
		if err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, nil
}

// translate writes c's translation of lines into dir, and counts the words that came from each table.
func (c Chimera) translate(lab *Lab, lines []string, dir string, r *Record) error {
	tuned, err := lab.Tuned(c)
	tables, tablesErr := lab.Tables(c)
	lm, lmErr := readFrom(lab, c, lmFile, chimera.ReadARPA)
	if err = cmp.Or(err, tablesErr, lmErr); err != nil {
		return err
	}
	system := chimera.System{Tables: tables, LM: lm, Weights: tuned.Weights, Limits: chimera.DefaultLimits()}
	found, err := system.Translate(lab.ctx, lines, 1)
	if err != nil {
		return err
	}
	var translations []string
	r.Counts = map[string]int{}
	for _, best := range found {
		translations = append(translations, best[0].Text)
		for table, words := range best[0].Words {
			r.Counts[fmt.Sprint("table_", table)] += words
		}
	}
	return writeLines(filepath.Join(dir, translationFile), translations)
}
