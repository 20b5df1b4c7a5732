package main

import (
	"os"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/reproduce/cells"
	"github.com/heirloom-mt/heirloom/reproduce/internal/origin"
)

// stagesOf returns the names, by key, of a notebook's stages. It reads no corpus, and is the same whatever is stored.
func stagesOf(lab *experiment.Lab, n cells.Notebook) (map[string]string, error) {
	empty := *lab
	empty.Store = &stage.Store{Dir: os.DevNull} // a plan has a model's ids only while the model is missing
	plan, err := empty.Plan(n.Declared...)
	if err != nil {
		return nil, err
	}
	stages := map[string]string{}
	for _, step := range plan.Steps {
		stages[step.Key] = step.Name
	}
	return stages, nil
}

// recordOf describes a notebook whose stages are stored.
func recordOf(lab *experiment.Lab, n cells.Notebook) (r origin.Record, err error) {
	r = origin.Record{Scale: lab.Scale.Name, Seed: lab.Seed, Seeds: lab.Scale.Seeds, Precision: os.Getenv("HEIRLOOM_PRECISION"), Backends: []string{}}
	r.Stages, err = stagesOf(lab, n)
	for key := range r.Stages {
		stored, _ := lab.Store.Record(key) // ids may have been pruned, and have no backend
		if stored.Backend != "" && !slices.Contains(r.Backends, stored.Backend) {
			r.Backends = append(r.Backends, stored.Backend)
		}
	}
	slices.Sort(r.Backends)
	return r, err
}
