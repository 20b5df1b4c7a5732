package experiment

import (
	"context"
	"reflect"

	"github.com/heirloom-mt/heirloom/lib/stage"
)

// A Plan lists stages once each, after those that they need. Making one reads no corpus but a user's, and trains nothing.
type Plan struct {
	Steps  stage.Plan
	Stages map[string]Stage // by key

	identifier
}

// Plan finds the stages behind values. It looks into slices, and passes over values that are neither stages nor
// Needers, so a notebook can hand in all that it declares.
func (lab *Lab) Plan(values ...any) (*Plan, error) {
	p := &Plan{Stages: map[string]Stage{}, identifier: newIdentifier(lab)}
	return p, p.addAll(values)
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
	step, err := p.identify(s)
	if err != nil || p.Stages[step.Key] != nil {
		return step.Key, err
	}
	step.Stored = true
	for _, need := range s.Needs(p.lab) {
		key, err := p.add(need)
		if err != nil {
			return "", err
		}
		needed, _ := p.Steps.Find(key)
		step.After, step.Stored = append(step.After, key), step.Stored && needed.Stored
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
	demands := p.lab.demands(s)
	if step.Resources = demands.Resources; demands.WholeGPU && demands.Training > 0 {
		p.lab.hardware.autotune.Store(true)
	}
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
