package experiment

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/chimera"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// A Scale is the one dial that sets the text, the model and the training. The presets are in data/scales.json.
type Scale struct {
	Name    string            `json:"-"`
	Corpora string            `json:"corpora"` // a source of package catalog
	Sources map[string]string `json:"sources"` // the languages that come from another, as "cs" or "cs/EDITION"
	// SetAside gives, for a language with no monolingual text, the share of its pairs that stand in for some.
	SetAside map[string]float64 `json:"set_aside"`
	// EqualWords measures an EqualSize mix in target words, and not in pairs, for text whose two kinds differ much in length.
	EqualWords bool `json:"equal_words"`

	Model  transformer.Config `json:"model"` // its Vocab is the size to aim for
	Recipe train.Recipe       `json:"recipe"`
	Rules  []Rule             `json:"rules"` // applied to Recipe in order
	Steps  int                `json:"-"`     // unless 0, replaces every recipe's step limit
	Search search.Options     `json:"search"`

	Chimera struct {
		Select int `json:"select"` // pairs that are kept of a ranked pool
		// The most that the phrase-based system takes, since it holds them in memory: pairs, and monolingual lines.
		Pairs  int            `json:"pairs"`
		Lines  int            `json:"lines"`
		Tuning chimera.Tuning `json:"tuning"`
	} `json:"chimera"`
}

// A Rule changes some fields of the recipe for the models that meet all its conditions.
type Rule struct {
	Role     Role            `json:"role"`
	WMT20    bool            `json:"wmt20"`
	ForUse   bool            `json:"for_use"`
	MinWidth int             `json:"min_width"`
	MinPairs int             `json:"min_pairs"` // in the model's corpus
	Set      json.RawMessage `json:"set"`
}

// LoadScale returns a preset.
func LoadScale(name string) (Scale, error) {
	var scales map[string]Scale
	if err := decodeStrictly([]byte(data.Scales), &scales); err != nil {
		return Scale{}, err
	}
	scale, ok := scales[name]
	if !ok {
		return Scale{}, fmt.Errorf("no scale is called %q: choose smoke, laptop or paper", name)
	}
	scale.Name = name
	for i, rule := range scale.Rules {
		if err := decodeStrictly(rule.Set, new(train.Recipe)); err != nil {
			return Scale{}, fmt.Errorf("rule %d of scale %s: %w", i+1, name, err)
		}
	}
	return scale, nil
}

// RecipeFor returns the scale's recipe for a model with so many authentic pairs, before the model's own settings.
func (s Scale) RecipeFor(m Model, pairs int) train.Recipe {
	r := s.Recipe
	for _, rule := range s.Rules {
		if cmp.Or(rule.Role, m.Role) == m.Role && (m.WMT20 || !rule.WMT20) && (m.ForUse || !rule.ForUse) &&
			s.Model.Width >= rule.MinWidth && pairs >= rule.MinPairs {
			_ = json.Unmarshal(rule.Set, &r) // LoadScale has checked it
		}
	}
	r.MaxSteps = cmp.Or(s.Steps, r.MaxSteps)
	return r
}

func (s Scale) source(c Corpus) string {
	return cmp.Or(s.Sources[c.Language()+"/"+c.Edition], s.Sources[c.Language()], s.Corpora)
}

// decodeStrictly refuses unknown fields, so that a misspelt setting is not ignored.
func decodeStrictly(text []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(value)
}
