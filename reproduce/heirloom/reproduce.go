package main

import (
	"cmp"
	"errors"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/slurm"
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
	labFlags := addLabFlags(cmd, true)
	out := cmd.Flags().String("out", "results", "the folder for tables, figures and the model")
	dryRun := cmd.Flags().Bool("dry-run", false, "list the downloads and stages with their cost, and download and train nothing")
	rates := cmd.Flags().String("rates", "", "with --dry-run, the output of heirloom bench --json on the machine that will do the work")
	useSlurm := cmd.Flags().Bool("slurm", false, "compute each missing stage as a Slurm job, over a shared $HEIRLOOM_HOME")
	var jobs slurm.Config
	cmd.Flags().StringArrayVar(&jobs.Options, "sbatch", nil, "an `option` of sbatch for every job, such as --sbatch=--time=24:00:00; may be repeated")
	cmd.Flags().StringArrayVar(&jobs.GPUOptions, "sbatch-gpu", nil, "likewise, but an `option` only for the jobs that train or decode")
	cmd.Flags().StringVar(&jobs.GRES, "gres", "", "what those jobs ask for (default gpu:1, or none on a cluster with no GPU)")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		lab, notebooks, plan, err := planNotebooks(cmd, labFlags, *out, args)
		switch {
		case err != nil:
			return err
		case !*useSlurm && (jobs.Options != nil || jobs.GPUOptions != nil || jobs.GRES != ""):
			return errors.New("--sbatch, --sbatch-gpu and --gres need --slurm")
		case !*dryRun && *rates != "":
			return errors.New("--rates needs --dry-run")
		}
		var cluster *slurm.Cluster
		if *useSlurm {
			if cluster, err = openCluster(lab, notebooks, jobs); err != nil {
				return err
			}
		}
		if *dryRun {
			return showPlan(lab, plan, *rates, cluster)
		}
		if err := lab.Display.CanWrite(); err != nil { // now, and not after the training
			return err
		}
		if *useSlurm {
			return reproduceOn(cluster, lab, notebooks, plan)
		}
		if err := plan.Obtain(); err != nil {
			return err
		}
		return reproduce(lab, notebooks)
	}
	return cmd
}

// planNotebooks returns the named notebooks, or with none named all, and a plan of what they declare.
func planNotebooks(cmd *cobra.Command, flags *labFlags, out string, names []string) (*experiment.Lab, []cells.Notebook, *experiment.Plan, error) {
	lab, err := flags.lab(cmd, out)
	notebooks, notebooksErr := findNotebooks(names)
	if err = cmp.Or(err, notebooksErr); err != nil {
		return nil, nil, nil, err
	}
	experiment.Code().Embed(cells.Folder, cells.Source)
	var declared []any
	for _, notebook := range notebooks {
		declared = append(declared, notebook.Declared)
	}
	plan, err := lab.Plan(declared...)
	return lab, notebooks, plan, err
}

func findNotebooks(names []string) ([]cells.Notebook, error) {
	if len(names) == 0 {
		return cells.All(), nil
	}
	var notebooks []cells.Notebook
	for _, name := range names {
		found, err := cells.Find(name)
		if err != nil {
			return nil, err
		}
		notebooks = append(notebooks, found...)
	}
	return notebooks, nil
}

// reproduce puts all the notebooks' results into the lab's one folder.
func reproduce(lab *experiment.Lab, notebooks []cells.Notebook) error {
	return cells.Compute(lab, notebooks, func(n cells.Notebook) error { return n.Run(lab) })
}
