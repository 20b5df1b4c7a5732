package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/show"
	"github.com/spf13/cobra"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PAIRS... [--dev PAIRS] [--test PAIRS...] [--parent PAIRS...] [--mono FILE...]",
		Short: "Look for faults in a parallel corpus, and for the mistakes that transfer would refuse",
		Long:  "Look for faults in a parallel corpus, and for the mistakes that transfer would refuse.\n\n" + pairsHelp,
		Args:  arguments(1, math.MaxInt),
	}
	dev := cmd.Flags().String("dev", "", "a dev set, to count the pairs that share a sentence with it")
	test := cmd.Flags().StringArray("test", nil, "a test set, likewise; may be repeated")
	parents := cmd.Flags().StringArray("parent", nil, "a parent's pairs, to see that it faces the same way; may be repeated")
	monoFiles := cmd.Flags().StringArray("mono", nil, "monolingual text, to see that it is in the target language; may be repeated")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		lab, err := (&labFlags{scale: "laptop"}).lab(cmd, "")
		if err = cmp.Or(err, checkOneStdin(slices.Concat(args, *test, *parents, *monoFiles, []string{*dev})...)); err != nil {
			return err
		}
		var parent experiment.Corpus
		if len(*parents) > 0 {
			parent = experiment.Own(ownFiles("parent", *parents, "", nil))
		}
		child := experiment.Own(ownFiles("child", args, *dev, *test))
		mono := experiment.Mono{Of: child, Files: *monoFiles}
		return lab.RunCell(func(lab *experiment.Lab) {
			refusals, err := experiment.Refusals(lab, parent, child, mono)
			lab.Check(err)
			showFindings(lab, parent, child, mono)
			lab.Check(experiment.Refuse(refusals))
		})
	}
	return cmd
}

const pairsHelp = "PAIRS is SRC,TGT, two files that match line by line; one file, such as TSV, CSV, TMX or JSON Lines;\n" +
	"FILE:SRC,TGT, which picks two columns or languages; or - for standard input. Any may be compressed."

func showFindings(lab *experiment.Lab, parent, child experiment.Corpus, mono experiment.Mono) {
	for _, c := range []experiment.Corpus{parent, child} {
		if c.Files != nil {
			lab.Show(show.Findings(c))
		}
	}
	if len(mono.Files) > 0 {
		lab.Show(show.MonoSamples(mono))
	}
}
