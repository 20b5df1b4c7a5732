package main

import (
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/catalog"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/spf13/cobra"
)

func packCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pack FILE [NOTEBOOK...]",
		Short: "Put the stored runs and corpora of notebooks into one file, for a class",
		Args:  arguments(1, math.MaxInt),
	}
	labFlags := addLabFlags(cmd, true)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		_, _, plan, err := planNotebooks(cmd, labFlags, "", args[1:])
		if err == nil {
			err = plan.Pack(args[0])
		}
		if err != nil {
			return err
		}
		info, err := os.Stat(args[0])
		if err != nil {
			return err
		}
		return report.Display{Out: cmd.OutOrStdout()}.Show(report.Text(fmt.Sprintf("Packed %d stages into %s (%s).", len(plan.Steps), args[0], bytesOf(info.Size()))))
	}
	return cmd
}

func unpackCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "unpack FILE",
		Short: "Add the runs and corpora in a pack to the store",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			u, err := openStore(cmd).Unpack(cmd.Context(), args[0], catalog.IsExtracted)
			if err != nil {
				return err
			}
			text := fmt.Sprintf("Added %d stages to %s, which had %d already.", u.Added, experiment.Home(), u.Had)
			if u.Different != nil {
				text += fmt.Sprintf(" It keeps its own results for %d more, so the %d that were made from the pack's are left out. "+
					"To have the pack's, run heirloom runs prune --yes %s, and unpack again.", len(u.Different), u.Skipped, strings.Join(u.Different, " "))
			}
			return report.Display{Out: cmd.OutOrStdout()}.Show(report.Text(text))
		},
	}
}
