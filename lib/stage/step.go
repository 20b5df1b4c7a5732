// Package stage computes each step of a plan once, and keeps its result in a store that can be trusted.
// It knows nothing of translation.
//
// A step's key hashes its settings, its code and the keys of the steps that it needs. Its record holds the checksum
// of each file, and of the results that it was made from.
package stage

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
)

// An Identity is all that a result depends on.
type Identity struct {
	Kind     string            `json:"kind"`
	Settings any               `json:"settings,omitempty"`
	Code     map[string]string `json:"code,omitempty"` // hashes by name; see package code
	Needs    []string          `json:"needs"`          // keys
}

// Key names a result's folder in the store.
func (id Identity) Key() (string, error) {
	text, err := json.Marshal(id)
	return fmt.Sprintf("%s-%.8x", id.Kind, sha256.Sum256(text)), err
}

// A Step is one stage in a plan.
type Step struct {
	Key, Name string
	Identity
	// After has the keys of the steps that must be stored first: its Needs, and any that it only uses.
	After  []string
	Stored bool
	Resources

	// Compute writes the result into dir, where an interrupted attempt may have left files, and notes facts in r.
	Compute func(ctx context.Context, dir string, r *Record) error
	// If Parts is above 1, so many processes can each do a part of the work beforehand, into dir's Scratch.
	Parts       int
	ComputePart func(ctx context.Context, dir string, part int) error
}

// Resources are what a step should be given on a cluster.
type Resources struct {
	GPU              bool
	WholeGPU         bool // it keeps one busy, or needs its memory
	Cores, Megabytes int
}

// A Plan lists steps, each after those that it needs.
type Plan []Step

// Missing returns the steps that are not stored.
func (p Plan) Missing() Plan {
	return slices.DeleteFunc(slices.Clone(p), func(s Step) bool { return s.Stored })
}

// Find returns the step with a key.
func (p Plan) Find(key string) (Step, bool) {
	if at := slices.IndexFunc(p, func(s Step) bool { return s.Key == key }); at >= 0 {
		return p[at], true
	}
	return Step{}, false
}
