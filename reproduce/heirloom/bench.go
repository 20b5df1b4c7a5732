package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/train"
	"github.com/heirloom-mt/heirloom/reproduce/bench"
	"github.com/spf13/cobra"
)

func benchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Time training and beam search on this machine, alone or beside PyTorch and CTranslate2",
		Args:  arguments(0, 0),
	}
	var race bench.Race
	flags := cmd.Flags()
	flags.StringVar(&race.Model, "model", "laptop", "smoke, laptop, base or big")
	asJSON := flags.Bool("json", false, "print JSON")
	flags.StringVar(&race.Python, "peers", "", "a Python with PyTorch, Transformers and perhaps CTranslate2, to run in turn with Heirloom")
	flags.IntVar(&race.Runs, "runs", 5, "with --peers, how often to run each")
	flags.StringVar(&race.Only, "only", "", "with --peers, a regular expression that selects by \"task: program\", such as training or \"beam 8: Heirloom\"")
	flags.StringVar(&race.Translate, "translate", "", "with --peers, time heirloom translate and CTranslate2 instead, on the Estonian-English model in this folder")
	flags.BoolVar(&race.Together, "together", false, "with --peers, compile all programs side by side and keep them in memory; the big model needs an 80 GB card")
	flags.DurationVar(&race.Limit, "limit", 0, "with --peers, give up on a program that takes longer than this to warm up or to do a run, such as 4m")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		display := report.NewDisplay("", cmd.OutOrStdout(), cmd.ErrOrStderr())
		show := func(value any, table report.Table) error {
			if *asJSON {
				return printJSON(cmd.OutOrStdout(), value)
			}
			return display.Show(table)
		}
		if race.Python != "" {
			results, err := runRace(cmd, race, display)
			if results == nil {
				return err
			}
			return cmp.Or(show(results, results.Table()), err)
		}
		for _, name := range []string{"runs", "only", "translate", "together", "limit"} {
			if flags.Changed(name) {
				return fmt.Errorf("--%s needs --peers", name)
			}
		}

		training, decoding, err := bench.Alone(cmd.Context(), race.Model, display)
		if err != nil {
			return err
		}
		row := func(task string, m bench.Measurement) []string {
			return []string{task, fmt.Sprintf("%.0f", m.Rate), fmt.Sprintf("%.1f", m.Compiling), m.Note}
		}
		return show(struct {
			experiment.Rates
			Backend   string  `json:"backend"`
			Compiling float64 `json:"compile_s"`
		}{experiment.Rates{Train: training.Rate, Decode: decoding.Rate}, training.Backend, training.Compiling + decoding.Compiling}, report.Table{
			Title: fmt.Sprintf("The %s model on %s", race.Model, training.Backend), Header: []string{"Task", "Target tokens/s", "Compiling s", "Details"},
			Rows: [][]string{row("training", training), row("decoding, beam 8", decoding)},
		})
	}

	// A race runs each program as a process of its own, to learn its peak memory.
	cmd.AddCommand(&cobra.Command{
		Use: "task TASK DIR ARG", Hidden: true, Args: arguments(3, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			return bench.Task(cmd.Context(), args[0], args[1], args[2], cmd.InOrStdin(), report.Display{Out: cmd.OutOrStdout(), Log: cmd.ErrOrStderr()})
		},
	})
	return cmd
}

func runRace(cmd *cobra.Command, race bench.Race, display report.Display) (*bench.Results, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if race.Heirloom = []string{self}; race.Translate != "" {
		race.Translate = filepath.Join(race.Translate, train.ModelFile)
		if _, err := os.Stat(race.Translate); err != nil {
			return nil, errors.New("give --translate the folder that holds " + train.ModelFile + ", such as results/model after make")
		}
	}
	return race.Run(cmd.Context(), display)
}
