package experiment

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Scale is the one dial that sets the text, the model and the training. The presets are in data/scales.json.
type Scale struct {
	Name    string             `json:"-"`
	Corpora string             `json:"corpora"` // a source of package catalog
	Model   transformer.Config `json:"model"`   // its Vocab is the size to aim for
	Recipe  train.Recipe       `json:"recipe"`
	// Roles holds the fields of Recipe that differ for a parent, a baseline or a child.
	Roles  map[Role]json.RawMessage `json:"roles"`
	Search search.Options           `json:"search"`
}

// LoadScale returns a preset.
func LoadScale(name string) (Scale, error) {
	var scales map[string]Scale
	if err := decodeStrictly([]byte(data.Scales), &scales); err != nil {
		return Scale{}, err
	}
	scale, ok := scales[name]
	if !ok {
		return Scale{}, fmt.Errorf("no scale is called %q: choose %s", name, strings.Join(slices.Sorted(maps.Keys(scales)), " or "))
	}
	scale.Name = name
	for role, changes := range scale.Roles {
		if err := decodeStrictly(changes, new(train.Recipe)); err != nil {
			return Scale{}, fmt.Errorf("the %s recipe of scale %s: %w", role, name, err)
		}
	}
	return scale, nil
}

// RecipeFor returns the recipe of one role.
func (s Scale) RecipeFor(role Role) train.Recipe {
	r := s.Recipe
	if changes, ok := s.Roles[role]; ok {
		_ = json.Unmarshal(changes, &r) // LoadScale has checked them
	}
	return r
}

// decodeStrictly refuses unknown fields, so that a misspelt setting is not ignored.
func decodeStrictly(text []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(value)
}
