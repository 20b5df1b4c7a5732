package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/heirloom-mt/heirloom/lib/recipe"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/transformer"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// applySettings gives a scale those of transfer's flags that are not empty. Each overrides the ones before it.
func applySettings(scale *recipe.Scale, config, size string, vocab, steps int, sets []string) error {
	if config != "" {
		text, err := os.ReadFile(config)
		if err == nil {
			err = scale.Configure(config, text)
		}
		if err != nil {
			return fmt.Errorf("--config: %w", err)
		}
	}
	var preset transformer.Config
	if size != "" {
		var err error
		if preset, err = transformer.Preset(size, 0); err != nil {
			return err
		}
	}
	for name, value := range map[string]int{"layers": preset.Layers, "width": preset.Width, "feed_forward": preset.FeedForward, "heads": preset.Heads, "vocab": vocab, "max_steps": steps} {
		if value != 0 {
			_ = scale.Set(name, strconv.Itoa(value), "a flag") // each takes a whole number
		}
	}
	for _, set := range sets {
		name, value, _ := strings.Cut(set, "=")
		if err := scale.Set(strings.TrimSpace(name), value, "--set"); err != nil {
			return fmt.Errorf("--set %s: %w", set, err)
		}
	}
	return nil
}

// commandLine is a command with the flags that it was given, for a shell.
func commandLine(cmd *cobra.Command) string {
	words := []string{cmd.CommandPath()}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, repeated := f.Value.(pflag.SliceValue); repeated {
			values = list.GetSlice()
		}
		for i := 0; i < len(values) && (f.Changed || f.Name == "scale"); i++ { // whose default is the environment's
			words = append(words, "--"+f.Name+"="+report.ShellQuote(values[i]))
		}
	})
	return strings.Join(words, " ")
}
