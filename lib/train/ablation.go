package train

import (
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/transformer"
)

// Ways to transfer less than Transfer does, which show what it is that helps.

// ResetSchedule starts the learning rate again, with its warm-up. One counter drives both that and the moments' decay,
// so Adam's first steps are a little smaller than the schedule says, and Adafactor forgets its moments too.
func (s *State) ResetSchedule() *State {
	reset := *s
	reset.Step = 0
	return &reset
}

// ResetMoments makes the optimiser forget all past gradients.
func (s *State) ResetMoments() *State {
	reset := *s
	reset.Moments = s.Optimizer.noMoments(s.Config)
	return &reset
}

// Inherit replaces the weights of one part of the model, "embedding", "encoder" or "decoder", by a parent's.
func (s *State) Inherit(parent transformer.Weights, part string) *State {
	child := *s
	child.Weights = slices.Clone(s.Weights)
	for i, p := range s.Config.Params() {
		if strings.HasPrefix(p.Name, part) || part == "encoder" && p.Name == "target_space" {
			child.Weights[i] = parent[i]
		}
	}
	return &child
}
