package experiment

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A change is one of a model's own settings.
type change struct {
	note     string // for the model's name
	apply    func(*train.Recipe)
	function *stage.Func // if it sets one
}

func (m Model) change(note string, apply func(*train.Recipe)) Model {
	m.changes = append(slices.Clip(m.changes), change{note: note, apply: apply})
	return m
}

// With changes any settings of m, its size included. The key follows the values that result.
func (m Model) With(change func(*train.Recipe)) Model { return m.change("own settings", change) }

// Named gives m a name for tables and plots.
func (m Model) Named(title string) Model { m.Title = title; return m }

// WithDropout sets the residual dropout.
func (m Model) WithDropout(p float64) Model {
	return m.change(fmt.Sprint("dropout ", p), func(r *train.Recipe) { r.Dropout.Residual = p })
}

// WithRate sets the multiplier of the learning-rate schedule: train.Optimizer's Rate.
func (m Model) WithRate(multiplier float64) Model {
	return m.change(fmt.Sprint("learning-rate multiplier ", multiplier), func(r *train.Recipe) { r.Optimizer.Rate = multiplier })
}

// WithWarmup sets the steps before the learning rate starts to fall.
func (m Model) WithWarmup(steps int) Model {
	return m.change(fmt.Sprint("warm-up ", steps), func(r *train.Recipe) { r.Optimizer.Warmup = steps })
}

// WithSteps sets the most steps to take on m's corpus.
func (m Model) WithSteps(steps int) Model {
	return m.change(fmt.Sprint(steps, " steps"), func(r *train.Recipe) { r.MaxSteps = steps })
}

// WithShareOfSteps sets them as a fraction of what they would be.
func (m Model) WithShareOfSteps(fraction float64) Model {
	return m.change(fmt.Sprintf("%.3g%% of the steps", 100*fraction), func(r *train.Recipe) { r.MaxSteps = int(math.Ceil(fraction * float64(r.MaxSteps))) })
}

// WithOptimizer trains with "adam", "adafactor" or "muon", on the scale's schedule for it. A child whose parent had another
// starts the moments and the learning rate again.
func (m Model) WithOptimizer(name string) Model {
	return m.change(name, func(r *train.Recipe) { r.Optimizer.Name = name })
}

// AsInWMT20 follows the recipe of Kocmi (2020), with Adafactor, for m and its children.
func (m Model) AsInWMT20() Model { m.wmt20 = true; return m }

// Reseeded adds n to the seed of the initialisation, the batches and the dropout, for m and all its parents.
// The corpus and the vocabulary stay the same.
func (m Model) Reseeded(n uint64) Model {
	if m.seedOffset += n; m.Parent != nil {
		m.Parent = new(m.Parent.Reseeded(n))
	}
	return m
}

// WithSchedule replaces the learning-rate schedule. See Corpus.Filter for values, here and below.
func (m Model) WithSchedule(f train.Schedule, values ...any) Model {
	return m.replace("schedule", f, values, func(r *train.Recipe) { r.Schedule = f })
}

// WithLoss replaces the label-smoothed cross-entropy.
func (m Model) WithLoss(f transformer.Loss, values ...any) Model {
	return m.replace("loss", f, values, func(r *train.Recipe) { r.Loss = f })
}

// WithAttention replaces the scaled dot-product attention, in every layer.
func (m Model) WithAttention(f transformer.Attention, values ...any) Model {
	return m.replace("attention", f, values, func(r *train.Recipe) { r.Attention = f })
}

// WithFeedForward replaces the feed-forward network, in every layer.
func (m Model) WithFeedForward(f transformer.FeedForward, values ...any) Model {
	return m.replace("feed-forward", f, values, func(r *train.Recipe) { r.FeedForward = f })
}

// WithPositions replaces the sinusoidal positional encoding.
func (m Model) WithPositions(f transformer.Positions, values ...any) Model {
	return m.replace("positions", f, values, func(r *train.Recipe) { r.Positions = f })
}

func (m Model) replace(name string, function any, values []any, apply func(*train.Recipe)) Model {
	m.changes = append(slices.Clip(m.changes), change{"own " + name, apply, stage.NewFunc(name, function, values...)})
	return m
}

// functions takes out of m's recipe those that were given with their values, and returns them as settings.
// Any that With has set stay, and are described as they are.
func (m Model) functions(r *train.Recipe) (given []*stage.Func) {
	for _, c := range slices.Backward(m.changes) {
		var only train.Recipe
		if c.function == nil {
			continue
		}
		c.apply(&only)
		for _, field := range reflect.VisibleFields(reflect.TypeOf(only)) {
			set, have := reflect.ValueOf(&only).Elem().FieldByIndex(field.Index), reflect.ValueOf(r).Elem().FieldByIndex(field.Index)
			if set.Kind() == reflect.Func && !set.IsNil() && closure(set) == closure(have) {
				have.SetZero()
				given = append(given, c.function)
			}
		}
	}
	if m.Parent != nil {
		given = append(given, m.Parent.functions(r)...)
	}
	return given
}

// closure tells apart two functions that share their code and not their variables, as reflect's Pointer does not.
func closure(function reflect.Value) uintptr { return *(*uintptr)(function.Addr().UnsafePointer()) }

// Recipe is how the lab trains m, with the reason for each value.
func (lab *Lab) Recipe(m Model) (recipe.Resolved, error) {
	facts := recipe.Facts{Role: m.Role, WMT20: m.wmt20, ForUse: m.forUse}
	if facts.Imported = !m.Trains(); m.Trains() {
		facts.Pairs, facts.SharedTarget = m.Corpus.Authentic().size(lab), m.sharesTarget(lab)
	}
	parent, err := m.Start.Inherits(lab, m)
	var changes []recipe.Change
	add := func(why string, apply func(*train.Recipe)) {
		changes = append(changes, recipe.Change{Why: why, Apply: apply})
	}
	if parent == nil {
		add("the lab's seed", func(r *train.Recipe) { r.Seed = lab.Seed + m.seedOffset })
	}
	if parent == nil && lab.precision != "" {
		add("HEIRLOOM_PRECISION", func(r *train.Recipe) { r.Precision = lab.precision })
	}
	if m.wmt20 && (parent == nil || m.Parent == nil || !m.Parent.wmt20) {
		add("as in WMT20", func(r *train.Recipe) { r.Optimizer.Name = "adafactor" })
	}
	for _, c := range m.changes {
		add("set on the model: "+c.note, c.apply)
	}
	return lab.Scale.Resolve(facts, parent, changes...), err
}
