package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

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
	scaleName, seed := scaleFlag(cmd), seedFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scale, err := experiment.LoadScale(*scaleName)
		notebooks, notebooksErr := findNotebooks(args[1:])
		if err = cmp.Or(err, notebooksErr); err != nil {
			return err
		}
		lab := experiment.NewLab(cmd.Context(), scale, *seed, report.NewDisplay("", cmd.OutOrStdout(), cmd.ErrOrStderr()))
		plan, err := lab.Plan(declared(notebooks)...)
		if err != nil {
			return err
		}
		if missing := slices.IndexFunc(plan, func(s experiment.Step) bool { return !s.Stored }); missing >= 0 {
			return fmt.Errorf("%s is not stored; run heirloom reproduce on these notebooks first, or name fewer", plan[missing].Stage)
		}
		if err := lab.Pack(args[0], plan); err != nil {
			return err
		}
		info, err := os.Stat(args[0])
		if err != nil {
			return err
		}
		return lab.Display.Show(report.Text(fmt.Sprintf("Packed %d stages into %s (%s).", len(plan), args[0], bytesOf(info.Size()))))
	}
	return cmd
}

func unpackCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "unpack FILE",
		Short: "Add the runs and corpora in a pack to the store",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			lab := experiment.NewLab(cmd.Context(), experiment.Scale{}, 0, report.NewDisplay("", cmd.OutOrStdout(), cmd.ErrOrStderr()))
			u, err := lab.Unpack(args[0])
			if err != nil {
				return err
			}
			text := fmt.Sprintf("Added %d stages to %s, which had %d already.", u.Added, experiment.Home(), u.Had)
			if u.Different != nil {
				text += fmt.Sprintf(" It keeps its own results for %d more, so the %d that were made from the pack's are left out. "+
					"To have the pack's, run heirloom runs prune --yes %s, and unpack again.", len(u.Different), u.Skipped, strings.Join(u.Different, " "))
			}
			return lab.Display.Show(report.Text(text))
		},
	}
}
