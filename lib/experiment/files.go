package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
)

// Files names a user's parallel text. Each of Train, Dev and Test is "SRC,TGT" or one TSV file.
// A dev or test set that is not given is held out of the training text.
type Files struct {
	Name             string // for tables, such as "child"
	Train, Dev, Test string
	NoTest           bool // hold out no test set: a parent needs none
}

// Own describes a user's corpus. Its key comes from the files' contents, so a changed file is never served from the store.
func Own(f Files) Corpus {
	return Corpus{Source: f.Name + "-source", Target: f.Name + "-target", Share: 1, Files: &f}
}

// Held-out sets take a tenth of the pairs each, within these limits.
const leastHeldOut, mostHeldOut = 10, 1000

// A reading is a user's corpus as a lab first saw it. Keys and results both come from this one copy,
// so they agree even if a file changes during the run.
type reading struct {
	catalog.Splits
	inputs  map[Part]corpus.Input
	removed int // training pairs that held a dev or test sentence
	hash    string

	unspaced [2]bool // the source and the target
}

// once computes a value the first time that its key is asked for.
func once[T any](values *sync.Map, key any, compute func() (T, error)) (T, error) {
	get, _ := values.LoadOrStore(key, sync.OnceValues(compute))
	return get.(func() (T, error))()
}

func (lab *Lab) read(f Files) (*reading, error) {
	return once(lab.readings, f, func() (*reading, error) {
		r := &reading{inputs: map[Part]corpus.Input{}}
		for i, name := range []string{f.Train, f.Dev, f.Test} {
			if part := []Part{Train, Dev, Test}[i]; name != "" || part == Train {
				in, err := corpus.ReadPairs(name)
				if err != nil {
					return nil, err
				}
				r.inputs[part] = in
			}
		}
		return r, r.split(f)
	})
}

func (r *reading) split(f Files) error {
	all := r.inputs[Train].Usable()
	r.Test = r.inputs[Test].Usable()
	r.Dev = r.inputs[Dev].Usable().Without(corpus.SetOf(r.Test))
	if f.Dev != "" && len(r.Dev) == 0 {
		return fmt.Errorf("every pair of the dev set %s is in the test set %s; give other sentences, or leave one out to have it held out", f.Dev, f.Test)
	}
	r.Train = all.Without(corpus.SetOf(r.Dev, r.Test))
	if len(r.Train) == 0 {
		return fmt.Errorf("every pair of %s is in its dev or test set, which leaves none to train on; give other sentences there", f.Train)
	}
	n, held := min(len(r.Train)/10, mostHeldOut), 0
	for _, set := range []struct {
		wanted bool
		pairs  *corpus.Corpus
	}{{f.Test == "" && !f.NoTest, &r.Test}, {f.Dev == "", &r.Dev}} {
		if set.wanted {
			if *set.pairs, r.Train = r.Train.HoldOut(n); len(*set.pairs) < leastHeldOut || len(r.Train) == 0 {
				return fmt.Errorf("%s has too few different translated pairs (of %d) to hold out a tenth for scoring; give at least %d",
					f.Train, len(all), 10*leastHeldOut)
			}
			held += len(*set.pairs)
		}
	}
	r.removed, r.hash = len(all)-held-len(r.Train), r.Train.Hash()+r.Dev.Hash()+r.Test.Hash()
	r.unspaced = [2]bool{corpus.Unspaced(r.Train.Sources()), corpus.Unspaced(r.Train.Targets())}
	return nil
}

// Inputs returns the files behind a user's corpus, as they were read.
func (lab *Lab) Inputs(c Corpus) (map[Part]corpus.Input, error) {
	if c.Files == nil {
		return nil, nil
	}
	r, err := lab.read(*c.Files)
	if err != nil {
		return nil, err
	}
	return r.inputs, nil
}

// Entry describes the text behind a corpus. It reads a user's files, and no others.
func (lab *Lab) Entry(c Corpus) (catalog.Entry, error) {
	if c.Files == nil {
		type entryKey struct{ source, language string }
		key := entryKey{lab.Scale.source(c), c.Language()}
		return once(lab.readings, key, func() (catalog.Entry, error) { return lab.Catalog.Lookup(key.source, key.language) })
	}
	r, err := lab.read(*c.Files)
	if err != nil {
		return catalog.Entry{}, err
	}
	return catalog.Entry{Identity: r.hash, Title: "the user's files", Pairs: len(r.Train), Unspaced: r.unspaced, LineBytes: 110}, nil
}

func (lab *Lab) readMono(path string) ([]string, error) {
	return once(lab.readings, path, func() ([]string, error) { return corpus.ReadMono(path) })
}

// withoutHeldOut drops the lines that are in c's dev or test set.
func (lab *Lab) withoutHeldOut(lines []string, c Corpus) ([]string, error) {
	held, err := lab.heldOut(c)
	return slices.DeleteFunc(slices.Clone(lines), held.Has), err
}

func (lab *Lab) heldOut(c Corpus) (corpus.Set, error) {
	dev, devErr := lab.Text(c, Dev)
	test, testErr := lab.Text(c, Test)
	return corpus.SetOf(dev, test), cmp.Or(devErr, testErr)
}
