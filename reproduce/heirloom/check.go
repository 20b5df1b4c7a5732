package main

import (
	"errors"

	"github.com/heirloom-mt/heirloom/lib/corpus"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/show"
	"github.com/spf13/cobra"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check SRC,TGT [--dev SRC,TGT] [--test SRC,TGT]",
		Short: "Look for faults in parallel text: two files that match line by line, or one TSV",
		Args:  arguments(1, 1),
	}
	dev := cmd.Flags().String("dev", "", "a dev set, to count the pairs that share a sentence with it")
	test := cmd.Flags().String("test", "", "a test set, likewise")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inputs := map[experiment.Part]corpus.Input{}
		names := []string{args[0], *dev, *test}
		for i, part := range []experiment.Part{experiment.Train, experiment.Dev, experiment.Test} {
			if part == experiment.Train || names[i] != "" {
				in, err := corpus.ReadPairs(names[i])
				if err != nil {
					return err
				}
				noteHeader(report.Display{Log: cmd.ErrOrStderr()}, in)
				inputs[part] = in
			}
		}
		table, unfit := show.Findings("", inputs)
		return errors.Join(report.Display{Out: cmd.OutOrStdout()}.Show(table), unfit)
	}
	return cmd
}

func noteHeader(display report.Display, in corpus.Input) {
	if in.Header {
		display.Logf("%s: the first row is taken as a header", in.Name)
	}
}
