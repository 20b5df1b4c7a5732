package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/heirloom-mt/heirloom/lib/exchange"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/spf13/cobra"
)

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export --model DIR --out DIR",
		Short: "Write a model for Transformers and CTranslate2, with its tokeniser and a model card",
		Args:  arguments(0, 0),
	}
	name := cmd.Flags().String("model", "", "the model's `folder`, such as results/model")
	out := cmd.Flags().String("out", "", "a new or empty `folder`")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *name == "" || *out == "" {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		display := report.Display{Log: cmd.ErrOrStderr()}
		model, source, err := loadModel(cmd.Context(), *name, display)
		if err != nil {
			return err
		}
		card, err := source.Card()
		if err == nil {
			err = exchange.Export(*out, model, card)
		}
		if err == nil {
			display.Logf("Done. To load it, see %s", filepath.Join(*out, "README.md"))
		}
		return err
	}
	return cmd
}

// loadModel takes the value of --model.
func loadModel(ctx context.Context, name string, display report.Display) (model transformer.Trained, source exchange.Source, err error) {
	if source, err = exchange.Find(ctx, name, display); err != nil {
		return model, source, err
	}
	state, err := source.Load()
	if err != nil {
		return model, source, err
	}
	return state.Trained, source, nil
}
