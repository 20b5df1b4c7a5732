package main

import (
	"context"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/heirloom-mt/heirloom/lib/experiment"
	"github.com/heirloom-mt/heirloom/lib/input"
	"github.com/heirloom-mt/heirloom/lib/report"
	"github.com/heirloom-mt/heirloom/lib/search"
	"github.com/spf13/cobra"
)

func translateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "translate --model DIR [FILE]",
		Short: "Translate a file or standard input, one line out for each line in",
		Args:  arguments(0, 1),
	}
	options := search.Paper()
	dir := cmd.Flags().String("model", "", "the model's folder, such as results/model")
	cmd.Flags().IntVar(&options.Beam, "beam", options.Beam, "hypotheses to keep; 1 is greedy search")
	noSplit := cmd.Flags().Bool("no-split", false, "translate each line as one sentence, as for a test set")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := options.Check(); err != nil {
			return err
		}
		display := report.Display{Log: cmd.ErrOrStderr()}
		model, _, err := loadModel(cmd.Context(), *dir, display)
		if err != nil {
			return err
		}
		lines, notes, err := input.ScanLines(append(args, "-")[0], cmd.InOrStdin())
		if err != nil {
			return err
		}
		for _, note := range notes {
			display.Logf("%s", note)
		}
		b, err := experiment.OpenBackend(display)
		if err != nil {
			return err
		}
		searcher, err := search.New(b, model, options)
		if err != nil {
			return err
		}
		defer searcher.Close()
		translateGroup := func(ctx context.Context, lines []string) ([]string, error) {
			return searcher.TranslateText(ctx, lines, !*noSplit)
		}
		return translate(cmd.Context(), translateGroup, lines, cmd.OutOrStdout())
	}
	return cmd
}

// translate works through the input a group of lines at a time, so that its length does not matter.
// Lines before a bad one are translated before the error is returned.
func translate(ctx context.Context, translateGroup func(context.Context, []string) ([]string, error), lines iter.Seq2[string, error], out io.Writer) error {
	const groupLines, groupBytes = 2048, 1 << 20
	const pause = 100 * time.Millisecond // after which someone who is typing gets an answer

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	read := make(chan string)
	var readErr error
	go func() {
		defer close(read)
		for line, err := range lines {
			if readErr = err; err != nil {
				return
			}
			select {
			case read <- line:
			case <-ctx.Done():
				return
			}
		}
	}()

	for more := true; more; {
		var group []string
		var idle <-chan time.Time
		for size := 0; more && len(group) < groupLines && size < groupBytes; {
			select {
			case line, ok := <-read:
				if more = ok; ok {
					group, size, idle = append(group, line), size+len(line), time.After(pause)
				}
			case <-idle:
				size = groupBytes
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		translations, err := translateGroup(ctx, group)
		if err == nil && len(group) > 0 {
			_, err = io.WriteString(out, strings.Join(translations, "\n")+"\n")
		}
		if err != nil {
			return err
		}
	}
	return readErr
}
