// Package recipe holds settings as values: the presets, the named rules that pick a model's recipe from one, and
// the reason for each value.
package recipe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/chimera"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/heirloom-mt/heirloom/lib/train"
)

// A Scale is the one dial that sets the corpora, the model and the training. The presets are in data/scales.json.
type Scale struct {
	Name    string            `json:"-"`
	Corpora string            `json:"corpora"` // a source of package catalog
	Sources map[string]string `json:"sources"` // the languages that come from another, as "cs" or "cs/EDITION"
	// SetAside gives, for a language with no monolingual text, the fraction of its pairs that stand in for some.
	SetAside map[string]float64 `json:"set_aside"`
	// EqualWords measures an EqualSize mix in target words, and not in pairs, for text whose two kinds differ much in length.
	EqualWords bool `json:"equal_words"`

	Seeds int `json:"seeds"` // over which a study repeats its models
	Vocab int `json:"vocab"` // the number of subwords to aim for
	// OwnVocab, unless 0, is that of a user's child of 8,000 pairs. See VocabFor.
	OwnVocab int            `json:"own_vocab"`
	Recipe   train.Recipe   `json:"recipe"`
	Rules    []Rule         `json:"rules"` // applied to Recipe in order
	Search   search.Options `json:"search"`
	// JobLines is about how many lines of a backtranslation one job of a cluster translates.
	JobLines int `json:"job_lines"`

	Chimera struct {
		Select int `json:"select"` // pairs that are kept of a ranked pool
		// The most that the phrase-based system takes, since it holds them in memory: pairs, and monolingual lines.
		Pairs  int            `json:"pairs"`
		Lines  int            `json:"lines"`
		Tuning chimera.Tuning `json:"tuning"`
	} `json:"chimera"`

	changes, peak []Change // see Set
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
	for _, rule := range scale.Rules {
		if err := decodeStrictly(rule.Set, new(train.Recipe)); err != nil {
			return Scale{}, fmt.Errorf("the rule %q of scale %s: %w", rule.Why, name, err)
		}
	}
	return scale, nil
}

// VocabFor is the number of subwords for a user's child of so many pairs. It doubles with 16 times the text.
func (s Scale) VocabFor(pairs int) int {
	if s.OwnVocab == 0 {
		return s.Vocab
	}
	return min(100*int(math.Round(float64(s.OwnVocab)/100*math.Pow(float64(max(pairs, 100))/8000, 0.25))), 32_000)
}

// SetSeeds sets the number of seeds from a flag or a variable. "" leaves it.
func (s *Scale) SetSeeds(text string) error {
	n, err := strconv.Atoi(cmp.Or(text, strconv.Itoa(s.Seeds)))
	if err != nil || n < 1 || n > 100 {
		return fmt.Errorf("--seeds and HEIRLOOM_SEEDS take a whole number from 1 to 100, not %q", text)
	}
	s.Seeds = n
	return nil
}

// decodeStrictly refuses unknown fields, so that a misspelt setting is not ignored.
func decodeStrictly(text []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(value)
}
