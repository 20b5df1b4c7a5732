package main

import (
	"github.com/heirloom-mt/heirloom/lib/slurm"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/spf13/cobra"
)

// jobCommand is what a Slurm job runs: one stage of the notebooks, or a part of one.
func jobCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "job --key KEY [--part N] NOTEBOOK...", Hidden: true}
	labFlags, key, part := addLabFlags(cmd, true), cmd.Flags().String("key", "", ""), cmd.Flags().Int("part", 0, "")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return slurm.Work(cmd.Context(), *key, *part, func() (*stage.Store, stage.Plan, error) {
			lab, _, plan, err := planNotebooks(cmd, labFlags, "", args)
			if err != nil {
				return nil, nil, err
			}
			return lab.Store, plan.Steps, nil
		})
	}
	return cmd
}
