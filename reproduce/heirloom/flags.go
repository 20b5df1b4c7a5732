package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// arguments accepts from least to most arguments, and otherwise shows how the command is used.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// labFlags set up a lab.
type labFlags struct {
	scale string
	seed  uint64
	seeds int
}

func addLabFlags(cmd *cobra.Command, withSeeds bool) *labFlags {
	f := new(labFlags)
	cmd.Flags().StringVar(&f.scale, "scale", cmp.Or(os.Getenv("HEIRLOOM_SCALE"), "laptop"), "the preset for the corpora, the model and its training: smoke, laptop or paper")
	cmd.Flags().Uint64Var(&f.seed, "seed", 1, "the seed of samples, initialisation, batches and dropout")
	if withSeeds {
		cmd.Flags().IntVar(&f.seeds, "seeds", 0, "the number of seeds over which a study repeats its models (default: $HEIRLOOM_SEEDS, else the scale's)")
	}
	return f
}

// lab returns one that writes its result files into out, unless that is "".
func (f *labFlags) lab(cmd *cobra.Command, out string) (*experiment.Lab, error) {
	scale, err := recipe.LoadScale(f.scale)
	if err == nil {
		err = scale.SetSeeds(os.Getenv("HEIRLOOM_SEEDS"))
	}
	if cmd.Flags().Changed("seeds") && err == nil {
		err = scale.SetSeeds(fmt.Sprint(f.seeds))
	}
	if err != nil {
		return nil, err
	}
	lab := experiment.NewLab(cmd.Context(), scale, f.seed, report.NewDisplay(out, cmd.OutOrStdout(), cmd.ErrOrStderr()))
	lab.Stdin = cmd.InOrStdin()
	return lab, nil
}

// refuseRepeats makes it an error to repeat a flag that takes one value, since all but the last would be lost.
func refuseRepeats(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if _, repeatable := f.Value.(pflag.SliceValue); !repeatable {
			f.Value = once{f.Value, f}
		}
	})
	for _, sub := range cmd.Commands() {
		refuseRepeats(sub)
	}
}

type once struct {
	pflag.Value
	flag *pflag.Flag
}

func (o once) Set(value string) error {
	if o.flag.Changed {
		return errors.New("it is given twice, and takes one value")
	}
	return o.Value.Set(value)
}

// checkOneStdin refuses to read standard input for two of some files.
func checkOneStdin(specs ...string) error {
	if len(slices.DeleteFunc(specs, func(spec string) bool { return spec != "-" && !strings.HasPrefix(spec, "-:") })) > 1 {
		return errors.New("standard input, -, can be only one of the files")
	}
	return nil
}

// ownFiles describes a user's corpus from the values of repeated flags.
func ownFiles(name string, train []string, dev string, test []string) experiment.Files {
	f := experiment.Files{Name: name, Train: train[0], MoreTrain: train[1:], Dev: dev}
	if len(test) > 0 {
		f.Test, f.MoreTest = test[0], test[1:]
	}
	return f
}
