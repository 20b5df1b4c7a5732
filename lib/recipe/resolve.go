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

// stopping are the settings that a child does not inherit: when to validate and stop depends on its own corpus.
var stopping = []string{"average_checkpoints", "average_every", "patience", "max_steps"}

// Resolve returns a model's recipe. It starts from the scale's, applies the rules, then takes all but when to validate
// and stop from any parent, and last applies the model's own changes.
func (s Scale) Resolve(f Facts, parent *Resolved, changes ...Change) Resolved {
	r := Resolved{s.Recipe, f, map[string]string{}}
	for name := range fields(&r.Recipe) {
		r.why[name] = "the " + s.Name + " scale"
	}
	outcome := s.Recipe // rules ask about the size and the optimiser that the model ends up with
	if parent != nil {
		outcome = parent.Recipe
	}
	for _, c := range changes {
		c.Apply(&outcome)
	}
	for _, rule := range s.Rules {
		if rule.appliesTo(f, outcome) {
			r.apply(rule.change())
		}
	}
	if parent != nil {
		r.inherit(parent, outcome.Optimizer.Name != parent.Optimizer.Name)
		for _, rule := range s.Rules {
			if rule.WMT20 && !parent.facts.WMT20 && rule.appliesTo(f, outcome) {
				r.apply(rule.change())
			}
		}
	}
	for _, c := range changes {
		r.apply(c)
	}
	return r
}

func (r *Resolved) inherit(parent *Resolved, ownOptimizer bool) {
	from := maps.Collect(fields(&parent.Recipe))
	for name, field := range fields(&r.Recipe) {
		if !slices.Contains(stopping, name) && (!ownOptimizer || !strings.HasPrefix(name, "optimizer.")) {
			field.Set(from[name])
			r.why[name] = "inherited; " + strings.TrimPrefix(parent.why[name], "inherited; ")
		}
	}
}

func (r *Resolved) apply(c Change) {
	old := r.Recipe
	before := maps.Collect(fields(&old))
	c.Apply(&r.Recipe)
	for name, field := range fields(&r.Recipe) {
		if fmt.Sprint(field) != fmt.Sprint(before[name]) { // which compares functions too
			r.why[name] = c.Why
		}
	}
}

// Settings lists every value.
func (r Resolved) Settings() (settings []Setting) {
	for name, field := range fields(&r.Recipe) {
		value := cmp.Or(fmt.Sprint(field), "the backend's") // only the precision can be empty
		if field.Kind() == reflect.Func {
			value = map[bool]string{true: "the papers'", false: "your function"}[field.IsNil()]
		}
		settings = append(settings, Setting{name, value, r.why[name]})
	}
	return settings
}
