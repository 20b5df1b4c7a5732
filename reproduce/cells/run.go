package cells

import (
	"errors"
	"fmt"

	"github.com/heirloom-mt/heirloom/lib/experiment"
)

// Compute computes all that the notebooks declare, side by side, and calls show for each as soon as it can.
// One notebook's missing corpus does not hold up the others.
func Compute(lab *experiment.Lab, notebooks []Notebook, show func(Notebook) error) error {
	var failures []error
	plans := make([]*experiment.Plan, len(notebooks))
	for i, notebook := range notebooks {
		var err error
		if plans[i], err = lab.Plan(notebook.Declared...); err != nil {
			return err
		}
	}
	lab.Run(plans, func(i int, err error) {
		if err == nil {
			err = show(notebooks[i])
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", notebooks[i].Name, err))
		}
	})
	return errors.Join(failures...)
}

// Run runs the notebook's cells, until one fails.
func (n Notebook) Run(lab *experiment.Lab) error {
	for _, cell := range n.Cells {
		if err := lab.RunCell(cell); err != nil {
			return err
		}
	}
	return nil
}
