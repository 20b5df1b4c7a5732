package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/slurm"
	"github.com/heirloom-mt/heirloom/reproduce/cells"
)

// openCluster adds to the user's options a command for the jobs, with every flag and variable that enters a key.
func openCluster(lab *experiment.Lab, notebooks []cells.Notebook, config slurm.Config) (*slurm.Cluster, error) {
	program, err := os.Executable()
	home, homeErr := filepath.Abs(experiment.Home())
	data := lab.Catalog.Data
	if data != "" && err == nil {
		data, err = filepath.Abs(data)
	}
	if err = cmp.Or(err, homeErr); err != nil {
		return nil, err
	}
	config.Store, config.Dir, config.Program = lab.Store, filepath.Join(home, "slurm"), program
	config.Args = []string{"job", "--scale", lab.Scale.Name, "--seed", strconv.FormatUint(lab.Seed, 10)}
	for _, notebook := range notebooks {
		config.Args = append(config.Args, notebook.Name)
	}
	// Even an empty one is set, since a node's own profile may have another value.
	config.Env = []string{"HEIRLOOM_HOME=" + home, "HEIRLOOM_DATA=" + data,
		"HEIRLOOM_SEEDS=" + strconv.Itoa(lab.Scale.Seeds), "HEIRLOOM_PRECISION=" + os.Getenv("HEIRLOOM_PRECISION")}
	return slurm.Open(lab.Context(), config)
}

// reproduceOn has a cluster compute the missing stages, and then runs the cells of the notebooks that have all theirs.
func reproduceOn(cluster *slurm.Cluster, lab *experiment.Lab, notebooks []cells.Notebook, plan *experiment.Plan) error {
	if err := plan.GoOffline(cluster.MayHaveGPUs()); err != nil { // nodes often have no network
		return err
	}
	err := cluster.Run(lab.Context(), plan.Steps)
	if _, some := errors.AsType[*slurm.Unfinished](err); err != nil && !some {
		return err
	}
	return errors.Join(err, reproduce(lab, slices.DeleteFunc(notebooks, func(n cells.Notebook) bool {
		plan, _ := lab.Plan(n.Declared...) // made once already
		return err != nil && len(plan.Steps.Missing()) > 0
	})))
}
