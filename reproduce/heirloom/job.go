package main

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"syscall"
	"time"

	"github.com/heirloom-mt/heirloom/lib/slurm"
	"github.com/spf13/cobra"
)

// jobCommand is what a Slurm job runs: one stage of the notebooks.
func jobCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "job --key KEY NOTEBOOK...", Hidden: true}
	labFlags, key := addLabFlags(cmd, true), cmd.Flags().String("key", "", "")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// Slurm sends this some minutes before the time limit, which leaves time to save the largest model.
		whole := cmd.Context()
		ctx, stop := signal.NotifyContext(whole, syscall.SIGUSR1)
		defer stop()
		cmd.SetContext(ctx)
		lab, _, plan, err := planNotebooks(cmd, labFlags, "", args)
		if err != nil {
			return err
		}
		step, needed := plan.Steps.Find(*key)
		if !needed || step.Stored {
			if lab.Store.Has(*key) {
				return nil
			}
			return fmt.Errorf("the notebooks do not need a stage %s", *key)
		}
		start := time.Now()
		lab.Display.Logf("%s: starting %s", start.Format(time.DateTime), step.Name)
		if err = lab.Resolve(plan.Stages[*key]); !errors.Is(err, context.Canceled) || whole.Err() != nil {
			return err
		}
		if !lab.Store.SavedSince(*key, start) { // it would be queued again for ever
			return fmt.Errorf("the time limit came before %s could save any work; give a longer one, as in --sbatch=--time=24:00:00", step.Name)
		}
		lab.Display.Logf("The time limit is near. The work is saved, and the job goes back into the queue.")
		if err := slurm.Requeue(context.WithoutCancel(ctx)); err != nil {
			return err
		}
		<-whole.Done() // Slurm ends this run; leaving first would count as success
		return whole.Err()
	}
	return cmd
}
