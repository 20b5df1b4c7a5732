package main

import (
	"fmt"
	"os"

	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/reproduce/bench"
	"github.com/spf13/cobra"
)

func benchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Time training and beam search on this machine, alone or beside PyTorch",
		Args:  arguments(0, 0),
	}
	model := cmd.Flags().String("model", "laptop", "smoke, laptop, base or big")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	python := cmd.Flags().String("peers", "", "a Python with PyTorch and Transformers, to run in turn with Heirloom")
	runs := cmd.Flags().Int("runs", 5, "with --peers, how often to run each")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		display := report.NewDisplay("", cmd.OutOrStdout(), cmd.ErrOrStderr())
		if *python != "" {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			race := bench.Race{Model: *model, Runs: *runs, Heirloom: []string{self, "bench", "task"}, Python: *python}
			result, err := race.Run(cmd.Context(), display)
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(cmd.OutOrStdout(), result)
			}
			return display.Show(result.Table())
		}

		result, err := bench.Alone(cmd.Context(), *model, display)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), result)
		}
		return display.Show(report.Table{
			Title: fmt.Sprintf("The %s model on %s", *model, result.Backend), Header: []string{"Task", "Target tokens/s"},
			Rows: [][]string{{"training", fmt.Sprintf("%.0f", result.Train)}, {"decoding, beam 8", fmt.Sprintf("%.0f", result.Decode)}},
		})
	}

	// A race runs each measurement as a process of its own, to learn its peak memory.
	cmd.AddCommand(&cobra.Command{
		Use: "task TASK DIR [MODEL]", Hidden: true, Args: arguments(2, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := bench.Task(cmd.Context(), args, report.Display{Log: cmd.ErrOrStderr()})
			if err != nil {
				return err
			}
			return printJSON(cmd.OutOrStdout(), m)
		},
	})
	return cmd
}
