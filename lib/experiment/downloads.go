package experiment

import (
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/backend"
	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/stage"
)

// Downloads lists once each file that the plan has yet to read, whether or not it is at hand.
func (p *Plan) Downloads() []catalog.File {
	return p.downloads(func(catalog.Entry) bool { return true })
}

func (p *Plan) downloads(wanted func(catalog.Entry) bool) (files []catalog.File) {
	for _, step := range p.Steps.Missing() {
		d := p.lab.demands(p.Stages[step.Key])
		for _, f := range d.Downloads {
			if wanted(d.Reads) && !slices.ContainsFunc(files, func(g catalog.File) bool { return g.Name == f.Name }) {
				files = append(files, f)
			}
		}
	}
	return files
}

// Obtain gets the papers' corpora that the plan needs, or names all that are missing, so that nothing is found to be
// missing after days of training.
func (p *Plan) Obtain() error {
	return p.lab.Catalog.Obtain(p.lab.ctx, p.downloads(func(e catalog.Entry) bool { return e.Streamed }))
}

// GoOffline obtains all the plan's corpora, its public parents and, for GPUs, XLA for CUDA, so that machines with no network can carry it out.
// The smoke scale downloads nothing.
func (p *Plan) GoOffline(gpus bool) error {
	missing := p.Steps.Missing()
	err := p.Obtain()
	if err == nil {
		_, err = p.extract(missing)
	}
	if err == nil && gpus && p.lab.Scale.Name != "smoke" && slices.ContainsFunc(missing, func(s stage.Step) bool { return s.GPU }) {
		err = backend.PrepareOfflineGPUs()
	}
	for _, step := range missing {
		m, _ := p.Stages[step.Key].(Model)
		if public, ok := m.Start.(opusMT); ok && err == nil {
			err = public.obtain(p.lab)
		}
	}
	return err
}

// extract unpacks the small corpora that some steps read, and returns the names of their files.
func (p *Plan) extract(steps stage.Plan) (names []string, _ error) {
	for _, step := range steps {
		if entry := p.lab.demands(p.Stages[step.Key]).Reads; entry.Unpacked != "" {
			if _, err := p.lab.Catalog.Open(p.lab.ctx, entry); err != nil {
				return nil, err
			}
			names = append(names, entry.Unpacked)
		}
	}
	return names, nil
}

// Pack writes the plan's stages, which must be stored, into a new file. The corpora that they came from go too,
// since other seeds and samples need them.
func (p *Plan) Pack(file string) error {
	if missing := p.Steps.Missing(); len(missing) > 0 {
		return fmt.Errorf("%s is not stored; run heirloom reproduce on these notebooks first, or name fewer", missing[0].Name)
	}
	var keys []string
	for _, step := range p.Steps {
		if _, err := p.lab.path(step, ""); err != nil {
			return err
		}
		keys = append(keys, step.Key)
	}
	corpora, err := p.extract(p.Steps)
	if err != nil {
		return err
	}
	return p.lab.Store.Pack(p.lab.ctx, file, keys, corpora)
}
