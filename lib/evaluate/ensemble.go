package evaluate

import (
	"slices"

	"github.com/heirloom-mt/heirloom/lib/experiment"
)

// EnsembleGain claims that the ensemble of a model from the lab's seeds beats its best member on the dev set.
// Its measures are the ensemble and then the members.
func EnsembleGain(lab *experiment.Lab, m experiment.Model) Claim {
	members := m.Ensemble(Seeds(lab, 0))
	c := Claim{Effect: func(x ...float64) float64 { return x[0] - slices.Max(x[1:]) }, Paired: true, Seeds: 1,
		Measures: []Measure{Output{Of: members.Translate(m.Corpus.Authentic(), experiment.Dev)}}}
	for _, member := range members {
		c.Measures = append(c.Measures, Output{Of: member.On(experiment.Dev)})
	}
	return c
}
