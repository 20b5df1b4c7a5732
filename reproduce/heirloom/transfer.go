package main

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/heirloom-mt/heirloom/data"
	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/show"
	"github.com/spf13/cobra"
)

func transferCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "transfer --parent PAIRS --child PAIRS --out DIR",
		Short: "Train a parent, its child and a baseline on your own files, and test them",
		Long: "Train a parent, its child and a baseline on your own files, and test them.\n\n" + pairsHelp +
			"\nFinished stages are loaded from the store in $HEIRLOOM_HOME, and interrupted ones resume.",
		Args: arguments(0, 0),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	parents := flags.StringArray("parent", nil, "the `pairs` of a language that has many; may be repeated")
	parentModel := flags.String("parent-model", "", "in place of --parent: a trained model's `folder`, or a Marian model's folder or Hub name, such as Helsinki-NLP/opus-mt-fi-en")
	children := flags.StringArray("child", nil, "the `pairs` of your language; may be repeated")
	dev := flags.String("dev", "", "the `pairs` of the child's dev set; held out if not given")
	tests := flags.StringArray("test", nil, "the `pairs` of its test set; likewise, and may be repeated")
	monos := flags.StringArray("mono", nil, "a `file` of text in the child's target language, to backtranslate; may be repeated")
	out := flags.String("out", "", "the `folder` for the model, tables, curves and translations")
	force := flags.Bool("force", false, "train on files that the checks refuse, and replace another job's results in --out")
	size := flags.String("size", "", "the model: tiny, small, base or big (default: the scale's, which is small for a laptop)")
	vocab := flags.Int("vocab", 0, "the number of subwords to aim for (default: by the size of the child)")
	steps := flags.Int("steps", 0, "the most steps for each model (default: the scale's)")
	sets := flags.StringArray("set", nil, "a setting of every model, as `KEY=VALUE`, such as dropout=0.2; may be repeated")
	config := flags.String("config", "", "a YAML `file` of settings, such as dropout: 0.2, which --set overrides")
	noBaseline := flags.Bool("no-baseline", false, "train no baseline; with --parent-model this is plain fine-tuning")
	labFlags := addLabFlags(cmd, false)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(*parents) == 0 && *parentModel == "" || len(*children) == 0 || *out == "" {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		lab, err := labFlags.lab(cmd, *out)
		switch err = cmp.Or(err, checkOneStdin(slices.Concat(*parents, *children, *tests, *monos, []string{*dev})...)); {
		case err != nil:
			return err
		case *parentModel != "" && (len(*parents) > 0 || *size != ""):
			return errors.New("--parent-model is the parent and sets the size; leave out --parent and --size")
		case flags.Changed("vocab") && (*vocab < 100 || *vocab > 128_000):
			return fmt.Errorf("--vocab is %d: choose from 100 to 128000", *vocab)
		case flags.Changed("steps") && *steps < 1:
			return errors.New("--steps must be at least 1")
		}
		if err := applySettings(&lab.Scale, *config, *size, *vocab, *steps, *sets); err != nil {
			return err
		}

		child := ownFiles("child", *children, *dev, *tests)
		child.Force = *force
		job, method := report.Job{Force: *force}, experiment.Method{}
		if *parentModel != "" {
			job.Inputs, method = []string{*parentModel}, experiment.NewColdStart(experiment.Saved(*parentModel), experiment.Own(child))
			if _, err := lab.Key(method.Parent); err != nil {
				return fmt.Errorf("--parent-model: %w", errors.Unwrap(err))
			}
		} else {
			parent := ownFiles("parent", *parents, "", nil)
			parent.NoTest = true
			method = experiment.NewMethod(experiment.Own(parent), experiment.Own(child), 0)
		}
		method.NoBaseline = *noBaseline
		return lab.RunCell(func(lab *experiment.Lab) { transfer(lab, method.WithMono(*monos...), job, commandLine(cmd)) })
	}
	return cmd
}

