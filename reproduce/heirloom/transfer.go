package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/show"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/spf13/cobra"
)

func transferCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "transfer --parent SRC,TGT --child SRC,TGT --out DIR",
		Short: "Train a parent, its child and a baseline on your own files, and test them",
		Long: "Train a parent, its child and a baseline on your own files, and test them.\n\n" +
			"SRC,TGT is two files that match line by line; one TSV file may replace them. Finished stages are loaded\n" +
			"from the store in $HEIRLOOM_HOME, and interrupted ones resume.",
		Args: arguments(0, 0),
	}
	parent, child := experiment.Files{Name: "parent", NoTest: true}, experiment.Files{Name: "child"}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&parent.Train, "parent", "", "the pairs of a language that has many")
	parentModel := flags.String("parent-model", "", "in place of --parent: a `folder` with a model that is already trained, for any languages")
	flags.StringVar(&child.Train, "child", "", "the pairs of your language")
	flags.StringVar(&child.Dev, "dev", "", "the child's dev set; held out of its pairs if not given")
	flags.StringVar(&child.Test, "test", "", "the child's test set; likewise")
	mono := flags.String("mono", "", "text in the child's target language, to backtranslate")
	out := flags.String("out", "", "the folder for the model, tables, curves and translations")
	scaleName := scaleFlag(cmd)
	size := flags.String("size", "", "the model: tiny, base or big (default: the scale's)")
	vocab := flags.Int("vocab", 0, "the number of wordpieces to aim for (default: the scale's)")
	steps := flags.Int("steps", 0, "the most steps for each model (default: the scale's)")
	seed := seedFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if parent.Train+*parentModel == "" || child.Train == "" || *out == "" {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		scale, err := experiment.LoadScale(*scaleName)
		if err == nil && *size != "" {
			scale.Model, err = transformer.Preset(*size, scale.Model.Vocab)
		}
		switch {
		case err != nil:
			return err
		case *parentModel != "" && parent.Train+*size != "":
			return errors.New("--parent-model is the parent and sets the size; leave out --parent and --size")
		case flags.Changed("vocab") && (*vocab < 100 || *vocab > 128_000):
			return fmt.Errorf("--vocab is %d: choose from 100 to 128000", *vocab)
		case flags.Changed("steps") && *steps < 1:
			return errors.New("--steps must be at least 1")
		}
		scale.Model.Vocab, scale.Steps = cmp.Or(*vocab, scale.Model.Vocab), *steps

		lab := experiment.NewLab(cmd.Context(), scale, *seed, report.NewDisplay(*out, cmd.OutOrStdout(), cmd.ErrOrStderr()))
		method := experiment.NewMethod(experiment.Own(parent), experiment.Own(child), 0)
		if *parentModel != "" {
			method = experiment.NewAdoption(experiment.Saved(*parentModel), experiment.Own(child))
			if err := lab.FitScale(method.Parent); err != nil {
				return fmt.Errorf("--parent-model: %w", err)
			}
		}
		return lab.RunCell(func(lab *experiment.Lab) { transfer(lab, method.WithMono(*mono)) })
	}
	return cmd
}

// transfer is 09-your-language as one cell. All that can be refused is refused before anything is trained.
func transfer(lab *experiment.Lab, method experiment.Method) {
	plan, err := lab.Plan(method)
	lab.Check(err)
	var checks []report.Item
	corpora := []experiment.Corpus{method.Parent.Corpus, method.Baseline.Corpus}
	if method.Parent.File != "" {
		corpora = corpora[1:]
	}
	for _, c := range corpora {
		table, err := show.Check(c).Render(lab)
		lab.Check(err)
		checks = append(checks, table)
		inputs, _ := lab.Inputs(c) // read already
		for _, in := range inputs {
			noteHeader(lab.Display, in)
		}
	}
	lab.Check(lab.Display.CanWrite(transferFiles(method)...))
	announce(lab, method, plan)
	for _, table := range checks {
		lab.Check(lab.Display.Show(table))
	}
	lab.Show(show.Splits(method))

	lab.Check(lab.Resolve(method))
	lab.Deliver("", method)
	if len(method.Children) > 1 {
		lab.Show(show.Filtered("transfer-filters", method.Children[1].Corpus.Mix.Synthetic))
	}
	lab.Show(show.Training("transfer-training", method.Trained()...))
	lab.Show(show.Curves("transfer-learning", "Learning curves", method.Trained()...))
	lab.Show(show.Scores("transfer-dev", "The dev set", data.Table{}, show.Outcome(method, experiment.Dev)))
	lab.Show(show.Scores("transfer", "The test set", data.Table{}, show.Outcome(method, experiment.Test)))
	lab.Show(show.Choice(method))
}

func transferFiles(method experiment.Method) []string {
	files := append(method.Deliverables(), "transfer-learning.png", "transfer-learning.svg")
	tables := []string{"transfer", "transfer-dev", "transfer-training"}
	if len(method.Children) > 1 {
		tables = append(tables, "transfer-filters")
	}
	for _, name := range tables {
		files = append(files, name+".md", name+".tex", name+".csv")
	}
	return files
}

// announce says how long the training will take, and whether the parent is stored.
func announce(lab *experiment.Lab, method experiment.Method, plan []experiment.Step) {
	if slices.ContainsFunc(plan, func(s experiment.Step) bool { _, trains := s.Stage.(experiment.Model); return trains && !s.Stored }) {
		rates, err := lab.Measure()
		lab.Check(err)
		cost := costOf(lab, plan, rates)
		lab.Display.Logf("Time estimate: about %s of training, and at most %s. You can interrupt it; the same command resumes.",
			roughly(cost.Likely), roughly(cost.Most))
	}
	key, err := lab.Key(method.Parent)
	lab.Check(err)
	if slices.ContainsFunc(plan, func(s experiment.Step) bool { return s.Key == key && s.Stored }) {
		lab.Display.Logf("Reusing the stored parent, %s.", key)
	}
}
