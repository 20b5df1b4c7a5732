package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/train"
)

// A Change sets some settings, for a reason.
type Change struct {
	Why   string
	Apply func(*train.Recipe)
}

// Resolved is one model's recipe, with the reason for each value.
type Resolved struct {
	train.Recipe
	facts Facts
	why   map[string]string // by a setting's name
}

// A Setting is one value of a recipe, for a table.
type Setting struct{ Name, Value, Why string }

// A child does not inherit these: when to validate and stop, and what to replay, depend on its own corpus.
var notInherited = []string{"validate_every", "patience", "patience_fraction", "patience_epochs", "min_gain", "max_steps", "replay"}

// Resolve returns a model's recipe. It starts from the scale's and applies the rules, then takes all but when to validate
// and stop from any parent, and last applies the user's settings and the model's own changes.
func (s Scale) Resolve(f Facts, parent *Resolved, changes ...Change) Resolved {
	r := Resolved{s.Recipe, f, map[string]string{}}
	for name := range fields(&r.Recipe) {
		r.why[name] = "the " + s.Name + " scale"
	}
	if !f.Imported {
		changes = slices.Concat(s.changes, s.peak, changes)
	}
	outcome := func() train.Recipe { // rules ask about the size and the optimiser that the model ends up with
		final := cmp.Or(parent, &r).Recipe
		for _, c := range changes {
			c.Apply(&final)
		}
		return final
	}
	own := slices.Clone(notInherited)
	for _, rule := range s.Rules {
		if rule.appliesTo(f, outcome()) {
			if changed := r.apply(rule.change()); rule.WMT20 && parent != nil && !parent.facts.WMT20 {
				own = append(own, changed...) // the parent followed another paper
			}
		}
	}
	if parent != nil {
		r.inherit(parent, own, outcome().Optimizer.Name != parent.Optimizer.Name)
	}
	for _, c := range changes {
		r.apply(c)
	}
	return r
}

// inherit takes all the parent's settings but the child's own.
func (r *Resolved) inherit(parent *Resolved, own []string, ownOptimizer bool) {
	inherited, from := r.Recipe, maps.Collect(fields(&parent.Recipe))
	for name, field := range fields(&inherited) {
		if !slices.Contains(own, name) {
			field.Set(from[name])
		}
	}
	if ownOptimizer {
		inherited.Optimizer = r.Optimizer
	}
	r.Recipe = inherited
	for name, field := range fields(&r.Recipe) {
		if !slices.Contains(own, name) && fmt.Sprint(field) == fmt.Sprint(from[name]) {
			r.why[name] = "inherited; " + strings.TrimPrefix(parent.why[name], "inherited; ")
		}
	}
}

func (r *Resolved) apply(c Change) (changed []string) {
	old := r.Recipe
	before := maps.Collect(fields(&old))
	c.Apply(&r.Recipe)
	for name, field := range fields(&r.Recipe) {
		if fmt.Sprint(field) != fmt.Sprint(before[name]) { // which compares functions too
			r.why[name], changed = c.Why, append(changed, name)
		}
	}
	return changed
}

// Settings lists every value.
func (r Resolved) Settings() (settings []Setting) {
	for name, field := range fields(&r.Recipe) {
		value := cmp.Or(fmt.Sprint(field), "the backend's") // only the precision can be empty
		if field.Kind() == reflect.Func {
			value = map[bool]string{true: "the papers'", false: "your function"}[field.IsNil()]
		}
		if name == "learning_rate_multiplier" && r.Optimizer.Check() == nil {
			settings = append(settings, Setting{"learning_rate", fmt.Sprintf("%.3g", r.Optimizer.Peak(r.Model.Width)), "the peak that the multiplier gives"})
		}
		settings = append(settings, Setting{name, value, r.why[name]})
	}
	return settings
}
