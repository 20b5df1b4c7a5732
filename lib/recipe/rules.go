package recipe

import (
	"encoding/json"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/train"
)

// A Role is what a model is for.
type Role string

// The kinds of model.
const (
	Parent    Role = "parent"     // the papers', with a fixed budget
	OwnParent Role = "own parent" // a user's, which is trained until it converges
	Baseline  Role = "baseline"
	Child     Role = "child"
	Mix       Role = "mix" // fine-tuned on authentic and synthetic pairs
)

// Facts are what rules ask about a model.
type Facts struct {
	Role         Role
	Pairs        int  // authentic ones, before any filter of the user's
	WMT20        bool // follows Kocmi (2020)
	Imported     bool // was trained elsewhere
	SharedTarget bool // writes the language that its parent, which was trained here, writes
	ForUse       bool // is a user's, and not part of a paper's experiment
}

// A Rule changes some settings of the models that meet all its conditions.
type Rule struct {
	Why string `json:"why"`

	Roles        []Role `json:"roles"`
	Optimizer    string `json:"optimizer"`
	WMT20        bool   `json:"wmt20"`
	ForUse       *bool  `json:"for_use"` // false is for the papers' models alone
	Public       bool   `json:"public"`  // a Marian model from elsewhere, and all that descend from it
	SharedTarget bool   `json:"shared_target"`
	MaxPairs     int    `json:"max_pairs"`
	MinWidth     int    `json:"min_width"`
	MinPairs     int    `json:"min_pairs"`

	Set json.RawMessage `json:"set"`
}

func (rule Rule) appliesTo(f Facts, r train.Recipe) bool {
	public := r.Model.Marian && (f.Imported || f.Role == Child || f.Role == Mix)
	return (rule.Roles == nil || slices.Contains(rule.Roles, f.Role)) && (rule.Optimizer == "" || rule.Optimizer == r.Optimizer.Name) &&
		(f.WMT20 || !rule.WMT20) && (rule.ForUse == nil || *rule.ForUse == f.ForUse) && (public || !rule.Public) &&
		r.Model.Width >= rule.MinWidth && (f.SharedTarget || !rule.SharedTarget) &&
		f.Pairs >= rule.MinPairs && (rule.MaxPairs == 0 || f.Pairs <= rule.MaxPairs)
}

func (rule Rule) change() Change {
	return Change{"rule: " + rule.Why, func(r *train.Recipe) {
		_ = json.Unmarshal(rule.Set, r) // LoadScale has checked it
	}}
}
