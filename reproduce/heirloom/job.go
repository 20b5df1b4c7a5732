package main

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/slurm"
	"github.com/spf13/cobra"
)

// jobCommand is what a Slurm job runs: one stage of the notebooks.
func jobCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "job --key KEY NOTEBOOK...", Hidden: true}
	scaleName, seed, key := scaleFlag(cmd), seedFlag(cmd), cmd.Flags().String("key", "", "")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// Slurm sends this some minutes before the time limit, which leaves time to save the largest model.
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGUSR1)
		defer stop()
		scale, err := experiment.LoadScale(*scaleName)
		notebooks, notebooksErr := findNotebooks(args)
		if err = errors.Join(err, notebooksErr); err != nil {
			return err
		}
		lab := experiment.NewLab(ctx, scale, *seed, report.NewDisplay("", nil, cmd.ErrOrStderr()))
		plan, err := lab.Plan(declared(notebooks)...)
		if err != nil || lab.Stored(*key) {
			return err
		}
		at := slices.IndexFunc(plan, func(s experiment.Step) bool { return s.Key == *key })
		if at < 0 {
			return fmt.Errorf("the notebooks do not need a stage %s", *key)
		}
		start := time.Now()
		lab.Display.Logf("%s: starting %s", start.Format(time.DateTime), plan[at].Stage)
		if err = lab.Resolve(plan[at].Stage); !errors.Is(err, context.Canceled) || cmd.Context().Err() != nil {
			return err
		}
		if !lab.SavedSince(*key, start) { // it would be queued again for ever
			return fmt.Errorf("the time limit came before %s could save any work; give a longer one, as in --sbatch=--time=24:00:00", plan[at].Stage)
		}
		lab.Display.Logf("The time limit is near. The work is saved, and the job goes back into the queue.")
		if err := slurm.Requeue(context.WithoutCancel(ctx)); err != nil {
			return err
		}
		<-cmd.Context().Done() // Slurm ends this run; leaving first would count as success
		return cmd.Context().Err()
	}
	return cmd
}
