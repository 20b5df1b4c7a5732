package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/stage"
	"github.com/spf13/cobra"
)

func runsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List and verify the stages in the store, and prune, pack or unpack them",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			runs, err := openStore(cmd).List(experiment.Code())
			if err != nil {
				return err
			}
			summary := "in the store at " + experiment.Home() + "."
			if slices.ContainsFunc(runs, func(run stage.Run) bool { return run.State == stage.Damaged }) {
				summary += " A damaged file is never used, and is computed again when it is next needed."
			}
			if slices.ContainsFunc(runs, func(run stage.Run) bool { return run.State == stage.OtherCode || run.State == stage.Replaced }) {
				summary += " Stages that are from other code or replaced are never used either, but their models still open; prune --outdated deletes them."
			}
			return showRuns(cmd, runs, summary)
		},
	}
	cmd.AddCommand(pruneCommand(), packCommand(), unpackCommand())
	return cmd
}

func openStore(cmd *cobra.Command) *stage.Store {
	return experiment.OpenStore(report.Display{Log: cmd.ErrOrStderr()})
}

func pruneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune [KEY...]",
		Short: "Delete stages, with all that were made from them",
	}
	unfinished := cmd.Flags().Bool("unfinished", false, "pick the stages that were interrupted")
	outdated := cmd.Flags().Bool("outdated", false, "pick the stages that are from other code, or were replaced")
	days := cmd.Flags().Uint16("older-than", 0, "pick the stages that have not changed for this many `days`")
	all := cmd.Flags().Bool("all", false, "pick every stage")
	yes := cmd.Flags().Bool("yes", false, "delete them; without it they are only listed")

	cmd.RunE = func(cmd *cobra.Command, keys []string) error {
		pruning := stage.Pruning{Keys: keys, OlderThan: 24 * time.Hour * time.Duration(*days), All: *all}
		if *unfinished {
			pruning.States = append(pruning.States, stage.Unfinished)
		}
		if *outdated {
			pruning.States = append(pruning.States, stage.OtherCode, stage.Replaced)
		}
		if len(keys) == 0 && pruning.States == nil && *days == 0 && !*all {
			return errors.New("say what to prune: keys from heirloom runs, --unfinished, --outdated, --older-than DAYS or --all")
		}
		store := openStore(cmd)
		runs, err := store.List(experiment.Code())
		if err != nil {
			return err
		}
		picked, err := pruning.Pick(runs)
		if err != nil {
			return err
		}
		if !*yes {
			return showRuns(cmd, picked, "would be deleted. Add --yes to do so.")
		}
		if err := store.Prune(runs, picked); err != nil {
			return err
		}
		return showRuns(cmd, picked, "deleted.")
	}
	return cmd
}

// showRuns lists runs over a summary, which follows their number and size.
func showRuns(cmd *cobra.Command, runs []stage.Run, summary string) error {
	table, total := report.Table{Header: []string{"Key", "Stage", "State", "MB", "Changed"}}, 0.0
	for _, run := range runs {
		size, state := float64(run.Bytes)/1e6, string(run.State)
		if run.State == stage.Damaged {
			state += ": " + strings.Join(run.Damage, ", ")
		}
		table.Rows, total = append(table.Rows, []string{run.Key, run.Name, state, fmt.Sprintf("%.1f", size), run.Changed.Format(time.DateOnly)}), total+size
	}
	table.Caption = fmt.Sprintf("%d stages (%.1f MB) %s", len(runs), total, summary)
	display := report.Display{Out: cmd.OutOrStdout()}
	if len(runs) == 0 {
		return display.Show(report.Text(table.Caption))
	}
	return display.Show(table)
}
