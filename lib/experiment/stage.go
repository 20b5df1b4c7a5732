// Package experiment describes experiments as stages, and computes each stage once.
//
// A stage is a cheap value that does no work. The method reads like the paper:
//
//	fien, eten := experiment.Pairs("fi", "en"), experiment.Pairs("et", "en")
//	vocab      := experiment.BalancedVocab(fien, eten)
//	parent     := experiment.Parent(fien, vocab)
//	child      := parent.Transfer(eten)
//	baseline   := experiment.Baseline(eten, vocab)
//
// A Lab adds the scale and the seed, and loads a stage's result from its store or else computes it.
package experiment

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
)

// A Stage is one stored step of an experiment: a Corpus, Mono, Vocab, Model, Translation, Backtranslation, Best,
// Ranking or Chimera.
type Stage interface {
	fmt.Stringer
	Needer
	// identify returns all that the result depends on in lab, apart from the stages that it needs.
	identify(lab *Lab) (identity, error)
	// compute writes the result into dir, where an interrupted attempt may have left files, and notes facts in r.
	compute(lab *Lab, dir string, r *Record) error
}

// A Needer is a stage, or something made from stages, such as a table.
type Needer interface{ Needs() []Stage }

type identity struct {
	Kind string `json:"kind"`
	// Version is raised whenever the code starts to give other numbers, so that old results are not served.
	Version  int      `json:"version"`
	Settings any      `json:"settings"`
	Needs    []string `json:"needs"` // keys
}

// Key names a stage's folder in the store. It hashes the settings, the code's version and the upstream keys,
// and reads no text, so it is known before anything is downloaded or trained.
func (lab *Lab) Key(s Stage) (string, error) {
	key, _, err := lab.identify(s)
	return key, err
}

func (lab *Lab) identify(s Stage) (string, identity, error) {
	id, err := s.identify(lab)
	if err != nil {
		return "", id, fmt.Errorf("%s: %w", s, err)
	}
	for _, need := range s.Needs() {
		key, err := lab.Key(need)
		if err != nil {
			return "", id, err
		}
		id.Needs = append(id.Needs, key)
	}
	text, err := json.Marshal(id)
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%s-%x", id.Kind, sum[:8]), id, err
}

// A Step is a stage in a plan.
type Step struct {
	Stage  Stage
	Key    string
	Needs  []string // keys
	Stored bool
}

// RunsModel reports whether the step trains or decodes with a Transformer, and so gains from a GPU.
func (s Step) RunsModel() bool {
	switch s := s.Stage.(type) {
	case Model, Backtranslation:
		return true
	case Translation:
		return s.Chimera == nil
	}
	return false
}

// Plan lists each stage behind values once, after those that it needs. It looks into slices, and passes over
// values that are neither stages nor Needers, so a notebook can hand in all that it declares.
func (lab *Lab) Plan(values ...any) ([]Step, error) {
	var plan []Step
	seen := map[string]bool{}
	var visit func(value any) error
	visit = func(value any) error {
		if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
			for _, item := range list.Seq2() {
				if err := visit(item.Interface()); err != nil {
					return err
				}
			}
		}
		needer, ok := value.(Needer)
		if !ok {
			return nil
		}
		for _, need := range needer.Needs() {
			if err := visit(need); err != nil {
				return err
			}
		}
		stage, ok := value.(Stage)
		if !ok {
			return nil
		}
		key, id, err := lab.identify(stage)
		if err != nil || seen[key] {
			return err
		}
		seen[key] = true
		step := Step{stage, key, id.Needs, lab.store.has(key)}
		if m, trains := stage.(Model); trains && m.File == "" && !step.Stored {
			ids, _ := lab.Key(lab.encoding(m)) // visit reports any error
			step.Needs, err = append(step.Needs, ids), visit(lab.encoding(m))
		}
		plan = append(plan, step)
		return err
	}
	for _, value := range values {
		if err := visit(value); err != nil {
			return nil, err
		}
	}
	return plan, nil
}
