package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/train"
	"go.yaml.in/yaml/v3"
)

// Set gives every model that is trained a setting, by its name and as text, after all the rules.
// why tells where the value comes from.
func (s *Scale) Set(name, value, why string) error {
	var peak float64
	settings := map[string]reflect.Value{}
	for name, field := range map[string]any{"vocab": &s.Vocab, "beam": &s.Search.Beam, "alpha": &s.Search.Alpha, "extra_length": &s.Search.Extra, "lookahead": &s.Search.Lookahead, "learning_rate": &peak} {
		settings[name] = reflect.ValueOf(field).Elem()
	}
	for name, field := range fields(new(train.Recipe)) {
		if field.Kind() != reflect.Func {
			settings[name] = field
		}
	}
	field, known := settings[name]
	if !known {
		return fmt.Errorf("no setting is called %q; choose from %s", name, strings.Join(slices.Sorted(maps.Keys(settings)), ", "))
	}
	if _, err := fmt.Sscanln(value, field.Addr().Interface()); err != nil || name == "learning_rate" && !(peak > 0) {
		kind := map[reflect.Kind]string{reflect.String: "a name", reflect.Float64: "a number, such as 0.1 or 1e-3"}[field.Kind()]
		return fmt.Errorf("%s takes %s, not %q", name, cmp.Or(kind, "a whole number"), value)
	}
	switch name {
	case "vocab":
		s.OwnVocab = 0
	case "learning_rate": // the multiplier that gives it depends on the size and the warm-up, so it comes last
		s.peak = []Change{{why, func(r *train.Recipe) {
			if r.Optimizer.Check() == nil {
				r.Optimizer.Rate = 1
				r.Optimizer.Rate = peak / r.Optimizer.Peak(r.Model.Width)
			}
		}}}
	default:
		s.changes = append(slices.Clip(s.changes), Change{why, func(r *train.Recipe) {
			if to, inRecipe := maps.Collect(fields(r))[name]; inRecipe {
				to.Set(field)
			}
		}})
	}
	return nil
}

// Configure is Set for each line of a YAML or JSON file, such as "dropout: 0.2".
func (s *Scale) Configure(file string, text []byte) error {
	var settings map[string]yaml.Node
	if err := yaml.Unmarshal(text, &settings); err != nil {
		return fmt.Errorf("%s: %s; give a line such as %q for each setting", file, strings.Join(strings.Fields(err.Error()), " "), "dropout: 0.2")
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if err := s.Set(name, settings[name].Value, "--config"); err != nil {
			return fmt.Errorf("%s, line %d: %w", file, settings[name].Line, err)
		}
	}
	return nil
}
