package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/reproduce/cells"
	"github.com/spf13/cobra"
)

func reproduceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reproduce [NOTEBOOK...]",
		Short: "Run notebooks without Jupyter, and write their tables and figures",
		Long: "Run notebooks without Jupyter, and write their tables and figures.\n\n" +
			"NOTEBOOK is a name or its number; with none, all are run. Finished stages are loaded from the store\n" +
			"in $HEIRLOOM_HOME, and interrupted ones resume.",
	}
	scaleName := cmd.Flags().String("scale", cmp.Or(os.Getenv("HEIRLOOM_SCALE"), "laptop"), "smoke or laptop")
	out := cmd.Flags().String("out", "results", "the folder for tables, figures and the model")
	seed := cmd.Flags().Uint64("seed", 1, "the seed of samples, initial weights, batches and dropout")
	dryRun := cmd.Flags().Bool("dry-run", false, "list the stages, and download and train nothing")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scale, err := experiment.LoadScale(*scaleName)
		if err != nil {
			return err
		}
		notebooks, err := findNotebooks(args)
		if err != nil {
			return err
		}
		lab := experiment.NewLab(cmd.Context(), scale, *seed, report.NewDisplay(*out, cmd.OutOrStdout(), cmd.ErrOrStderr()))
		if *dryRun {
			return showPlan(lab, notebooks)
		}
		if err := lab.Display.CanWrite(); err != nil { // now, and not after the training
			return err
		}
		return reproduce(lab, notebooks)
	}
	return cmd
}

func findNotebooks(names []string) ([]cells.Notebook, error) {
	if len(names) == 0 {
		return cells.All(), nil
	}
	var notebooks []cells.Notebook
	for _, name := range names {
		notebook, err := cells.Find(name)
		if err != nil {
			return nil, err
		}
		notebooks = append(notebooks, notebook)
	}
	return notebooks, nil
}

// reproduce computes all that the notebooks declare, side by side, and runs each one's cells as soon as it can.
// One notebook's missing corpus does not hold up the others.
func reproduce(lab *experiment.Lab, notebooks []cells.Notebook) error {
	var failures []error
	declared := make([][]any, len(notebooks))
	for i, notebook := range notebooks {
		declared[i] = notebook.Declared
	}
	lab.ResolveEach(declared, func(i int, err error) {
		for _, cell := range notebooks[i].Cells {
			if err == nil {
				err = lab.RunCell(cell)
			}
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", notebooks[i].Name, err))
		}
	})
	return errors.Join(failures...)
}

func showPlan(lab *experiment.Lab, notebooks []cells.Notebook) error {
	var declared []any
	for _, notebook := range notebooks {
		declared = append(declared, notebook.Declared...)
	}
	plan, err := lab.Plan(declared...)
	if err != nil {
		return err
	}
	table := report.Table{Title: "Stages at scale " + lab.Scale.Name, Header: []string{"Stage", "Key", "State"}}
	for _, step := range plan {
		state := "to do"
		if step.Stored {
			state = "stored"
		}
		table.Rows = append(table.Rows, []string{step.Stage.String(), step.Key, state})
	}
	return lab.Display.Show(table)
}
