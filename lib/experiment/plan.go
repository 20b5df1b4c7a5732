package experiment

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/heirloom-mt/heirloom"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/stage/code"
)

// unfollowed is the code that enters no key: it stores, fetches, shows or estimates, or only picks settings,
// whose values are in the key.
var unfollowed = []string{
	"data", "lib/stage", "lib/recipe", "lib/report",
	"lib/backend/gpu.go", "lib/backend/xla.go", "lib/backend/noxla.go",
	"lib/catalog/apt.go", "lib/catalog/cache.go", "lib/catalog/check.go", "lib/catalog/config.go", "lib/catalog/download.go",
	"lib/catalog/files.go", "lib/catalog/obtain.go", "lib/catalog/retry.go",
	"lib/experiment/cells.go", "lib/experiment/demands.go", "lib/experiment/lab.go", "lib/experiment/plan.go", "lib/experiment/recipe.go",
}

// Code is the source of the running program, which cannot change, and so is parsed once.
var Code = sync.OnceValue(func() *code.Index { return code.NewIndex(heirloom.Source, unfollowed...) })

// A Plan lists stages once each, after those that they need. Making one reads no corpus but a user's, and trains nothing.
type Plan struct {
	Steps  stage.Plan
	Stages map[string]Stage // by key

	lab *Lab
}

// Plan finds the stages behind values. It looks into slices, and passes over values that are neither stages nor
// Needers, so a notebook can hand in all that it declares.
func (lab *Lab) Plan(values ...any) (*Plan, error) {
	p := &Plan{Stages: map[string]Stage{}, lab: lab}
	return p, p.addAll(values)
}

// Key names a stage's folder in the store.
func (lab *Lab) Key(s Stage) (string, error) {
	return (&Plan{Stages: map[string]Stage{}, lab: lab}).add(s)
}

func (p *Plan) addAll(value any) (err error) {
	switch v := value.(type) {
	case Stage:
		_, err = p.add(v)
	case Needer:
		err = p.addAll(v.Needs(p.lab))
	default:
		if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
			for i := 0; i < list.Len() && err == nil; i++ {
				err = p.addAll(list.Index(i).Interface())
			}
		}
	}
	return err
}

// add returns a stage's key.
func (p *Plan) add(s Stage) (key string, err error) {
	step := stage.Step{Name: s.String(), Identity: stage.Identity{Kind: kindOf(s), Code: map[string]string{}}, Stored: true}
	for _, need := range s.Needs(p.lab) {
		key, err := p.add(need)
		if err != nil {
			return "", err
		}
		needed, _ := p.Steps.Find(key)
		step.Needs, step.After, step.Stored = append(step.Needs, key), append(step.After, key), step.Stored && needed.Stored
	}
	if step.Settings, err = p.settings(plugin{s, "Compute"}, step.Code); err == nil {
		step.Key, err = step.Identity.Key()
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", s, err)
	}
	if p.Stages[step.Key] != nil {
		return step.Key, nil
	}
	if step.Stored = step.Stored && p.lab.Store.Has(step.Key); !step.Stored {
		if err := p.schedule(s, &step); err != nil {
			return "", err
		}
	}
	step.Compute = func(ctx context.Context, dir string, r *stage.Record) error {
		r.Seed = p.lab.Seed
		return p.lab.worker(ctx, func(lab *Lab) error { return s.Compute(lab, dir, r) })
	}
	p.Steps, p.Stages[step.Key] = append(p.Steps, step), s
	return step.Key, nil
}

// schedule adds what a step that has yet to be computed asks of the scheduler.
func (p *Plan) schedule(s Stage, step *stage.Step) error {
	step.Resources = p.lab.demands(s).Resources
	if sharded, ok := s.(Sharded); ok {
		step.Parts, step.ComputePart = sharded.Parts(p.lab), func(ctx context.Context, dir string, part int) error {
			return p.lab.worker(ctx, func(lab *Lab) error { return sharded.ComputePart(lab, dir, part) })
		}
	}
	if m, ok := s.(Model); ok && m.Trains() { // its ids follow from what its key covers, and so may be pruned at any time
		key, err := p.add(m.ids(p.lab))
		step.After = append(step.After, key)
		return err
	}
	return nil
}

// settings describes a stage or a part of one, and adds the hash of its code to hashes.
func (p *Plan) settings(of plugin, hashes map[string]string) (any, error) {
	name, hash, err := Code().Method(of.value, of.method)
	if hashes[name] = hash; err != nil {
		return nil, err
	}
	describer := stage.Describer{Code: Code(), Special: func(value any) (described any, ok bool, err error) {
		switch v := value.(type) {
		case plugin:
			described, err = p.settings(v, hashes)
		case Stage:
			described, err = p.lab.Key(v)
		default:
			return nil, false, nil
		}
		return described, true, err
	}}
	if _, isStage := of.value.(Stage); isStage && of.method != "Compute" { // it is among the needs
		return nil, nil
	}
	if configured, ok := of.value.(Configured); ok {
		settings, err := configured.Settings(p.lab)
		if err != nil {
			return nil, err
		}
		return describer.Describe(settings)
	}
	fields, err := describer.Fields(of.value)
	scale, scaleErr := describer.Describe(p.lab.Scale)
	return map[string]any{"fields": fields, "scale": scale, "seed": p.lab.Seed}, cmp.Or(err, scaleErr)
}

var notInKind = regexp.MustCompile(`\[.*|[^a-z0-9]`)

// kindOf is the name of a stage's type, with which its key starts.
func kindOf(s Stage) string {
	name := reflect.Indirect(reflect.ValueOf(s)).Type().Name()
	return cmp.Or(notInKind.ReplaceAllString(strings.ToLower(name), ""), "stage")
}