// transfer is 09-your-language as one cell. All that can be refused is refused before anything is trained.
func transfer(lab *experiment.Lab, method experiment.Method, job report.Job, command string) {
	_, err := method.Check(lab)
	synthetic, hasMono := method.Backtranslation()
	if _, refused := errors.AsType[experiment.Refused](err); err == nil || refused {
		showFindings(lab, method.Parent.Corpus, method.Baseline.Corpus, synthetic.Mono)
	}
	lab.Check(err)
	plan, err := lab.Plan(method)
	lab.Check(err)

	keys := sha256.New()
	for _, s := range method.Needs(lab) {
		key, _ := lab.Key(s) // the plan has reported any error
		keys.Write([]byte(key))
	}
	job.ID, job.Inputs = fmt.Sprintf("%.8x", keys.Sum(nil)), append(job.Inputs, lab.InputPaths()...)
	claim, err := lab.Display.Claim(job)
	lab.Check(err)
	defer claim.Close()
	lab.Display = claim.Display
	lab.Check(lab.Display.CanWrite(transferFiles(method)...))
	lab.Show(show.Splits(method))
	announce(lab, method, plan)

	lab.Check(lab.Resolve(method))
	if hasMono {
		lab.Show(show.Filtered("transfer-filters", synthetic))
	}
	lab.Show(show.Training("transfer-training", method.Models()...))
	lab.Show(show.Curves("transfer-learning", "Learning curves", method.Models()...))
	lab.Show(show.Scores("transfer-dev", "The dev set", data.Table{}, outcomes(lab, method, experiment.Dev)...))
	lab.Show(show.Scores("transfer", "The test set", data.Table{}, outcomes(lab, method, experiment.Test)...))
	lab.Show(show.Choice(method))
	unseen := *lab // these are for the folder, and too long for a screen
	unseen.Display.Out = nil
	unseen.Show(show.Settings("transfer-settings", method.Models()...))
	unseen.Show(show.Validations("transfer-curves", method.Models()...))
	lab.Check(lab.Display.WriteFile(commandFile, []byte(command+"\n")))
	lab.Deliver("", method)
	lab.Check(claim.Commit())
}

// outcomes has a row for each test set and, after backtranslation, one that tests the kept stage against plain transfer.
func outcomes(lab *experiment.Lab, method experiment.Method, part experiment.Part) []show.Row {
	rows := []show.Row{show.Outcome(method, part)}
	if _, hasMono := method.Backtranslation(); hasMono {
		kept, err := method.Best().Chosen(lab)
		lab.Check(err)
		rows = append(rows, show.Side("backtranslation", rows[0].System("Transfer"), show.As("Kept: "+kept.Title, kept.On(part))))
	}
	entry, _ := method.Baseline.Corpus.Entry(lab) // the plan has reported any error
	if part != experiment.Test || len(entry.Domains) < 2 {
		return rows
	}
	var each []show.Row
	for _, set := range entry.Domains {
		for _, row := range rows {
			each = append(each, row.In(set.Name))
		}
	}
	return each
}

const commandFile = "command.txt"

func transferFiles(method experiment.Method) []string {
	files := append(method.Deliverables(), commandFile, "transfer-learning.png", "transfer-learning.svg")
	tables := []string{"transfer", "transfer-dev", "transfer-training", "transfer-settings", "transfer-curves"}
	if len(method.Children) > 1 {
		tables = append(tables, "transfer-filters")
	}
	for _, name := range tables {
		files = append(files, name+".md", name+".tex", name+".csv")
	}
	return files
}

// announce says how long the training will take, and whether the parent is stored.
func announce(lab *experiment.Lab, method experiment.Method, plan *experiment.Plan) {
	rates, err := plan.Measure()
	lab.Check(err)
	if cost := plan.Cost(rates, plan.Steps.Missing()...); cost.Most > 0 {
		lab.Display.Logf("Time estimate: about %s of training, and at most %s. You can interrupt it; the same command resumes.",
			roughly(cost.Likely), roughly(cost.Most))
	}
	key, _ := lab.Key(method.Parent) // the plan has reported any error
	if step, _ := plan.Steps.Find(key); step.Stored {
		lab.Display.Logf("Reusing the stored parent, %s.", key)
	}
}
