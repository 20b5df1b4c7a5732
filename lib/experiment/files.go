package experiment

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/inspect"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// Files names a user's parallel corpus. Each is "SRC,TGT", one file, or "FILE:SRC,TGT", as docs/files.md describes.
// A dev or test set that is not given is held out of the training pairs.
type Files struct {
	Name             string // for tables, such as "child"
	Train, Dev, Test string
	NoTest           bool // hold out no test set: a parent needs none

	// MoreTrain is joined to Train. Each of MoreTest, like Test, is a domain of the test set, named after its file.
	MoreTrain, MoreTest []string
	// Force has the corpus used even if the checks refuse it.
	Force bool

	written *TSV // in place of Train
}

// Own describes a user's corpus. Its key comes from the files' contents, so a changed file is never served from the store.
func Own(f Files) Corpus {
	return Corpus{Source: f.Name + "-source", Target: f.Name + "-target", Files: &f}
}

// Held-out sets take a tenth of the pairs each, within these limits. One that is given is held in memory.
const leastHeldOut, mostHeldOut, mostGiven = 10, 1000, 100_000

// Read returns the files of one part, as the lab first read them.
func (f Files) Read(lab *Lab, part Part) (readings []*Reading, _ error) {
	if f.written != nil {
		return f.written.read(lab, part)
	}
	for i, spec := range map[Part][]string{Train: append([]string{f.Train}, f.MoreTrain...), Dev: {f.Dev}, Test: append([]string{f.Test}, f.MoreTest...)}[part] {
		if spec == "" && (part != Train || i > 0) {
			continue
		}
		r, err := lab.readPairs(spec)
		switch {
		case err != nil:
			return nil, err
		case part != Train && r.Usable > mostGiven:
			return nil, fmt.Errorf("%s has %d pairs, and a %s set may have up to %d; use a part of it", r.Name, r.Usable, part, mostGiven)
		case slices.ContainsFunc(readings, func(other *Reading) bool { return other.hash == r.hash }):
			return nil, fmt.Errorf("%s has the same pairs as another %s file; give them once", r.Name, part)
		}
		readings = append(readings, r)
	}
	return readings, nil
}

// heldOut is the size of each set that is held out of so many pairs.
func heldOut(pairs int) int { return min(pairs/10, mostHeldOut) }

func (f Files) entry(lab *Lab) (catalog.Entry, error) {
	if f.written != nil {
		return f.written.entry(lab)
	}
	entry, given := catalog.Entry{Title: "the user's files", Identity: fmt.Sprint("no test: ", f.NoTest), LineBytes: 110}, map[Part]bool{Test: f.NoTest}
	for _, part := range []Part{Train, Dev, Test} {
		readings, err := f.Read(lab, part)
		if err != nil {
			return entry, err
		}
		at := 0
		for _, r := range readings {
			if entry.Identity, given[part] = fmt.Sprint(entry.Identity, ", ", part, " ", r.hash), true; part == Test {
				name := filepath.Base(r.Name)
				if slices.ContainsFunc(entry.Domains, func(d catalog.Domain) bool { return d.Name == name }) {
					name = r.Name
				}
				entry.Domains = append(entry.Domains, catalog.Domain{Name: name, From: at, To: at + r.Usable})
			}
			at += r.Usable
		}
		if part == Train {
			largest := slices.MaxFunc(readings, func(a, b *Reading) int { return a.Usable - b.Usable })
			entry.Pairs, entry.Unspaced = at, [2]bool{largest.Source.Unspaced, largest.Target.Unspaced}
		}
	}
	n := heldOut(entry.Pairs)
	for _, part := range []Part{Dev, Test} {
		if !given[part] {
			entry.Pairs -= n
		}
	}
	return entry, nil
}

// open holds out any set that is not given, and removes the dev and test sentences from the training pairs.
func (f Files) open(lab *Lab, r *stage.Record) (t catalog.Text, err error) {
	if _, err := f.Read(lab, Train); err != nil {
		return t, err
	}
	all, pairs := f.pairs(lab, Train)
	dev, _ := f.pairs(lab, Dev)
	test, _ := f.pairs(lab, Test)
	var testErr error
	t.Dev, err = dev.Collect()
	if t.Test, testErr = test.Collect(); cmp.Or(err, testErr) != nil {
		return t, cmp.Or(err, testErr)
	}
	if t.Dev = slices.DeleteFunc(t.Dev, corpus.NewHeldOut(t.Test).Shares); f.Dev != "" && len(t.Dev) == 0 {
		return t, fmt.Errorf("every pair of the dev set %s is in the test set %s; give other sentences, or leave one out to have it held out", f.Dev, f.Test)
	}
	for _, set := range []*corpus.Corpus{&t.Test, &t.Dev} {
		if len(*set) > 0 || set == &t.Test && f.NoTest {
			continue
		}
		held := corpus.NewHeldOut(t.Dev, t.Test)
		if *set, err = corpus.ChooseHeldOut(all.Keep(func(p corpus.Pair) bool { return !held.Shares(p) }), heldOut(pairs)); err != nil {
			return t, err
		}
		if r.Counts["removed"] -= len(*set); len(*set) < leastHeldOut { // they are not leaks
			return t, fmt.Errorf("%s has too few different translated pairs (of %d), besides any in its dev or test set, to hold out a tenth for scoring; give at least %d",
				f.Train, pairs, 10*leastHeldOut)
		}
	}
	t.Train = dropping(all, corpus.NewHeldOut(t.Dev, t.Test).Shares, r, "removed")
	return t, nil
}

// pairs streams and counts the usable pairs of one part.
func (f Files) pairs(lab *Lab, part Part) (_ corpus.Stream[corpus.Pair], n int) {
	readings, _ := f.Read(lab, part) // open or the corpus's Settings have reported any error
	var streams []corpus.Stream[corpus.Pair]
	for _, r := range readings {
		streams, n = append(streams, corpus.Map(r.Rows(), func(row corpus.Row) corpus.Pair { return row.Pair })), n+r.Usable
	}
	return corpus.Concat(streams...), n
}

// Refusals returns the mistakes in a user's files, for a child and any parent and monolingual text: swapped sides,
// a shift, the wrong language, and ids or markup taken for text.
func Refusals(lab *Lab, parent, child Corpus, monos ...Mono) (_ []inspect.Refusal, err error) {
	reports := func(c Corpus, part Part) (all []inspect.Report) {
		if c.Files == nil {
			return nil
		}
		readings, readErr := c.Files.Read(lab, part)
		for _, r := range readings {
			if all = append(all, r.Report); c.reversed() {
				all[len(all)-1].Source, all[len(all)-1].Target = r.Target, r.Source
			}
		}
		err = cmp.Or(err, readErr)
		return all
	}
	job := inspect.Job{Parents: reports(parent, Train), Children: reports(child, Train), Dev: reports(child, Dev), Test: reports(child, Test)}
	for _, m := range monos {
		readings, readErr := m.Read(lab)
		for _, r := range readings {
			job.Mono = append(job.Mono, r.MonoReport)
		}
		err = cmp.Or(err, readErr)
	}
	return inspect.Refusals(job), err
}
