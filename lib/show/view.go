package show

import (
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
)

// A view is the stages that something needs, and how to make it from them.
type view struct {
	needs  []experiment.Stage
	render func(*experiment.Lab) (report.Item, error)
}

func (v view) Needs() []experiment.Stage                       { return v.needs }
func (v view) Render(lab *experiment.Lab) (report.Item, error) { return v.render(lab) }

func stages[S experiment.Stage](list []S) []experiment.Stage {
	out := make([]experiment.Stage, len(list))
	for i, s := range list {
		out[i] = s
	}
	return out
}
