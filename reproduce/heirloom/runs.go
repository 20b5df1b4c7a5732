package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/spf13/cobra"
)

func runsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List the stages in the store, and prune, pack or unpack them",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			runs, err := experiment.Runs()
			if err != nil {
				return err
			}
			return showRuns(cmd, runs, "%s in the store at %s.", experiment.Home())
		},
	}
	cmd.AddCommand(pruneCommand(), packCommand(), unpackCommand())
	return cmd
}

func pruneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune [KEY...]",
		Short: "Delete stages, with all that were made from them",
	}
	unfinished := cmd.Flags().Bool("unfinished", false, "pick the stages that were interrupted or are damaged")
	days := cmd.Flags().Uint("older-than", 0, "pick the stages that have not changed for this many `days`")
	all := cmd.Flags().Bool("all", false, "pick every stage")
	yes := cmd.Flags().Bool("yes", false, "delete them; without it they are only listed")

	cmd.RunE = func(cmd *cobra.Command, keys []string) error {
		if len(keys) == 0 && !*unfinished && *days == 0 && !*all {
			return errors.New("say what to prune: keys from heirloom runs, --unfinished, --older-than DAYS or --all")
		}
		runs, err := experiment.Runs()
		if err != nil {
			return err
		}
		for _, key := range keys {
			if !slices.ContainsFunc(runs, func(run experiment.Run) bool { return run.Key == key }) {
				return fmt.Errorf("the store has no stage %q; heirloom runs lists the keys", key)
			}
		}
		picked := experiment.WithDependents(runs, func(run experiment.Run) bool {
			return slices.Contains(keys, run.Key) || run.State != "running" &&
				(*all || *unfinished && (run.State == "unfinished" || run.State == "damaged") || *days > 0 && time.Since(run.Changed).Hours() > 24*float64(*days))
		})
		if !*yes {
			return showRuns(cmd, picked, "%s would be deleted. Add --yes to do so.")
		}
		if running := slices.IndexFunc(runs, func(run experiment.Run) bool { return run.State == "running" }); running >= 0 &&
			slices.ContainsFunc(picked, func(run experiment.Run) bool { return run.State != "unfinished" }) {
			return fmt.Errorf("%s is running, and may need what would be deleted; prune when it has ended", runs[running].Key)
		}
		for _, run := range slices.Backward(picked) {
			if err := run.Remove(); err != nil {
				return err
			}
		}
		return showRuns(cmd, picked, "%s deleted.")
	}
	return cmd
}

// showRuns lists runs over a summary, whose first verb gets their number and size.
func showRuns(cmd *cobra.Command, runs []experiment.Run, summary string, args ...any) error {
	table, total := report.Table{Header: []string{"Key", "Stage", "State", "MB", "Changed"}}, 0.0
	for _, run := range runs {
		size := float64(run.Bytes) / 1e6
		table.Rows, total = append(table.Rows, []string{run.Key, run.Name, run.State, fmt.Sprintf("%.1f", size), run.Changed.Format(time.DateOnly)}), total+size
	}
	table.Caption = fmt.Sprintf(summary, append([]any{fmt.Sprintf("%d stages (%.1f MB)", len(runs), total)}, args...)...)
	display := report.Display{Out: cmd.OutOrStdout()}
	if len(runs) == 0 {
		return display.Show(report.Text(table.Caption))
	}
	return display.Show(table)
}
