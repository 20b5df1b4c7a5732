package experiment

import (
	"slices"

	"github.com/heirloom-mt/heirloom/lib/catalog"
)

// reads returns the catalogue's entry that a step has yet to read, and the files of it that it needs.
func (lab *Lab) reads(step Step) (catalog.Entry, []catalog.File) {
	switch s := step.Stage.(type) {
	case Corpus:
		if !step.Stored && s.Files == nil && !s.derived() {
			entry, _ := lab.Entry(s) // Plan has reported any error
			return entry, entry.Files
		}
	case Mono:
		if !step.Stored && s.File == "" && s.Of.Files == nil {
			entry, _ := lab.Entry(s.Of)
			return entry, s.in(entry).Files
		}
	}
	return catalog.Entry{}, nil
}

// Downloads lists once each file that a plan has yet to read, whether or not it is at hand.
func (lab *Lab) Downloads(plan []Step) (files []catalog.File) {
	for _, step := range plan {
		_, more := lab.reads(step)
		for _, f := range more {
			if !slices.ContainsFunc(files, func(g catalog.File) bool { return g.Name == f.Name }) {
				files = append(files, f)
			}
		}
	}
	return files
}

// Obtain gets the papers' corpora that a plan needs, or names all that are missing, so that nothing is found to be
// missing after days of training.
func (lab *Lab) Obtain(plan []Step) error {
	streamed := slices.DeleteFunc(slices.Clone(plan), func(step Step) bool {
		entry, _ := lab.reads(step)
		return !entry.Streamed
	})
	return lab.Catalog.Obtain(lab.ctx, lab.Downloads(streamed))
}

// GoOffline obtains all the text of a plan, so that machines with no network can carry it out.
func (lab *Lab) GoOffline(plan []Step) error {
	err := lab.Obtain(plan)
	for _, step := range plan {
		if entry, files := lab.reads(step); err == nil && files != nil && !entry.Streamed {
			_, err = lab.Catalog.Open(lab.ctx, entry)
		}
	}
	return err
}
